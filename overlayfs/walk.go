package overlayfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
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

func (o *overlay) explain(root string, mayRead func(dir string) bool) (changes []hclmerge.Change) {
	o.eachDirectory(root, func(name string, listed *listing) {
		if listed.err == nil {
			changes = append(changes, o.directory(name, listed).module.Explain()...)
		}
	})
	if slices.ContainsFunc(changes, func(c hclmerge.Change) bool { return strings.HasPrefix(c.Address, "module.") }) {
		o.newGraph(root, mayRead, func(string, *listing) {}).completeInputs(changes)
	}
	return changes
}

func (o *overlay) diagnostics(root string, mayRead func(dir string) bool) (diags hcl.Diagnostics) {
	// isOwn has the user's own directories. Of the others, only what bears on a scan matters.
	isOwn, seen := map[string]bool{}, map[string]bool{"": true}
	g := o.newGraph(root, mayRead, func(dir string, listed *listing) {
		isOwn[dir], seen[dir], diags = true, true, append(diags, o.diagnosticsOf(dir, listed)...)
	})
	inTree := len(diags)
	var ofCalls hcl.Diagnostics
	for _, c := range g.calls {
		isOwn[c.To] = isOwn[c.To] || isOwn[c.From] && c.IsLocal
		ofCalls = append(ofCalls, g.checkInstalled(c))
		if isOwn[c.From] {
			ofCalls = append(ofCalls, g.checkReach(c))
		}
		if _, isChecked := g.changes[c.From]; isOwn[c.From] && c.To != "" && !isChecked {
			ofCalls = append(ofCalls, g.checkInputs(c.From)...)
		}
	}
	for _, c := range g.calls {
		dirs := []string{c.To}
		if c.Installed.Key != "" { // Trivy reads that one, whatever the source says.
			dirs = append(dirs, g.Name(c.Installed.DirFrom(c.Root)))
		}
		for _, dir := range dirs {
			if !seen[dir] {
				isNoMatter := func(d *hcl.Diagnostic) bool { return !isOwn[dir] && !diagnostic.BearsOnScan(d) }
				seen[dir], diags = true, append(diags, slices.DeleteFunc(o.diagnosticsOf(dir, o.list(dir)), isNoMatter)...)
			}
		}
	}
	ofCalls = slices.DeleteFunc(ofCalls, func(d *hcl.Diagnostic) bool { return d == nil })
	diags = slices.Concat(diags, g.faults, hclmerge.WithoutAccepted(ofCalls, o.textOnDisk))
	if len(diags) == inTree {
		return diags
	}
	slices.SortStableFunc(diags, byPlace)
	// Two root modules may share one that is out of date in both.
	return slices.CompactFunc(diags, func(a, b *hcl.Diagnostic) bool { return a.Error() == b.Error() })
}

// checkReach warns of a call to a directory that is outside the file system. It is an error if the
// file system refuses the directory, as an [os.Root] does one behind a symlink that leads out of it.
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
			"The module at %.100q cannot be reached: %v. A scanner passes over it.", c.Source, cause(err))))
	}
	return diagnostic.Warning(diagnostic.At(hclmerge.CodeOutsideView, c.SourceRange, fmt.Sprintf(
		"The source %.100q leads out of the view, so a scanner passes over that module, or reads it without its overrides. "+
			"Make it relative, and wrap a directory that holds both.", c.Source)))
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
