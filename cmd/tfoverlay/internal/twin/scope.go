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
// that this calls. Nothing is written yet.
func New(source plan.Source, inv *scanner.Invocation) (*Twin, error) {
	t := &Twin{Tool: inv, Source: source, symlink: os.Symlink}
	excludes := source.Skips
	source.Skips = func(name string, isDir bool) bool {
		return excludes != nil && excludes(name, isDir) || isDir && t.isSkippedDir(name)
	}
	source.Options.Dialect = cmp.Or(inv.Dialect, source.Options.Dialect)
	source.KeepsJSON = t.keepsJSON
	t.Plan = plan.NewMirror(source)
	t.Plan.DataDir = inv.DataDir
	t.Dir, _ = t.Plan.NameOf(inv.Dir) // It is on the disk whose root the source has.
	t.Inputs, t.caches, t.skips = t.Names(scanner.Input, scanner.VarFile), t.Names(scanner.Cache), inv.Values(scanner.SkipDirs, scanner.SkipPaths)
	for _, wanted := range t.scope() {
		if err := t.Plan.Add(wanted.name, wanted.deep); err != nil {
			return nil, err
		}
	}
	if inv.Secrets {
		t.Plan.AddReplacedText()
	}
	return t, nil
}

// A part of the scope is a file or a directory. Deep adds the directories below it.
type part struct {
	name string
	deep bool
}

// scope returns what the scanner is told to read, and fills in Trees and Scanned.
func (t *Twin) scope() (parts []part) {
	if t.Tool.ScansWholeTree {
		t.Trees, parts = []string{t.Dir}, []part{{t.Dir, true}}
	}
	for _, v := range t.Tool.Values(scanner.Scan, scanner.MaybePath) {
		name, info := t.Stat(v)
		switch isSure := v.Role == scanner.Scan; {
		case info == nil:
			continue
		case info.IsDir() && (isSure || disk.Find(t.Plan.Patch.FS(v.Path()), hclmerge.IsConfig) != ""):
			parts = append(parts, part{name, !t.Tool.Shallow})
		case info.Mode().IsRegular() && hclmerge.IsConfig(path.Base(name)):
			name = path.Dir(name)
			parts = append(parts, part{name, false})
		case isSure:
			parts = append(parts, part{name, false})
			continue
		default:
			continue
		}
		t.Trees, t.Scanned = appendNew(t.Trees, name), appendNew(t.Scanned, name)
	}
	for _, name := range t.Names(scanner.Download) {
		parts = append(parts, part{name, true})
	}
	if t.Tool.Roots != nil {
		t.Scanned = nil
	}
	for _, root := range t.Tool.Roots {
		name, _ := t.Plan.NameOf(t.Tool.Path(root))
		t.Scanned = appendNew(t.Scanned, name)
	}
	return parts
}

func appendNew(list []string, name string) []string {
	if slices.Contains(list, name) {
		return list
	}
	return append(list, name)
}

// Stat returns the name that a value leads to, or "" if it has none. Info is nil if nothing
// is there.
func (t *Twin) Stat(v scanner.Value) (name string, info fs.FileInfo) {
	name, ok := t.Plan.EntryOf(v.Path())
	if v.Text == "" || !ok {
		return "", nil
	}
	info, _ = t.Plan.Patch.Stat(v.Path())
	return name, info
}

// Names returns what the scanner's values of some roles lead to.
func (t *Twin) Names(roles ...scanner.Role) (names []string) {
	for _, v := range t.Tool.Values(roles...) {
		if name, _ := t.Stat(v); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// isSkippedDir reports whether the scanner does not enter a directory, so that a link will do.
// It still reads its own checks from a directory that it is told not to scan.
func (t *Twin) isSkippedDir(name string) bool {
	isSkipped := slices.ContainsFunc(t.skips, func(v scanner.Value) bool { return t.Matches(v, name) })
	return slices.Contains(t.caches, name) || isSkipped && !t.isInput(name)
}

// isInput reports whether a name is one of the inputs, or is below one.
func (t *Twin) isInput(name string) bool {
	return slices.ContainsFunc(t.Inputs, func(input string) bool { return plan.Under(input, name) })
}

// Matches reports whether a pattern names a file or directory.
func (t *Twin) Matches(v scanner.Value, name string) bool {
	matchesIn := func(scan string) bool { return v.Matches(t.Plan.OnDisk(scan), t.Plan.OnDisk(name)) }
	if v.Role == scanner.Filter { // A filter applies in each directory that is scanned.
		return matchesIn(path.Dir(name)) || slices.ContainsFunc(t.Scanned, matchesIn)
	}
	return slices.ContainsFunc(t.Scanned, matchesIn) || len(t.Scanned) == 0 && matchesIn(t.Dir)
}

// inScope reports whether the plan has a name, or would have it if it were made.
func (t *Twin) inScope(name string) bool {
	for ; !t.Plan.Lists(name) && t.Plan.File(name) == nil; name = path.Dir(name) {
		if _, err := t.Plan.Patch.Lstat(t.Plan.OnDisk(name)); name == "." || err == nil && !t.Plan.Hides(name) {
			return false
		}
	}
	return true
}

// keepsJSON reports whether a .tf.json file must stay JSON, since the scanner would not read the text
// that it is converted to.
func (t *Twin) keepsJSON(name string, converted []byte) bool {
	if t.Tool.KeepsJSON {
		return true
	}
	fussy, ok := t.Tool.Scanner.(scanner.Fussy)
	return ok && (t.PassesOver(name+".tf", []string{name}, false) != "" || fussy.Rejects(converted))
}

// PassesOver returns why the scanner does not read a file of the view, or "" if it reads the file from
// any directory that it scans. The arguments are those of a [scanner.ViewFile].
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
		why = selective.PassesOver(t.Tool, scanner.ViewFile{Name: below, Sources: sources, IsCalled: isCalled, IsInFirstTarget: i == 0})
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
		if t.Plan.IsChanged(name) && !t.Plan.Dir(path.Dir(name)).IsWithheld && !t.isSkipped(t.Plan.Sources(name)[0], skips) {
			names = append(names, name)
		}
	}
	return names
}

// isSkipped reports whether any of some patterns names a file, or a directory on the way there from
// what is scanned.
func (t *Twin) isSkipped(name string, skips []scanner.Value) bool {
	for ; name != "." && !slices.Contains(t.Trees, name); name = path.Dir(name) {
		if slices.ContainsFunc(skips, func(v scanner.Value) bool { return t.Matches(v, name) }) {
			return true
		}
	}
	return false
}
