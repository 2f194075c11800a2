package twin

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// New plans the twin for a scanner. The scope is what the scanner is told to read, and the modules
// that are called from there. Nothing is written yet.
func New(source plan.Source, inv *scanner.Invocation) (*Twin, error) {
	t := &Twin{Tool: inv, Source: source, symlink: os.Symlink}
	forScanner := source
	forScanner.Skips = func(name string, isDir bool) bool {
		if source.Skips != nil && source.Skips(name, isDir) {
			return true
		}
		return isDir && t.isSkippedDir(name)
	}
	forScanner.Options.Dialect = cmp.Or(inv.Dialect, source.Options.Dialect)
	forScanner.KeepsJSON = t.keepsJSON
	t.Plan = plan.NewMirror(forScanner)
	t.Plan.DataDir = inv.DataDir
	t.Dir, _ = t.Plan.NameOf(inv.Dir) // This cannot fail, since the source covers the whole volume that holds inv.Dir.
	t.Inputs = t.Names(scanner.Input, scanner.VarFile)
	t.caches = t.Names(scanner.Cache)
	t.skips = inv.Values(scanner.SkipDirs, scanner.SkipPaths)
	scope := t.collectScope()
	if inv.Roots != nil { // The scanner says where its paths start, as Checkov does for a file that it is given.
		t.Scanned = t.rootNames()
	}
	for _, wanted := range scope {
		if err := t.Plan.Add(wanted.name, wanted.deep); err != nil {
			return nil, err
		}
	}
	if inv.Secrets {
		t.Plan.AddReplacedText()
	}
	return t, nil
}

// A part of the scope is a file or a directory.
type part struct {
	name string
	deep bool // whether the subdirectories are included
}

// collectScope returns what the scanner is told to read, and fills in Trees and Scanned.
func (t *Twin) collectScope() (parts []part) {
	if t.Tool.ScansWholeTree {
		t.Trees = []string{t.Dir}
		parts = append(parts, part{name: t.Dir, deep: true})
	}
	for _, v := range t.Tool.Values(scanner.Scan, scanner.MaybePath) {
		name, info := t.Stat(v)
		if info == nil {
			continue
		}
		// An argument of unknown meaning is part of the scope only if it leads to configuration files.
		isTarget := v.Role == scanner.Scan
		switch {
		case info.IsDir():
			if isTarget || t.holdsConfig(v.Path()) {
				parts = append(parts, part{name: name, deep: !t.Tool.Shallow})
				t.addTree(name)
			}
		case info.Mode().IsRegular() && hclmerge.IsConfig(path.Base(name)):
			module := path.Dir(name)
			parts = append(parts, part{name: module})
			t.addTree(module)
		case isTarget:
			parts = append(parts, part{name: name})
		}
	}
	for _, name := range t.Names(scanner.Download) {
		parts = append(parts, part{name: name, deep: true})
	}
	return parts
}

// holdsConfig reports whether there is a configuration file anywhere below a path on disk.
func (t *Twin) holdsConfig(dir string) bool {
	return disk.Find(t.Plan.Patch.FS(dir), hclmerge.IsConfig) != ""
}

// addTree records a directory that the scanner reads.
func (t *Twin) addTree(name string) {
	t.Trees = appendNew(t.Trees, name)
	t.Scanned = appendNew(t.Scanned, name)
}

// rootNames returns the names of the directories in [scanner.Invocation.Roots].
func (t *Twin) rootNames() (names []string) {
	for _, root := range t.Tool.Roots {
		name, _ := t.Plan.NameOf(t.Tool.Path(root))
		names = appendNew(names, name)
	}
	return names
}

func appendNew(list []string, name string) []string {
	if slices.Contains(list, name) {
		return list
	}
	return append(list, name)
}

// Stat resolves a path that the scanner is given, such as the value of a flag. It returns the path from the root
// of the plan, or "" if the value is empty or leads outside that root. Info is nil if nothing exists there.
func (t *Twin) Stat(v scanner.Value) (name string, info fs.FileInfo) {
	name, ok := t.Plan.EntryOf(v.Path())
	if v.Text == "" || !ok {
		return "", nil
	}
	info, _ = t.Plan.Patch.Stat(v.Path())
	return name, info
}

