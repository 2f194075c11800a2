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

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A rewriter fits a command's arguments to the twin.
type rewriter struct {
	*Twin
	command *Command
	modules map[string]*hclmerge.Module
	load    ModuleLoader
}

// A ModuleLoader returns the view of a directory.
type ModuleLoader func(dir string) *hclmerge.Module

// Arguments returns the command as it must be run in the twin.
func (t *Twin) Arguments(c *Command, load ModuleLoader) (argv []string) {
	r := rewriter{t, c, map[string]*hclmerge.Module{}, load}
	isFile := fileArguments(c.args)
	given := map[string]bool{} // the file arguments so far
	mergesFiles := false
	for i, a := range c.args {
		mergesFiles = mergesFiles || isFile[i] && hclmerge.IsOverride(path.Base(a.name))
	}
	for i, a := range c.args {
		if i == 0 && filepath.Base(a.text) == a.text {
			argv = append(argv, a.text) // It is looked for in PATH.
			continue
		}
		names := r.namesFor(a, isFile[i])
		if isFile[i] && mergesFiles {
			names = slices.DeleteFunc(names, func(name string) bool { return given[name] })
		}
		repeatsFlag := isFile[i] && a.prefix == "" && isFileFlag(a.flag)
		if repeatsFlag && len(names) == 0 && (i+1 == len(c.args) || !isFile[i+1] || c.args[i+1].flag != "") {
			argv = argv[:len(argv)-1]
		}
		for j, name := range names {
			if repeatsFlag && j > 0 {
				argv = append(argv, a.flag)
			}
			argv, given[name] = append(argv, r.spell(a, name)), isFile[i] || given[name]
		}
	}
	return argv
}

// fileArguments reports, for each argument, whether it names a file to read: it
// comes after -f or --file, or is among the trailing files.
func fileArguments(args []argument) []bool {
	isFile := make([]bool, len(args))
	for i := len(args) - 1; i > 0 && args[i].isFile() && args[i].prefix == "" && !mayTakeAFile.MatchString(args[i].flag); i-- {
		isFile[i] = true
	}
	for i, a := range args {
		isFile[i] = isFile[i] || a.isFile() && (isFileFlag(a.flag) || i > 0 && isFile[i-1] && args[i-1].prefix == "" && a.flag == "")
	}
	return isFile
}

// namesFor returns what an argument is to name in the twin.
func (r *rewriter) namesFor(a argument, isFile bool) []string {
	dir, file := path.Dir(a.name), path.Base(a.name)
	if d := r.Plan.Dir(dir); !a.isFile() || d == nil || !slices.Contains(d.Hidden, file) {
		return []string{a.name}
	}
	if r.modules[dir] == nil {
		r.modules[dir] = r.load(dir)
	}
	m := r.modules[dir]
	if renamed := m.Renamed(file); renamed != "" {
		return []string{path.Join(dir, renamed)}
	}
	if !isFile {
		r.warnOfHidden(a)
		return []string{a.name}
	}
	var all, mergedInto []string
	for _, name := range r.Plan.Dir(dir).Files {
		if !hclmerge.IsConfig(name) {
			continue
		}
		all = append(all, path.Join(dir, name))
		if f, _ := m.File(name); f != nil && slices.Contains(f.Sources, file) {
			mergedInto = append(mergedInto, path.Join(dir, name))
		}
	}
	// With no file left to name, a tool would scan something else, or refuse.
	if len(mergedInto) == 0 {
		return all
	}
	return mergedInto
}

// spell returns an argument that leads to the twin of a name, and is as near to
// the user's as it can be.
func (r *rewriter) spell(a argument, name string) string {
	p := a.path()
	if name != a.name {
		p = p[:len(p)-len(path.Base(a.name))] + path.Base(name)
	}
	if name != "" && r.command.inScope(name) && r.leadsToDisk(p) {
		return a.prefix + r.Path(name)
	}
	if r.meetsALink(a) {
		return a.prefix + r.Plan.OnDisk(name)
	}
	if name == a.name {
		r.checkUnchanged(a)
	}
	return a.prefix + p
}

