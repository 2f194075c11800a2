package twin

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// rewrite returns the command line for the twin, and what to add to the environment.
func (t *Twin) rewrite() (argv, env []string, err error) {
	t.checkUnchanged()
	hasJSON := slices.ContainsFunc(t.Plan.Dirs(), func(d *plan.Dir) bool {
		return slices.ContainsFunc(d.Files, func(f *plan.File) bool { return strings.HasSuffix(f.Name, ".tf.json") })
	})
	// An override file is replaced by the files that it was merged into, which may be named too.
	var given map[string]bool
	if slices.ContainsFunc(t.names(tool.Scan, tool.MaybeFile), func(name string) bool { return hclmerge.IsOverride(path.Base(name)) }) {
		given = map[string]bool{}
	}
	return t.tool.Rewrite(tool.Twin{
		Root: t.root(), Temp: t.temp, Native: t.Plan.Options.Native, HasJSON: hasJSON, Redirect: t.redirect,
		Fit: func(v tool.Value) []string {
			if v.Role == tool.Skip || v.Role == tool.Filter {
				return t.fitPattern(v)
			}
			return t.fitPath(v, given)
		},
	})
}

// fitPath returns the paths that take the place of one. If given is not nil, it has the
// files to read so far, and none is named twice.
func (t *Twin) fitPath(v tool.Value, given map[string]bool) (paths []string) {
	name, info := t.stat(v.Text)
	if name == "" {
		return []string{v.Text}
	}
	isFileToRead := info != nil && !info.IsDir() && (v.Role == tool.Scan || v.Role == tool.MaybeFile)
	names := []string{name}
	switch {
	case t.renamed(name) != "":
		names = []string{t.renamed(name)}
	case t.isHidden(name) && isFileToRead:
		names = t.mergedInto(name)
		if len(names) == 0 { // With no file left to name, a tool would scan something else, or refuse.
			names = t.primaries(path.Dir(name))
		}
		if len(names) > 1 && t.tool.OneTarget {
			return []string{t.lead(filepath.Dir(v.Text), path.Dir(name), v.Role)}
		}
	case t.isHidden(name):
		t.warnOfHidden(v, name)
	}
	if replaced := name + plan.ReplacedSuffix; isFileToRead && t.Plan.File(replaced) != nil && t.tool.OneTarget {
		t.warn(Warning{hclmerge.CodeOutsideView, name, 0, "the text of this file that is not in the view is not searched for secrets; scan its directory"})
	} else if isFileToRead && t.Plan.File(replaced) != nil {
		names = append(names, replaced)
	}
	for _, to := range names {
		if isFileToRead && given != nil {
			if given[to] {
				continue
			}
			given[to] = true
		}
		p := v.Text
		if to != name {
			p = locate.WithBase(p, path.Base(to))
		}
		paths = append(paths, t.lead(p, to, v.Role))
	}
	return paths
}

// lead returns a path to a name that works from the twin, and is as near to p as can be.
func (t *Twin) lead(p, name string, role tool.Role) string {
	switch {
	case (t.inScope(name) || t.reports.reserved[name]) && t.leadsToDisk(p):
		return t.path(name)
	case t.tool.SkipsLinks && role != tool.MaybeReport && t.made[name].target == t.Plan.OnDisk(name) && !filepath.IsAbs(p):
		return t.Plan.OnDisk(name)
	}
	return p
}

// leadsToDisk reports whether a path, taken from the twin of the current directory, leaves the twin.
func (t *Twin) leadsToDisk(p string) bool {
	if filepath.IsAbs(p) {
		return true
	}
	resolved, err := disk.RealPath(disk.Join(t.path(t.Dir), p))
	_, inside := disk.Within(t.root(), resolved)
	return err == nil && !inside
}

// renamed returns the new name that the view gives a file on disk, or "".
func (t *Twin) renamed(name string) string {
	if !t.isHidden(name) {
		return ""
	}
	return plan.Renamed(t.Plan.View, name)
}

// primaries returns the configuration files of the view in a directory.
func (t *Twin) primaries(dir string) (names []string) {
	for _, f := range t.Plan.Dir(dir).Files {
		if hclmerge.IsConfig(f.Name) && f.ReplacedIn == "" {
			names = append(names, path.Join(dir, f.Name))
		}
	}
	return names
}

// mergedInto returns the files of the view that have text from a file on disk.
func (t *Twin) mergedInto(name string) []string {
	return slices.DeleteFunc(t.primaries(path.Dir(name)), func(primary string) bool { return !slices.Contains(t.Plan.Sources(primary), name) })
}

