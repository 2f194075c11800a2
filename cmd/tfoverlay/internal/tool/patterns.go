package tool

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// patterns is a program's language for the paths to skip or to keep.
type patterns interface {
	// matches reports whether a pattern names a path. Start is where the program
	// starts, and scan the directory that it scans. All three paths are absolute.
	matches(pattern, start, scan, file string) bool
	// extend returns a pattern for the same paths, each with a suffix.
	extend(pattern, suffix string) string
	// inTwin returns a pattern that names in a twin what this one names on disk.
	inTwin(pattern string, t Twin) string
}

// Matches reports whether a value of the role Skip or Filter names a path. Start is
// where the program starts, and scan the directory that it scans. All three paths
// are absolute.
func (v Value) Matches(start, scan, file string) bool {
	return v.patterns.matches(v.Text, start, scan, file)
}

// Extended returns a pattern for the same paths as v, each with a suffix.
func (v Value) Extended(suffix string) string { return v.patterns.extend(v.Text, suffix) }

// globs are patterns with * and **. Its value says where a relative one starts.
type globs int

const (
	inScan        globs = iota // at the directory that is scanned
	inStartOrScan              // where the program starts, if that leads into the scan
	anywhere                   // at either, or at any directory below
)

func (g globs) matches(pattern, start, scan, file string) bool {
	from := func(dir string) string {
		name, _ := filepath.Rel(dir, file) // On another volume there is no match.
		return filepath.ToSlash(name)
	}
	match := func(name string) bool {
		matched, _ := doublestar.Match(path.Clean(filepath.ToSlash(pattern)), name)
		return matched || name == pattern // A malformed pattern may be a name.
	}
	below, err := filepath.Rel(scan, filepath.Join(start, pattern))
	switch {
	case filepath.IsAbs(pattern):
		return match(filepath.ToSlash(file))
	case g == anywhere:
		return match(from(start)) || match(from(scan)) || match(filepath.Base(file))
	case g == inStartOrScan && err == nil && !strings.HasPrefix(below, ".."):
		return match(from(start))
	}
	return match(from(scan))
}

func (globs) extend(pattern, suffix string) string { return pattern + suffix }

func (globs) inTwin(pattern string, t Twin) string {
	if filepath.IsAbs(pattern) {
		return t.Redirect(pattern)
	}
	return pattern
}
