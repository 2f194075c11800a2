// Package settings has what both flags and .tfoverlay.hcl can set. Each setting is a flag value,
// and the file sets it in the same way as the command line does.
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

// Settings are the options that a team shares.
type Settings struct {
	Dialect, FailOn, Causes Choice
	Schemas                 string // the path of a file
	Without, Exclude        Globs
	Ignore                  Ignores
	Scanners                []string // the programs to treat as scanners, besides the known scanners
	Native                  *bool    // set only by a flag, and not by the file
}

// New returns settings in which nothing is set.
func New() Settings {
	return Settings{
		Dialect: Choice{among: []string{"terraform", "opentofu"}},
		FailOn:  Choice{among: []string{"error", "warning", "never"}},
		Causes:  Choice{among: []string{"note", "repeat", "none"}},
		Ignore:  Ignores{},
	}
}

// Add adds settings of lower priority. A value that is already set wins, and lists are appended to.
func (s *Settings) Add(other Settings) {
	s.Dialect.Value = cmp.Or(s.Dialect.Value, other.Dialect.Value)
	s.FailOn.Value = cmp.Or(s.FailOn.Value, other.FailOn.Value)
	s.Causes.Value = cmp.Or(s.Causes.Value, other.Causes.Value)
	s.Schemas = cmp.Or(s.Schemas, other.Schemas)
	s.Native = cmp.Or(s.Native, other.Native)
	s.Without = append(s.Without, other.Without...)
	s.Exclude = append(s.Exclude, other.Exclude...)
	s.Scanners = append(s.Scanners, other.Scanners...)
	for code, globs := range other.Ignore {
		s.Ignore[code] = append(s.Ignore[code], globs...)
	}
}

// StartAt makes each relative path absolute, so that the settings mean the same in any directory.
// Dirs are real paths. A relative glob is repeated for each of them, and a relative path to the schemas
// starts at the first.
func (s *Settings) StartAt(dirs ...string) {
	if s.Schemas != "" {
		s.Schemas = disk.From(dirs[0], s.Schemas)
	}
	s.Without = s.Without.startingAt(dirs)
	s.Exclude = s.Exclude.startingAt(dirs)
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

// Ignores is a repeatable flag whose values are CODE or CODE:GLOB. It maps each code to the files in
// which the code is ignored.
type Ignores map[hclmerge.Code]Globs

const everywhere = "**"

func (Ignores) String() string { return "" }

// Type names the value in the help.
func (Ignores) Type() string { return "CODE[:GLOB]" }

// Set adds a code, or several codes separated by commas. A glob applies only to the last code, so
// "a,b:*.tf" ignores a everywhere, and b in .tf files.
func (i Ignores) Set(value string) error {
	list, glob, hasGlob := strings.Cut(value, ":")
	names := strings.Split(list, ",")
	for n, name := range names {
		if _, ok := codes.All[name]; !ok {
			known := slices.Sorted(maps.Keys(codes.All))
			return fmt.Errorf("there is no code %q; the codes are %s", name, strings.Join(known, ", "))
		}
		pattern := everywhere
		if hasGlob && n == len(names)-1 {
			pattern = glob
		}
		code := hclmerge.Code(name)
		globs := i[code]
		if err := globs.Set(pattern); err != nil {
			return err
		}
		i[code] = globs
	}
	return nil
}

// Match reports whether a code is ignored in a file. The file is a real path, as for [Globs.Match], or
// "" for a diagnostic that is not about a file.
func (i Ignores) Match(code hclmerge.Code, absolute string) bool {
	if slices.Contains(i[code], everywhere) {
		return true
	}
	return absolute != "" && i[code].Match(absolute)
}
