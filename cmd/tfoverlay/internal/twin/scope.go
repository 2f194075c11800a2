package twin

import (
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// New plans the twin for a command that starts in the real directory cwd. The scope is what the
// command is told to read, and the modules that this calls. Nothing is written yet.
func New(source plan.Source, cwd string, inv *tool.Invocation, warn func(Warning)) (*Twin, error) {
	t := &Twin{tool: inv, warn: warn, symlink: os.Symlink}
	caches, skips := map[string]bool{}, source.Skips
	source.Skips = func(name string) bool { return caches[name] || skips != nil && skips(name) }
	switch inv.JSON {
	case tool.KeepJSON:
		source.KeepsJSON = func([]byte) bool { return true }
	case tool.KeepRejected:
		source.KeepsJSON = func(converted []byte) bool { return rejected(converted, inv.Rejects) != nil }
	}
	t.Plan = plan.NewMirror(source)
	t.Dir, _ = t.Plan.NameOf(cwd) // It is on the disk whose root the source has.
	t.Plan.DataDir, t.Plan.DeepModules = inv.DataDir, inv.Wide
	for _, name := range t.names(tool.Cache) {
		caches[name] = true
	}
	if err := t.addScope(); err != nil {
		return nil, err
	}
	if inv.Secrets {
		t.Plan.AddReplacedText()
	}
	t.focus = t.Plan.Focus(t.trees, t.isSkipped)
	return t, nil
}

func (t *Twin) addScope() (err error) {
	add := func(name string, deep bool) {
		if err == nil {
			err = t.Plan.Add(name, deep)
		}
	}
	if t.tool.Wide {
		t.trees = []string{t.Dir}
		add(t.Dir, true)
	}
	for _, v := range slices.Concat(t.tool.Values(tool.Scan, tool.MaybeScan, tool.MaybeFile), t.reached()) {
		name, info := t.stat(v.Text)
		tree := name
		switch isSure := v.Role == tool.Scan; {
		case info == nil:
			continue
		case info.IsDir() && (isSure || t.holdsConfig(name)):
			add(tree, !t.tool.Shallow || t.tool.Wide)
		case info.Mode().IsRegular() && hclmerge.IsConfig(path.Base(name)):
			tree = path.Dir(name)
			add(tree, t.tool.Wide)
		case info.Mode().IsRegular() && isSure:
			add(name, false)
			continue
		default:
			continue
		}
		t.trees, t.scanned = appendNew(t.trees, tree), appendNew(t.scanned, tree)
	}
	for _, name := range t.names(tool.Download) {
		add(name, true)
	}
	if t.tool.Roots != nil {
		t.scanned = nil
	}
	for _, p := range slices.Concat(t.tool.Roots, t.tool.Mentioned) {
		if name, ok := t.Plan.NameOf(p); ok && (t.tool.Roots != nil || t.Plan.Lists(name)) {
			t.scanned = appendNew(t.scanned, name)
		}
	}
	return err
}

// reached returns the paths outside the current directory that a script may scan. One that is
// above the git work tree is more likely a wrong guess, and may be huge.
func (t *Twin) reached() (values []tool.Value) {
	top := disk.WorkTree(t.Plan.OnDisk(t.Dir))
	if t.tool.ReachesTop {
		values = append(values, tool.Value{Text: top, Role: tool.MaybeScan})
	}
	for _, p := range t.tool.Reaches {
		resolved, _ := disk.RealPath(p)
		if below, isAbove := disk.Within(resolved, top); !isAbove || below == "." {
			values = append(values, tool.Value{Text: p, Role: tool.MaybeScan})
		}
	}
	return values
}

func appendNew(list []string, name string) []string {
	if slices.Contains(list, name) {
		return list
	}
	return append(list, name)
}

// stat returns the name that a path leads to, or "" if it has none. Info is nil if nothing
// is there.
func (t *Twin) stat(p string) (name string, info fs.FileInfo) {
	name, ok := t.Plan.EntryOf(p)
	if p == "" || !ok {
		return "", nil
	}
	info, _ = os.Stat(p)
	return name, info
}

// names returns what the command's values of some roles lead to.
func (t *Twin) names(roles ...tool.Role) (names []string) {
	for _, v := range t.tool.Values(roles...) {
		if name, _ := t.stat(v.Text); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// holdsConfig reports whether a tree has a configuration file.
func (t *Twin) holdsConfig(tree string) bool {
	return t.findFile(tree, hclmerge.IsConfig) != ""
}

// findFile returns a file on disk in a tree whose own name is wanted, or "".
func (t *Twin) findFile(tree string, wanted func(file string) bool) (found string) {
	_ = fs.WalkDir(t.Plan.Disk, tree, func(name string, e fs.DirEntry, err error) error { // It returns no error.
		switch {
		case err != nil || e.IsDir() && name != tree && (t.Plan.Skips(name) || e.Name() == ".git"):
			return fs.SkipDir
		case !e.IsDir() && wanted(e.Name()):
			found = name
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// isSkipped reports whether the command is told to pass over a file or directory.
func (t *Twin) isSkipped(name string) bool { return t.skips(t.tool, name) }

func (t *Twin) skips(inv *tool.Invocation, name string) bool {
	// A program that we do not know may mean something else by its flag.
	return !inv.Generic && slices.ContainsFunc(inv.Values(tool.Skip), func(v tool.Value) bool { return !v.IsPartial && t.matches(v, name) })
}

// matches reports whether a pattern names a file or directory.
func (t *Twin) matches(v tool.Value, name string) bool {
	matchesIn := func(scan string) bool {
		return v.Matches(t.Plan.OnDisk(t.Dir), t.Plan.OnDisk(scan), t.Plan.OnDisk(name))
	}
	return slices.ContainsFunc(t.scanned, matchesIn) || len(t.scanned) == 0 && matchesIn(t.Dir)
}

// inScope reports whether the plan has a name, or would have it if it were made.
func (t *Twin) inScope(name string) bool {
	for ; !t.Plan.Lists(name) && t.Plan.File(name) == nil; name = path.Dir(name) {
		if _, err := os.Lstat(t.Plan.OnDisk(name)); name == "." || err == nil && !t.isHidden(name) {
			return false
		}
	}
	return true
}

// isHidden reports whether a file is on disk, and not in the view.
func (t *Twin) isHidden(name string) bool {
	d := t.Plan.Dir(path.Dir(name))
	return d != nil && slices.Contains(d.Hidden, path.Base(name))
}

// IsNeeded reports whether the command would scan anything else on disk than in the twin.
func (t *Twin) IsNeeded() bool {
	return t.Plan.Merged() || t.tool.SkipsLinks && t.Plan.CopiesALink()
}

// CheckDisk is for when the command has run without a twin. It warns if the command has made
// an override file, which nothing merged.
func (t *Twin) CheckDisk() {
	trees := t.names(tool.Download)
	if t.tool.Generic {
		trees = t.trees
	}
	for _, tree := range trees {
		if name := t.findFile(tree, hclmerge.IsOverride); name != "" && t.Plan.File(name) == nil {
			t.warnOfNewOverride(name)
			return
		}
	}
}

func (t *Twin) warnOfNewOverride(name string) {
	t.warn(Warning{hclmerge.CodeOutsideView, name, 0, "the command made this override file, so nothing merged it; make or download it before tfoverlay runs"})
}