// meetsALink reports whether an argument gives Trivy a path that is a link to
// disk in the twin. Trivy would scan nothing there, and report no failure.
func (r *rewriter) meetsALink(a argument) bool {
	return r.links[a.name] == r.Plan.OnDisk(a.name) && !filepath.IsAbs(a.path()) && !namesNoScan.MatchString(a.flag) &&
		slices.ContainsFunc(r.command.args, func(a argument) bool { return isTrivy(a.text) })
}

func (r *rewriter) warnOfHidden(a argument) {
	r.Warn(fmt.Sprintf("the argument %q names a file that the view does not have, so it matches nothing. Name the files that it was merged into.", a.text))
}

// matchesAnOverride reports whether an argument that is no path from the current
// directory is a pattern for an override file, or a path to one from a directory
// that is scanned.
func (r *rewriter) matchesAnOverride(a argument) bool {
	dir, pattern := path.Split(filepath.ToSlash(a.path()))
	if a.info != nil || !strings.Contains(pattern, "override") {
		return false
	}
	return slices.ContainsFunc(r.Plan.Dirs(), func(d *export.Dir) bool {
		leadsHere := dir == "" || dir == "**/" || slices.ContainsFunc(r.command.Scanned, func(from string) bool { return path.Join(from, dir) == d.Name })
		return leadsHere && slices.ContainsFunc(d.Hidden, func(name string) bool {
			matches, _ := path.Match(pattern, name) // A malformed pattern may be a name.
			return matches || name == pattern
		})
	})
}

// leadsToDisk reports whether a path, taken from the twin of the current
// directory, leaves the twin.
func (r *rewriter) leadsToDisk(p string) bool {
	if filepath.IsAbs(p) {
		return true
	}
	resolved, err := export.RealPath(export.Join(r.Path(r.Dir), p))
	_, inside := export.Within(r.Root(), resolved)
	return err == nil && !inside
}

var namesASyntax = regexp.MustCompile(`terraform_json|\.tf\.json|\.tofu`)

// checkUnchanged warns if an argument that stays may make the scan one of the
// wrong thing.
func (r *rewriter) checkUnchanged(a argument) {
	trees := []string{os.Getenv("PWD")}
	for _, tree := range r.command.Trees {
		trees = append(trees, r.Plan.OnDisk(tree))
	}
	for dir := path.Dir(r.Dir); dir != "."; dir = path.Dir(dir) {
		if strings.Contains(a.text, r.Plan.OnDisk(dir)+":") { // A parent is being mounted.
			trees = append(trees, r.Plan.OnDisk(dir))
		}
	}
	if i := slices.IndexFunc(trees, func(tree string) bool { return holdsPath(a.text, tree) }); i >= 0 && (a.info == nil || a.prefix != "" && holdsPath(a.prefix, trees[i])) {
		r.Warn(fmt.Sprintf("the argument %q has the path %s within it, which leads to the disk and not to the view. Use a relative path, or sh -c with $PWD in single quotes.", a.text, trees[i]))
	}
	if r.matchesAnOverride(a) {
		r.warnOfHidden(a)
	}
	if match := namesASyntax.FindString(a.text); match != "" && !a.isFile() && !r.Has(a.name) && r.renames() {
		r.Warn(fmt.Sprintf("the argument %q has %s in it, but the view has renamed such files to end in .tf. To keep their names, pass --native=false.", a.text, match))
	}
}

// holdsPath reports whether text has an absolute path in it, or one below that.
func holdsPath(text, absolute string) bool {
	const ends = `[^\pL\pN._-]`
	return filepath.Dir(absolute) != absolute && strings.Contains(text, absolute) && utf8.ValidString(absolute) &&
		regexp.MustCompile(`(^|`+ends+`|^-\w)`+regexp.QuoteMeta(absolute)+`($|`+ends+`)`).MatchString(text)
}

// renames reports whether the view has some primary under another name.
func (r *rewriter) renames() bool {
	return slices.ContainsFunc(r.Plan.Dirs(), func(d *export.Dir) bool {
		return slices.ContainsFunc(d.Hidden, func(name string) bool { return !hclmerge.IsOverride(name) && r.Has(path.Join(d.Name, name+".tf")) })
	})
}
