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

// Globs is a repeatable flag whose values are patterns.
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
	if filepath.IsAbs(pattern) {
		// Patterns are matched against real paths, but a pattern such as "$PWD/*.tf" may contain a symlink.
		dir, rest := doublestar.SplitPattern(strings.TrimSuffix(pattern, "/"))
		if resolved, err := disk.RealPath(dir); err == nil {
			pattern = path.Join(literal(resolved), rest)
		}
	}
	*g = append(*g, strings.TrimSuffix(pattern, "/"))
	return nil
}

// literal returns the pattern that matches only the path p.
func literal(p string) string {
	escaper := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]", "}", "[}]", `\`, `\\`)
	return escaper.Replace(filepath.ToSlash(p))
}

// startingAt returns the patterns with each relative path made absolute, once for each directory.
func (g Globs) startingAt(dirs []string) (absolute Globs) {
	for _, pattern := range g {
		if filepath.IsAbs(pattern) || !strings.Contains(pattern, "/") {
			absolute = append(absolute, pattern)
			continue
		}
		for _, dir := range dirs {
			absolute = append(absolute, path.Join(literal(dir), pattern))
		}
	}
	return absolute
}

// Match reports whether any pattern matches a real path. A pattern with no slash is matched against the
// last element. Any other pattern must be absolute: see [Settings.StartAt].
func (g Globs) Match(absolute string) bool {
	return slices.ContainsFunc(g, func(pattern string) bool {
		if !strings.Contains(pattern, "/") {
			return doublestar.MatchUnvalidated(pattern, filepath.Base(absolute))
		}
		return doublestar.MatchUnvalidated(pattern, filepath.ToSlash(absolute))
	})
}
