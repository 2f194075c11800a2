package twin

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// fitValues returns what takes the place of each path and pattern that the scanner is given.
func (t *Twin) fitValues() map[scanner.Value][]string {
	fitted := map[scanner.Value][]string{}
	for _, v := range t.Tool.Values(scanner.SkipFiles, scanner.SkipPaths, scanner.Waive, scanner.Filter) {
		fitted[v] = t.fitPattern(v)
	}
	for _, v := range t.Tool.Values(scanner.Cache) {
		fitted[v] = []string{v.Path()}
	}
	for _, v := range t.Tool.Values(scanner.Report, scanner.Download, scanner.Input, scanner.VarFile, scanner.MaybePath) {
		if name, _ := t.Stat(v); name != "" {
			fitted[v] = []string{t.lead(v, cmp.Or(t.renamed(name), name))}
		}
	}
	// An override file is replaced by the files that it was merged into, which may be named too.
	given := map[string]bool{}
	for _, v := range t.Tool.Values(scanner.Scan) {
		name, info := t.Stat(v)
		if info == nil {
			continue
		}
		fitted[v] = []string{}
		for _, to := range t.toScan(name) {
			if !given[to] || info.IsDir() {
				given[to], fitted[v] = true, append(fitted[v], t.lead(v, to))
			}
		}
	}
	return fitted
}

// toScan returns what the scanner must read in place of a file or a directory on disk.
func (t *Twin) toScan(name string) []string {
	names := []string{name}
	if t.Plan.Hides(name) {
		names = t.Plan.MergedInto(name)
	}
	if len(names) == 0 { // With no file left to name, it would scan something else, or refuse.
		names = t.Plan.Primaries(path.Dir(name))
	}
	if t.Tool.OneTarget && len(names) != 1 {
		return []string{path.Dir(name)}
	}
	if replaced := t.Plan.Replaced(name); replaced != "" && !t.Tool.OneTarget {
		names = append(names, replaced)
	}
	return names
}

// lead returns a path to a name that works from the twin, and is as near to a value as can be.
// The name is the value's own, another in its directory, or that directory.
func (t *Twin) lead(v scanner.Value, name string) string {
	p := v.Text
	if own, _ := t.Stat(v); name != own && name == path.Dir(own) {
		p = filepath.Dir(p)
	} else if name != own {
		p = disk.WithBase(p, path.Base(name))
	}
	start, _ := t.Plan.NameOf(v.Start)
	resolved, _ := disk.RealPath(disk.From(t.Path(start), p))
	// In a review, a file on disk may be that of the other side.
	mustLeadToTwin := t.inScope(name) || slices.Contains(t.Reports, name) || t.Tool.IsForReview && v.Role == scanner.VarFile
	if mustLeadToTwin && !disk.IsWithin(t.Root, resolved) {
		return t.Path(name)
	}
	// A scanner may scan nothing if its target is a link, as the new name of a renamed directory is in a base.
	if info, err := t.Plan.Patch.Lstat(v.Path()); err == nil && t.Tool.IsForReview && v.Role == scanner.Scan && info.Mode()&fs.ModeSymlink != 0 {
		return t.Path(name)
	}
	return p
}

// renamed returns the new name that the view gives a file on disk, or "".
func (t *Twin) renamed(name string) string {
	if !t.Plan.Hides(name) {
		return ""
	}
	return plan.Renamed(t.Plan.View, name)
}

// fitPattern returns the patterns that name in the twin what one names on disk.
func (t *Twin) fitPattern(v scanner.Value) []string {
	patterns := []string{v.Text}
	matches := func(name string) bool { return t.Matches(v, name) }
	for name, f := range t.Plan.Files {
		if f.View == nil && f.ReplacedIn == "" || matches(name) {
			continue
		}
		sources := t.Plan.Sources(name)
		if suffix, isRenamed := strings.CutPrefix(name, sources[0]); isRenamed && matches(sources[0]) {
			patterns = appendNew(patterns, v.Extended(suffix))
		} else if v.Role == scanner.Filter && slices.ContainsFunc(sources, matches) {
			patterns = appendNew(patterns, disk.WithBase(v.Text, f.Name))
		}
	}
	return patterns
}
