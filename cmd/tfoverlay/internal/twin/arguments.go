package twin

import (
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
		name, _ := t.Stat(v)
		if name == "" {
			continue
		}
		if renamed := t.renamed(name); renamed != "" {
			name = renamed
		}
		fitted[v] = []string{t.fitPath(v, name)}
	}
	t.fitTargets(fitted)
	return fitted
}

// fitTargets adds to fitted what takes the place of each path to scan. An override file is replaced by the
// files that it was merged into. Other arguments may name those files too, so each file is given only once.
func (t *Twin) fitTargets(fitted map[scanner.Value][]string) {
	given := map[string]bool{}
	for _, v := range t.Tool.Values(scanner.Scan) {
		name, info := t.Stat(v)
		if info == nil {
			continue
		}
		fitted[v] = []string{}
		for _, target := range t.toScan(name) {
			if !given[target] || info.IsDir() {
				given[target] = true
				fitted[v] = append(fitted[v], t.fitPath(v, target))
			}
		}
	}
}

// toScan returns what the scanner must read in place of a file or a directory on disk.
func (t *Twin) toScan(name string) []string {
	names := []string{name}
	if t.Plan.Hides(name) {
		names = t.Plan.MergedInto(name)
	}
	if len(names) == 0 { // Given no file, the scanner would scan something else, or refuse to run.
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

// fitPath returns a path to name that works from the twin, and that is spelled as much like the value as
// possible. Name is what the value leads to, another file in the same directory, or that directory.
func (t *Twin) fitPath(v scanner.Value, name string) string {
	spelled := t.respell(v, name)
	start, _ := t.Plan.NameOf(v.Start)
	resolved, _ := disk.RealPath(disk.From(t.Path(start), spelled))
	if t.mustLeadToTwin(v, name) && !disk.IsWithin(t.Root, resolved) {
		return t.Path(name)
	}
	// A scanner may scan nothing if its target is a symlink. In the base of a review, the new name of a
	// renamed directory is a symlink.
	if t.Tool.IsForReview && v.Role == scanner.Scan && t.Plan.Patch.IsSymlink(v.Path()) {
		return t.Path(name)
	}
	return spelled
}

// respell changes the end of a value's text so that it leads to name. For example, "../m/override.tf"
// becomes "../m/main.tf" or "../m".
func (t *Twin) respell(v scanner.Value, name string) string {
	own, _ := t.Stat(v)
	switch name {
	case own:
		return v.Text
	case path.Dir(own):
		return filepath.Dir(v.Text)
	default:
		return disk.WithBase(v.Text, path.Base(name))
	}
}

// mustLeadToTwin reports whether the scanner must use the twin's copy of a name, and not the disk's.
func (t *Twin) mustLeadToTwin(v scanner.Value, name string) bool {
	if t.inScope(name) || slices.Contains(t.Reports, name) {
		return true
	}
	// A review scans two revisions, and the variable file on disk may belong to the other revision.
	return t.Tool.IsForReview && v.Role == scanner.VarFile
}

// renamed returns the new name that the view gives a file on disk, or "".
func (t *Twin) renamed(name string) string {
	if !t.Plan.Hides(name) {
		return ""
	}
	return plan.Renamed(t.Plan.View, name)
}

// fitPattern returns the patterns that match in the twin what v matches on disk. For example, a pattern
// for cdk.tf.json needs a second pattern for cdk.tf.json.tf.
func (t *Twin) fitPattern(v scanner.Value) []string {
	patterns := []string{v.Text}
	matches := func(name string) bool { return t.Matches(v, name) }
	for name, f := range t.Plan.Files {
		isAsOnDisk := f.View == nil && f.ReplacedIn == ""
		if isAsOnDisk || matches(name) {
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
