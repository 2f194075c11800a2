package scanner

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// Patterns is a program's language for the paths to skip or to keep.
type Patterns interface {
	// Matches reports whether a pattern matches the path file. The program starts in the directory start, and
	// scans the directory scan. All three paths are absolute.
	Matches(pattern, start, scan, file string) bool
	// Extend returns a pattern for the same paths, each with a suffix.
	Extend(pattern, suffix string) string
	// InTwin returns a pattern that matches the same files in the twin at root as the given pattern matches on
	// disk.
	InTwin(pattern, root string) string
}

// Matches reports whether the pattern v matches the path file, when the program scans the directory scan. Both
// paths are absolute.
func (v Value) Matches(scan, file string) bool {
	return v.option.Patterns.Matches(v.Text, v.Start, scan, file)
}

// Extended returns a pattern for the same paths as v, each with a suffix.
func (v Value) Extended(suffix string) string { return v.option.Patterns.Extend(v.Text, suffix) }

// Globs are patterns with * and **. The value says which directory a relative pattern starts at.
type Globs int

// The places where a glob may start.
const (
	// GlobsInScan start at the directory that is scanned.
	GlobsInScan Globs = iota
	// GlobsInStartOrScan start at the program's working directory, if the pattern then leads into the scanned
	// directory. Otherwise they start at the scanned directory.
	GlobsInStartOrScan
)

// Matches implements [Patterns].
func (g Globs) Matches(pattern, start, scan, file string) bool {
	from := func(dir string) string {
		name, _ := filepath.Rel(dir, file) // On another volume there is no match.
		return filepath.ToSlash(name)
	}
	match := func(name string) bool {
		matched, _ := doublestar.Match(path.Clean(filepath.ToSlash(pattern)), name)
		return matched || name == pattern // A malformed pattern may still be a literal file name.
	}
	below, err := filepath.Rel(scan, filepath.Join(start, pattern))
	switch {
	case filepath.IsAbs(pattern):
		return match(filepath.ToSlash(file))
	case g == GlobsInStartOrScan && err == nil && !strings.HasPrefix(below, ".."):
		return match(from(start))
	}
	return match(from(scan))
}

// Extend implements [Patterns].
func (Globs) Extend(pattern, suffix string) string { return pattern + suffix }

// InTwin implements [Patterns].
func (Globs) InTwin(pattern, root string) string {
	if resolved, err := disk.RealPath(pattern); err == nil && filepath.IsAbs(pattern) {
		return disk.Rebase(root, resolved)
	}
	return pattern
}

// RegexpsInScan are regular expressions that are matched against a path relative to the scanned directory.
type RegexpsInScan struct{}

// Matches implements [Patterns].
func (RegexpsInScan) Matches(pattern, _, scan, file string) bool {
	name, _ := filepath.Rel(scan, file) // On another volume there is no match.
	matched, _ := regexp.MatchString(pattern, filepath.ToSlash(name))
	return matched
}

// Extend implements [Patterns]. A pattern with no "$" matches the longer names already.
func (RegexpsInScan) Extend(pattern, suffix string) string {
	return strings.ReplaceAll(pattern, "$", regexp.QuoteMeta(suffix)+"$")
}

// InTwin implements [Patterns].
func (RegexpsInScan) InTwin(pattern, _ string) string { return pattern }

// PatternLists returns the patterns for files, grouped into lists that each act as one pattern. A list matches a
// file if any of its patterns does.
func (inv *Invocation) PatternLists() (lists [][]Value) {
	for _, v := range inv.Values(Waive, Select) {
		if v.index == 0 {
			lists = append(lists, nil)
		}
		lists[len(lists)-1] = append(lists[len(lists)-1], v)
	}
	if skips := inv.Values(SkipFiles, SkipPaths); skips != nil {
		lists = append(lists, skips)
	}
	return lists
}

// IsFixed reports whether v must stay as it is in a twin, because no flag can replace it.
func (v Value) IsFixed() bool { return v.option.IsFixed }
