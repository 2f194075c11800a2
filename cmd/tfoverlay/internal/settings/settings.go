// Package settings has what both flags and .tfoverlay.hcl can set. Each type here is a flag,
// and the file sets it in the same way.
package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/codes"
)

// Settings are those that a team shares.
type Settings struct {
	Dialect, FailOn, Causes Choice
	Schemas                 string // the path of a file
	Without, Exclude        Globs
	Ignore                  Ignores
	Scanners                []string // the programs to treat as scanners, beside those with a profile
	Native                  *bool    // only a flag sets it
}

// New returns settings of which none is set.
func New() Settings {
	return Settings{
		Dialect: Choice{among: []string{"terraform", "opentofu"}},
		FailOn:  Choice{among: []string{"error", "warning", "never"}},
		Causes:  Choice{among: []string{"note", "repeat", "none"}},
		Ignore:  Ignores{},
	}
}

// Add adds weaker settings: what is set already wins, and lists add up.
func (s *Settings) Add(other Settings) {
	s.Dialect.Value = cmp.Or(s.Dialect.Value, other.Dialect.Value)
	s.FailOn.Value = cmp.Or(s.FailOn.Value, other.FailOn.Value)
	s.Causes.Value = cmp.Or(s.Causes.Value, other.Causes.Value)
	s.Schemas, s.Native = cmp.Or(s.Schemas, other.Schemas), cmp.Or(s.Native, other.Native)
	s.Without, s.Exclude = append(s.Without, other.Without...), append(s.Exclude, other.Exclude...)
	s.Scanners = append(s.Scanners, other.Scanners...)
	for code, globs := range other.Ignore {
		s.Ignore[code] = append(s.Ignore[code], globs...)
	}
}

// StartAt makes each relative path absolute, so that the settings mean the same in any directory.
// A glob starts at each of some real directories, and the path of the schemas at the first.
func (s *Settings) StartAt(dirs ...string) {
	if s.Schemas != "" {
		s.Schemas = disk.From(dirs[0], s.Schemas)
	}
	s.Without, s.Exclude = s.Without.startingAt(dirs), s.Exclude.startingAt(dirs)
	for code, globs := range s.Ignore {
		s.Ignore[code] = globs.startingAt(dirs)
	}
}

// A Choice is a flag that takes one of a few words.
type Choice struct {
	Value string // empty until it is set
	among []string
}

func (c *Choice) String() string { return c.Value }

// Type names the value in the help.
func (c *Choice) Type() string { return strings.Join(c.among, "|") }

// Set makes the choice.
func (c *Choice) Set(value string) error {
	if !slices.Contains(c.among, value) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.among, ", "))
	}
	c.Value = value
	return nil
}

// Ignores is a flag that takes CODE or CODE:GLOB each time. It has the files in which each code
// is ignored.
type Ignores map[hclmerge.Code]Globs

const everywhere = "**"

func (Ignores) String() string { return "" }

// Type names the value in the help.
func (Ignores) Type() string { return "CODE[:GLOB]" }

// Set adds a code, or several with commas between them. A glob is for the last.
func (i Ignores) Set(value string) error {
	list, glob, hasGlob := strings.Cut(value, ":")
	names := strings.Split(list, ",")
	for n, name := range names {
		code, pattern := hclmerge.Code(name), everywhere
		if _, ok := codes.All[name]; !ok {
			return fmt.Errorf("there is no code %q; the codes are %s", name, strings.Join(slices.Sorted(maps.Keys(codes.All)), ", "))
		}
		if hasGlob && n == len(names)-1 {
			pattern = glob
		}
		globs := i[code]
		if err := globs.Set(pattern); err != nil {
			return err
		}
		i[code] = globs
	}
	return nil
}

// Match reports whether a code is ignored in a file, as [Globs.Match] takes it. The file is ""
// for a diagnostic that is about none.
func (i Ignores) Match(code hclmerge.Code, absolute string) bool {
	return slices.Contains(i[code], everywhere) || absolute != "" && i[code].Match(absolute)
}
