package overlayfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
)

// eachDirectory calls visit for root and its subdirectories. It skips hidden directories, and follows no symlink.
func (o *overlay) eachDirectory(root string, visit func(name string, listed *listing)) {
	listed := o.list(root)
	visit(root, listed)
	for _, e := range listed.entries {
		if e.IsDir() && !strings.HasPrefix(e.Name(), ".") {
			o.eachDirectory(path.Join(root, e.Name()), visit)
		}
	}
}

func (o *overlay) explain(root string, mayRead func(dir string) bool) (changes []hclmerge.Change) {
	o.eachDirectory(root, func(name string, listed *listing) {
		if listed.err == nil {
			changes = append(changes, o.directory(name, listed).module.Explain()...)
		}
	})
	isOfACall := func(c hclmerge.Change) bool { return strings.HasPrefix(c.Address, "module.") }
	if slices.ContainsFunc(changes, isOfACall) { // Following the calls reads every file, so do it only if needed.
		o.newGraph(root, mayRead, func(string, *listing) {}).completeInputs(changes)
	}
	return changes
}

// diagnostics returns the diagnostics of the directories under root, of their module calls, and of the
// modules that those calls lead to.
func (o *overlay) diagnostics(root string, mayRead func(dir string) bool) hcl.Diagnostics {
	var ofTree hcl.Diagnostics
	isInTree := map[string]bool{}
	g := o.newGraph(root, mayRead, func(dir string, listed *listing) {
		isInTree[dir] = true
		ofTree = append(ofTree, o.diagnosticsOf(dir, listed)...)
	})
	isOwn := g.ownDirs(isInTree)
	ofCalls := g.checkCalls(isOwn)
	ofCallees := g.checkCallees(isInTree, isOwn)
	diags := slices.Concat(ofTree, ofCallees, g.faults, hclmerge.WithoutAccepted(ofCalls, o.textOnDisk))
	if len(diags) == len(ofTree) {
		return diags // The walk has found them in order.
	}
	slices.SortStableFunc(diags, byPlace)
	// Two root modules may share a module, and so give the same diagnostic for a call in it.
	return slices.CompactFunc(diags, func(a, b *hcl.Diagnostic) bool { return a.Error() == b.Error() })
}

// ownDirs returns the directories that the user can edit: those of the tree, and the local modules that
// they call. An installed module is not among them, nor is a module that it calls.
func (g *graph) ownDirs(isInTree map[string]bool) map[string]bool {
	isOwn := maps.Clone(isInTree)
	for _, c := range g.calls { // A call comes before the calls of the module that it leads to.
		if isOwn[c.From] && c.IsLocal {
			isOwn[c.To] = true
		}
	}
	return isOwn
}

// checkCalls returns the diagnostics about the module blocks themselves.
func (g *graph) checkCalls(isOwn map[string]bool) (diags hcl.Diagnostics) {
	hasInputsChecked := map[string]bool{}
	for _, c := range g.calls {
		if d := g.checkInstalled(c); d != nil {
			diags = append(diags, d)
		}
		if !isOwn[c.From] {
			continue
		}
		if d := g.checkReach(c); d != nil {
			diags = append(diags, d)
		}
		if c.To != "" && !hasInputsChecked[c.From] {
			hasInputsChecked[c.From] = true
			diags = append(diags, g.checkInputs(c.From)...)
		}
	}
	return diags
}

// checkCallees returns the diagnostics of the called modules that are outside the tree. For a module that
// is not the user's own, it returns only those that bear on a scan.
func (g *graph) checkCallees(isInTree, isOwn map[string]bool) (diags hcl.Diagnostics) {
	isChecked := maps.Clone(isInTree)
	for _, c := range g.calls {
		dirs := []string{c.To}
		if c.Installed.Key != "" { // Trivy reads the installed module, whatever the source says.
			dirs = append(dirs, g.Name(c.Installed.DirFrom(c.Root)))
		}
		for _, dir := range dirs {
			if dir == "" || isChecked[dir] {
				continue
			}
			isChecked[dir] = true
			for _, d := range g.diagnosticsOf(dir, g.list(dir)) {
				if isOwn[dir] || diagnostic.BearsOnScan(d) {
					diags = append(diags, d)
				}
			}
		}
	}
	return diags
}

// checkReach warns of a call to a directory that is outside the file system. It is an error if the
// file system refuses the directory, as an [os.Root] does if a symlink leads out of it.
func (g *graph) checkReach(c modules.Call) *hcl.Diagnostic {
	target, _ := modules.Local(c.From, c.Source)
	if modules.IsAbsolute(c.Source) {
		target = c.Source
	} else if !c.IsLocal {
		return nil
	}
	if c.To != "" && c.IsLocal {
		return nil
	}
	if g.mayRead(target) {
		_, err := fs.Stat(g.base, target)
		if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			return nil
		}
		return causedBy(err, diagnostic.At(hclmerge.CodeUnreadable, c.SourceRange, fmt.Sprintf(
			"The module at %.100q cannot be reached: %v. A scanner passes over it.", c.Source, unwrapPathError(err))))
	}
	return diagnostic.Warning(diagnostic.At(hclmerge.CodeOutsideView, c.SourceRange, fmt.Sprintf(
		"The source %.100q leads out of the view, so a scanner passes over that module, or reads it without its overrides. "+
			"Make it relative, and wrap a directory that holds both.", c.Source)))
}

// byPlace orders diagnostics as a walk meets them: the files of a directory before its subdirectories.
func byPlace(a, b *hcl.Diagnostic) int {
	dirOf := func(d *hcl.Diagnostic) []string {
		return strings.Split(strings.TrimSuffix(path.Dir(d.Subject.Filename), "."), "/")
	}
	return cmp.Or(
		slices.Compare(dirOf(a), dirOf(b)),
		cmp.Compare(a.Subject.Filename, b.Subject.Filename),
		cmp.Compare(a.Subject.Start.Byte, b.Subject.Start.Byte),
	)
}

// renameChanges changes every path in changes.
func renameChanges(changes []hclmerge.Change, rename func(string) string) []hclmerge.Change {
	for i, c := range changes {
		changes[i].Dir = rename(c.Dir)
		if c.BeatenBy != nil {
			c.BeatenBy.Filename = rename(c.BeatenBy.Filename)
		}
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
