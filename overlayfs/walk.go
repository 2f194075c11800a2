package overlayfs

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// eachDirectory calls visit for root and all below it, but for hidden directories
// and those behind links.
func (o *overlay) eachDirectory(root string, visit func(name string, listed *listing)) {
	listed := o.list(root)
	visit(root, listed)
	for _, e := range listed.entries {
		if e.IsDir() && !strings.HasPrefix(e.Name(), ".") {
			o.eachDirectory(path.Join(root, e.Name()), visit)
		}
	}
}

func (o *overlay) explain(root string) (changes []hclmerge.Change) {
	o.eachDirectory(root, func(name string, listed *listing) {
		if listed.err == nil {
			changes = append(changes, o.directory(name, listed).module.Explain()...)
		}
	})
	return changes
}

// A walk gathers the diagnostics of a tree.
type walk struct {
	*overlay
	mayRead   func(dir string) bool // reports whether a directory is in the file system
	diags     hcl.Diagnostics
	installed []string // the directories that a modules.json lists
}

func (o *overlay) diagnostics(root string, mayRead func(dir string) bool) hcl.Diagnostics {
	w := walk{overlay: o, mayRead: mayRead}
	seen := map[string]bool{}
	var rootModules []string
	o.eachDirectory(root, func(name string, listed *listing) {
		seen[name], w.diags = true, append(w.diags, o.diagnosticsOf(name, listed)...)
		if slices.ContainsFunc(listed.entries, func(e fs.DirEntry) bool { return e.Name() == dataDir }) {
			rootModules = append(rootModules, name)
		}
	})
	inTree := len(w.diags)
	for _, name := range rootModules {
		w.checkInstalled(name)
	}
	w.diags = append(w.diags[:inTree], hclmerge.WithoutAccepted(w.diags[inTree:], o.textOnDisk)...)
	for _, name := range w.installed {
		if seen[name] {
			continue
		}
		seen[name] = true
		if listed := o.list(name); !errors.Is(listed.err, fs.ErrNotExist) {
			w.diags = append(w.diags, slices.DeleteFunc(o.diagnosticsOf(name, listed), func(d *hcl.Diagnostic) bool {
				return !hclmerge.CodeOf(d).LeavesUnmerged()
			})...)
		}
	}
	if len(w.diags) == inTree {
		return w.diags
	}
	slices.SortStableFunc(w.diags, byPlace)
	// Two root modules may share one that is out of date in both.
	return slices.CompactFunc(w.diags, func(a, b *hcl.Diagnostic) bool { return a.Error() == b.Error() })
}

func byPlace(a, b *hcl.Diagnostic) int {
	dirOf := func(d *hcl.Diagnostic) []string {
		return strings.Split(strings.TrimSuffix(path.Dir(d.Subject.Filename), "."), "/")
	}
	return cmp.Or(slices.Compare(dirOf(a), dirOf(b)), cmp.Compare(a.Subject.Filename, b.Subject.Filename), cmp.Compare(a.Subject.Start.Byte, b.Subject.Start.Byte))
}

// renameChanges changes every path in changes.
func renameChanges(changes []hclmerge.Change, rename func(string) string) []hclmerge.Change {
	for i, c := range changes {
		changes[i].Dir = rename(c.Dir)
		for _, ranges := range [][]hcl.Range{c.Used, c.Unused, c.Ignored} {
			for j := range ranges {
				ranges[j].Filename = rename(ranges[j].Filename)
			}
		}
	}
	return changes
}

// renameDiagnostics changes the file that each diagnostic is about.
func renameDiagnostics(diags hcl.Diagnostics, rename func(string) string) hcl.Diagnostics {
	for _, d := range diags {
		d.Subject.Filename = rename(d.Subject.Filename)
	}
	return diags
}
