package twin

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// New plans the twin for a scanner. The scope is what the scanner is told to read, and the modules
// that this calls. Nothing is written yet.
func New(source plan.Source, inv *tool.Invocation) (*Twin, error) {
	t := &Twin{Tool: inv, symlink: os.Symlink}
	excludes := source.Skips
	source.Skips = func(name string, isDir bool) bool {
		return excludes != nil && excludes(name, isDir) || isDir && t.isSkippedDir(name)
	}
	source.Options.Dialect = cmp.Or(inv.Dialect, source.Options.Dialect)
	switch inv.JSON {
	case tool.KeepJSON:
		source.KeepsJSON = func(string, []byte) bool { return true }
	case tool.KeepRejected:
		source.KeepsJSON = func(name string, converted []byte) bool {
			return hasArgument(converted, inv.Rejects) || t.PassesOver(name+".tf", []string{name}, false) != ""
		}
	}
	t.Plan = plan.NewMirror(source)
	t.Plan.DataDir = inv.DataDir
	t.Dir, _ = t.Plan.NameOf(inv.Dir) // It is on the disk whose root the source has.
	t.Inputs, t.caches, t.skips = t.Names(tool.Input, tool.VarFile), t.Names(tool.Cache), inv.Values(tool.SkipDirs, tool.SkipPaths)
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
	for _, v := range t.Tool.Values(tool.Scan, tool.MaybePath) {
		name, info := t.Stat(v)
		switch isSure := v.Role == tool.Scan; {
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
	for _, name := range t.Names(tool.Download) {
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
func (t *Twin) Stat(v tool.Value) (name string, info fs.FileInfo) {
	name, ok := t.Plan.EntryOf(v.Path())
	if v.Text == "" || !ok {
		return "", nil
	}
	info, _ = t.Plan.Patch.Stat(v.Path())
	return name, info
}

// Names returns what the scanner's values of some roles lead to.
func (t *Twin) Names(roles ...tool.Role) (names []string) {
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
	isSkipped := slices.ContainsFunc(t.skips, func(v tool.Value) bool { return t.Matches(v, name) })
	return slices.Contains(t.caches, name) || isSkipped && !t.isInput(name)
}

// isInput reports whether a name is one of the inputs, or is below one.
func (t *Twin) isInput(name string) bool {
	return slices.ContainsFunc(t.Inputs, func(input string) bool { return plan.Under(input, name) })
}

// Matches reports whether a pattern names a file or directory.
func (t *Twin) Matches(v tool.Value, name string) bool {
	matchesIn := func(scan string) bool { return v.Matches(t.Plan.OnDisk(scan), t.Plan.OnDisk(name)) }
	if v.Role == tool.Filter { // With --recursive, tflint filters in each directory.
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

// hasArgument reports whether converted text has an argument of any of some names. That text has a
// line for each, and a key of an object is quoted.
func hasArgument(converted []byte, names []string) bool {
	return regexp.MustCompile(`(?m)^[ \t]*(` + strings.Join(names, "|") + `)[ \t]*=`).Match(converted)
}

// PassesOver is [tool.Invocation.PassesOver] for a name. The scanner reads it if it does so from any
// directory that it scans.
func (t *Twin) PassesOver(name string, sources []string, isCalled bool) (why string) {
	for _, tree := range t.Trees {
		if below, ok := disk.Within(tree, name); ok {
			if why = t.Tool.PassesOver(below, sources, isCalled); why == "" {
				break
			}
		}
	}
	return why
}
