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

// Match reports whether a pattern matches a real path. One with no slash matches the last element,
// and any other must be absolute: see [Settings.StartAt].
func (g Globs) Match(absolute string) bool {
	return slices.ContainsFunc(g, func(pattern string) bool {
		if !strings.Contains(pattern, "/") {
			return doublestar.MatchUnvalidated(pattern, filepath.Base(absolute))
		}
		return doublestar.MatchUnvalidated(pattern, filepath.ToSlash(absolute))
	})
}