// Names resolves, as [Twin.Stat] does, each path that the scanner is given in one of some roles.
func (t *Twin) Names(roles ...scanner.Role) (names []string) {
	for _, v := range t.Tool.Values(roles...) {
		if name, _ := t.Stat(v); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// isSkippedDir reports whether the scanner does not enter a directory, so that a symlink to disk is
// enough. An input is not skipped, because a scanner reads its checks even from a directory that it is
// told not to scan.
func (t *Twin) isSkippedDir(name string) bool {
	if slices.Contains(t.caches, name) {
		return true
	}
	return t.matchesAny(t.skips, name) && !t.isInput(name)
}

// isInput reports whether a name is one of the inputs, or is below one.
func (t *Twin) isInput(name string) bool {
	return slices.ContainsFunc(t.Inputs, func(input string) bool { return plan.Under(input, name) })
}

// Matches reports whether a pattern matches a file or directory.
func (t *Twin) Matches(v scanner.Value, name string) bool {
	matchesIn := func(scan string) bool { return v.Matches(t.Plan.OnDisk(scan), t.Plan.OnDisk(name)) }
	if v.Role == scanner.Filter { // A filter applies in each directory that is scanned.
		return matchesIn(path.Dir(name)) || slices.ContainsFunc(t.Scanned, matchesIn)
	}
	if len(t.Scanned) == 0 {
		return matchesIn(t.Dir)
	}
	return slices.ContainsFunc(t.Scanned, matchesIn)
}

// matchesAny reports whether any of the patterns matches a file or directory.
func (t *Twin) matchesAny(patterns []scanner.Value, name string) bool {
	return slices.ContainsFunc(patterns, func(v scanner.Value) bool { return t.Matches(v, name) })
}

// inScope reports whether the plan has a name. A name that does not exist in the view is in scope if its
// nearest existing parent is.
func (t *Twin) inScope(name string) bool {
	for !t.Plan.Lists(name) && t.Plan.File(name) == nil {
		_, err := t.Plan.Patch.Lstat(t.Plan.OnDisk(name))
		existsInView := err == nil && !t.Plan.Hides(name)
		if existsInView || name == "." {
			return false
		}
		name = path.Dir(name)
	}
	return true
}

// keepsJSON reports whether a .tf.json file must stay JSON, because the scanner would skip the converted
// file or could not parse it.
func (t *Twin) keepsJSON(name string, converted []byte) bool {
	if t.Tool.KeepsJSON {
		return true
	}
	fussy, ok := t.Tool.Scanner.(scanner.Fussy)
	if !ok {
		return false
	}
	convertedName := name + ".tf" // cdk.tf.json becomes cdk.tf.json.tf.
	const isCalled = false        // The calls are not known yet, so assume the worse case.
	skipsConverted := t.PassesOver(convertedName, []string{name}, isCalled) != ""
	return skipsConverted || fussy.Rejects(converted)
}

// PassesOver returns why the scanner does not read a file of the view. It returns "" if the scanner reads
// the file from at least one directory that it scans, or if the file is in no such directory.
// [scanner.ViewFile] explains the arguments.
func (t *Twin) PassesOver(name string, sources []string, isCalled bool) (why string) {
	selective, ok := t.Tool.Scanner.(scanner.Selective)
	if !ok {
		return ""
	}
	for i, tree := range t.Trees {
		below, isInside := disk.Within(tree, name)
		if !isInside {
			continue
		}
		file := scanner.ViewFile{Name: below, Sources: sources, IsCalled: isCalled, IsInFirstTarget: i == 0}
		why = selective.PassesOver(t.Tool, file)
		if why == "" {
			return ""
		}
	}
	return why
}

// ChangedFiles returns the files of the twin that hold merged or converted text, and that the scanner is
// not told to skip.
func (t *Twin) ChangedFiles() (names []string) {
	skips := t.Tool.Values(scanner.SkipFiles, scanner.SkipDirs, scanner.SkipPaths)
	for name := range t.Plan.Files {
		if !t.Plan.IsChanged(name) || t.Plan.Dir(path.Dir(name)).IsWithheld {
			continue
		}
		if onDisk := t.Plan.Sources(name)[0]; !t.isSkipped(onDisk, skips) {
			names = append(names, name)
		}
	}
	return names
}

// isSkipped reports whether any of the patterns matches a file, or a directory between the file and the
// scanned directory that holds it.
func (t *Twin) isSkipped(name string, skips []scanner.Value) bool {
	for ; name != "." && !slices.Contains(t.Trees, name); name = path.Dir(name) {
		if t.matchesAny(skips, name) {
			return true
		}
	}
	return false
}