// fitPattern returns the patterns that name in the twin what one names on disk.
func (t *Twin) fitPattern(v tool.Value) []string {
	patterns := []string{v.Text}
	for _, d := range t.Plan.Dirs() {
		matches := func(name string) bool {
			// With --recursive, tflint filters in each directory.
			return t.matches(v, name) || v.Role == tool.Filter && v.Matches("", t.Plan.OnDisk(d.Name), t.Plan.OnDisk(name))
		}
		for i := 0; d.Merged() && i < len(d.Files); i++ {
			name := path.Join(d.Name, d.Files[i].Name)
			sources := t.Plan.Sources(name)
			suffix, isRenamed := strings.CutPrefix(name, sources[0])
			override := slices.IndexFunc(sources, matches)
			switch {
			case isRenamed && matches(sources[0]) && !matches(name):
				patterns = appendNew(patterns, v.Extended(suffix))
			case d.Files[i].ReplacedIn != "":
			case v.Role == tool.Skip && isRenamed && matches(name) && !matches(sources[0]):
				t.warn(Warning{hclmerge.CodeUnmatchedPath, sources[0], 0, fmt.Sprintf(
					"the view calls this file %s, so %s skips it too; narrow the pattern", path.Base(name), describe(v))})
			case override < 0 || matches(name):
			case v.Role == tool.Filter:
				patterns = appendNew(patterns, locate.WithBase(v.Text, path.Base(name)))
			default:
				t.warnOfHidden(v, sources[override])
			}
		}
	}
	return patterns
}

func describe(v tool.Value) string {
	if v.File != "" {
		return fmt.Sprintf("%q in %s", v.Text, v.File)
	}
	return fmt.Sprintf("the argument %q", v.Lead+v.Text)
}

func (t *Twin) warnOfHidden(v tool.Value, name string) {
	t.warn(Warning{hclmerge.CodeUnmatchedPath, name, 0, describe(v) + " names this file, which the view does not have; " +
		"name the files that it is merged into, or leave it out with --without"})
}

var namesASyntax = regexp.MustCompile(`terraform_json|\.tf\.json|\.tofu`)

// checkUnchanged warns of each value that we cannot change, and that may make the scan one of
// the wrong thing. Only a program or a flag that we do not know has such values.
func (t *Twin) checkUnchanged() {
	if !t.tool.Wide {
		return
	}
	top := disk.WorkTree(t.Plan.OnDisk(t.Dir))
	for _, p := range t.tool.Fixed {
		if name, _ := t.stat(p); name != "" && (t.Plan.OnDisk(name) == top || t.leadsToMerged(name)) {
			t.warn(Warning{Code: hclmerge.CodeOutsideView, Text: fmt.Sprintf(
				"the command gets the path %s from a script, a variable or its settings, and that leads to the disk and not to the view; use a relative path", p)})
		}
	}
	for _, v := range t.tool.Values(tool.Word, tool.MaybeScan, tool.MaybeFile, tool.MaybeReport) {
		name, info := t.stat(v.Text)
		if tree := t.treeWithin(v.Lead + v.Text); tree != "" && (info == nil || holdsPath(v.Lead, tree)) && (v.Role == tool.Word || !filepath.IsAbs(v.Text) || strings.Contains(v.Text, tree+":")) {
			t.warn(Warning{Code: hclmerge.CodeOutsideView, Text: fmt.Sprintf(
				"%s has the path %s within it, which leads to the disk and not to the view; use a relative path, or sh -c with $PWD in single quotes", describe(v), tree)})
		}
		if syntax := namesASyntax.FindString(v.Text); t.tool.Generic && syntax != "" && info == nil && t.Plan.File(name) == nil && t.renamesAny() {
			t.warn(Warning{Code: hclmerge.CodeUnmatchedPath, Text: fmt.Sprintf(
				"%s has %s in it, but the view has renamed such files to end in .tf; to keep their names, pass --native=false", describe(v), syntax)})
		}
	}
}

// leadsToMerged reports whether a name is a configuration file that the view may change, or a
// directory of the scope with such files in its tree.
func (t *Twin) leadsToMerged(name string) bool {
	return slices.ContainsFunc(t.Plan.Dirs(), func(d *plan.Dir) bool {
		return d.Merged() && (t.Plan.Lists(name) && plan.Under(name, d.Name) || d.Name == path.Dir(name) && hclmerge.IsConfig(path.Base(name)))
	})
}

// treeWithin returns a real path to the scope that a text holds, or "".
func (t *Twin) treeWithin(text string) string {
	spelled, _ := os.Getwd() // It is $PWD, if that is true.
	trees := []string{spelled}
	for _, tree := range t.trees {
		trees = append(trees, t.Plan.OnDisk(tree))
	}
	for dir := path.Dir(t.Dir); dir != "."; dir = path.Dir(dir) {
		if strings.Contains(text, t.Plan.OnDisk(dir)+":") { // A parent is being mounted.
			trees = append(trees, t.Plan.OnDisk(dir))
		}
	}
	if i := slices.IndexFunc(trees, func(tree string) bool { return holdsPath(text, tree) }); i >= 0 {
		return trees[i]
	}
	return ""
}

// holdsPath reports whether text has an absolute path in it, or one below that.
func holdsPath(text, absolute string) bool {
	const ends = `[^\pL\pN._-]`
	return filepath.Dir(absolute) != absolute && absolute != "" && strings.Contains(text, absolute) && utf8.ValidString(absolute) &&
		regexp.MustCompile(`(^|`+ends+`|^-\w)`+regexp.QuoteMeta(absolute)+`($|`+ends+`)`).MatchString(text)
}

// renamesAny reports whether the view has some primary under another name.
func (t *Twin) renamesAny() bool {
	return slices.ContainsFunc(t.Plan.Dirs(), func(d *plan.Dir) bool {
		return slices.ContainsFunc(d.Hidden, func(file string) bool { return t.renamed(path.Join(d.Name, file)) != "" })
	})
}
