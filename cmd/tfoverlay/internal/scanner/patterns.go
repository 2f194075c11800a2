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
	// Matches reports whether a pattern names a path. Start is where the program
	// starts, and scan the directory that it scans. All three paths are absolute.
	Matches(pattern, start, scan, file string) bool
	// Extend returns a pattern for the same paths, each with a suffix.
	Extend(pattern, suffix string) string
	// InTwin returns a pattern that names in a twin what this one names on disk.
	InTwin(pattern, root string) string
}

// Matches reports whether a pattern names a path. Scan is the directory that the program scans.
// Both paths are absolute.
func (v Value) Matches(scan, file string) bool {
	return v.option.Patterns.Matches(v.Text, v.Start, scan, file)
}

// Extended returns a pattern for the same paths as v, each with a suffix.
func (v Value) Extended(suffix string) string { return v.option.Patterns.Extend(v.Text, suffix) }

// Globs are patterns with * and **. Its value says where a relative one starts.
type Globs int

// The places where a glob may start.
const (
	GlobsInScan        Globs = iota // at the directory that is scanned
	GlobsInStartOrScan              // where the program starts, if that leads into the scan
)

// Matches implements [Patterns].
func (g Globs) Matches(pattern, start, scan, file string) bool {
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

// RegexpsInScan are regular expressions for a path from the directory that is scanned.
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

// PatternLists returns the patterns for files, in lists that each act as one: a file is named if any
// pattern of the list matches it.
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

// IsFixed reports whether v stays as it is in a twin, since we cannot pass another in its place.
func (v Value) IsFixed() bool { return v.option.IsFixed }
