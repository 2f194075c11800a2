// Package settings has what both flags and .tfoverlay.hcl can set. Each type here is a flag,
// and the file sets it in the same way.
package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/codes"
)

// Settings are those that a team shares.
type Settings struct {
	Dialect, FailOn, Causes Choice
	Schemas                 string // the path of a file
	Without, Exclude        Globs
	Ignore                  Ignores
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
func (i Ignores) Match(code hclmerge.Code, absolute string, dirs ...string) bool {
	return slices.Contains(i[code], everywhere) || absolute != "" && i[code].Match(absolute, dirs...)
}
