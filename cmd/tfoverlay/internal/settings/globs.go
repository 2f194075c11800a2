package settings

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// Globs is a flag that takes a pattern each time.
type Globs []string

func (g *Globs) String() string { return strings.Join(*g, " ") }

// Type names the value in the help.
func (g *Globs) Type() string { return "GLOB" }

// Set adds a pattern.
func (g *Globs) Set(pattern string) error {
	pattern = filepath.ToSlash(pattern)
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return errors.New("this is a malformed glob")
	}
	// It is matched against real paths, and $PWD may have a link in it.
	if dir, rest := doublestar.SplitPattern(strings.TrimSuffix(pattern, "/")); filepath.IsAbs(pattern) {
		if resolved, err := disk.RealPath(dir); err == nil {
			pattern = path.Join(literal(resolved), rest)
		}
	}
	*g = append(*g, strings.TrimSuffix(pattern, "/"))
	return nil
}

// literal returns the pattern that matches only one path.
func literal(p string) string {
	return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]", "}", "[}]", `\`, `\\`).Replace(filepath.ToSlash(p))
}

// Match reports whether a pattern matches a real path. A pattern with no slash matches the
// last element. Any other is absolute, or relative to one of dirs, which are real paths too.
func (g Globs) Match(absolute string, dirs ...string) bool {
	return slices.ContainsFunc(g, func(pattern string) bool {
		matches := func(p string) bool { return doublestar.MatchUnvalidated(path.Clean(pattern), filepath.ToSlash(p)) }
		switch {
		case filepath.IsAbs(pattern):
			return matches(absolute)
		case !strings.Contains(pattern, "/"):
			return matches(filepath.Base(absolute))
		}
		return slices.ContainsFunc(dirs, func(dir string) bool {
			relative, err := filepath.Rel(dir, absolute)
			return err == nil && matches(relative)
		})
	})
}
