package overlayfs

import (
	"cmp"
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

func (o *overlay) diagnostics(root string, mayRead func(dir string) bool) (diags hcl.Diagnostics) {
	tree, seen := o.moduleTree(mayRead), map[string]bool{}
	calls := tree.follow(root, func(name string, listed *listing) {
		seen[name], diags = true, append(diags, o.diagnosticsOf(name, listed)...)
	})
	inTree := len(diags)
	var ofCalls hcl.Diagnostics
	for _, c := range calls {
		if d := checkInstalled(c); d != nil {
			ofCalls = append(ofCalls, d)
		}
		if c.Installed.Key == "" {
			continue
		}
		if name := tree.Name(c.Installed.DirFrom(c.Root)); name != "" && !seen[name] {
			seen[name] = true
			diags = append(diags, slices.DeleteFunc(o.diagnosticsOf(name, o.list(name)), func(d *hcl.Diagnostic) bool {
				return !hclmerge.CodeOf(d).LeavesUnmerged()
			})...)
		}
	}
	diags = slices.Concat(diags, tree.faults, hclmerge.WithoutAccepted(ofCalls, o.textOnDisk))
	if len(diags) == inTree {
		return diags
	}
	slices.SortStableFunc(diags, byPlace)
	// Two root modules may share one that is out of date in both.
	return slices.CompactFunc(diags, func(a, b *hcl.Diagnostic) bool { return a.Error() == b.Error() })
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
