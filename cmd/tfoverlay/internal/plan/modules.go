package plan

import (
	"fmt"
	"path"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// callsIn returns the module blocks of a file, with the ranges of their sources on disk.
func callsIn(d *Dir, f *File) []hclmerge.Call {
	calls := hclmerge.Calls(path.Join(d.Name, f.Name), f.Text)
	if f.View == nil {
		return calls
	}
	for i := range calls {
		// Origin cannot fail for text that the view has just served.
		calls[i].SourceRange, _ = f.View.Origin(calls[i].SourceRange)
	}
	return calls
}

// Calls returns the module blocks in all the directories of the plan.
func (p *Plan) Calls() (calls []hclmerge.Call) {
	for _, d := range p.order {
		calls = append(calls, d.Calls...)
	}
	return calls
}

// followCalls records and returns the local modules that d calls. It also records a gap for each source
// that would lead a scanner out of the copy.
func (p *Plan) followCalls(d *Dir) (called []string) {
	for _, c := range d.Calls {
		if modules.IsAbsolute(c.Source) {
			p.reportAbsoluteSource(c)
		}
		name, isLocal := modules.Local(d.Name, c.Source)
		if !isLocal {
			continue
		}
		if _, inside := p.NameOf(p.OnDisk(name)); !inside {
			detail := fmt.Sprintf("The source %q leads out of the export, so a scanner will not see that module. "+
				"Export a directory that holds both.", c.Source)
			p.addGap(diagnostic.At(hclmerge.CodeOutsideView, c.SourceRange, detail))
			continue
		}
		p.recordCall(d.Name, name)
		called = append(called, name)
	}
	return called
}

// recordCall records that one directory calls another by a local source.
func (p *Plan) recordCall(caller, callee string) {
	p.called[callee] = true
	for dir := callee; dir != "."; dir = path.Dir(dir) {
		p.calledThrough[dir] = true
	}
	for dir := caller; !Under(dir, callee); dir = path.Dir(dir) {
		p.climbedOut[dir] = true
	}
}

// reportAbsoluteSource records a gap for a call with an absolute source, if the call leads to an override.
func (p *Plan) reportAbsoluteSource(c hclmerge.Call) {
	if p.isProbe || ModuleOnDisk(p.Patch, c.Source).Override() == "" {
		return
	}
	detail := fmt.Sprintf("The source %q is absolute, so a scanner passes over that module or reads it without its overrides. "+
		"Make the source relative.", c.Source)
	p.addGap(diagnostic.At(hclmerge.CodeOutsideView, c.SourceRange, detail))
}

// ModuleOnDisk returns the plan for the module at an absolute path, with the modules that it calls. The
// plan is only for inspection, and not for copying. The patch may be nil.
func ModuleOnDisk(patch *disk.Patch, dir string) *Plan {
	root := disk.Root(dir)
	m := NewMirror(Source{Root: root, Patch: patch, Disk: patch.FS(root)})
	m.isProbe = true
	if name, ok := m.NameOf(dir); ok {
		_ = m.Add(name, false) // An unreadable module counts as having no overrides.
	}
	return m.Plan
}

// Override returns the name of an override file in the plan, or "" if it has none.
func (p *Plan) Override() string {
	for _, d := range p.order {
		if d.Override != "" {
			return path.Join(d.Name, d.Override)
		}
	}
	return ""
}

// IsCalled reports whether a local source leads to a directory.
func (p *Plan) IsCalled(dir string) bool { return p.called[dir] }

// Follow returns the calls in a root module, and in all the modules of the plan that they lead to.
func (p *Plan) Follow(root string) []modules.Call { return modules.Follow(tree{p}, []string{root}) }

// A tree adapts a plan to the interface that [modules.Follow] needs.
type tree struct{ *Plan }

func (t tree) Calls(dir string) []hclmerge.Call {
	if d := t.Dir(dir); d != nil {
		return d.Calls
	}
	return nil
}

func (t tree) Installed(root string) []modules.Installed {
	manifest := path.Join(root, names.DataDir, modules.Manifest)
	installed, _ := modules.ReadManifest(t.Disk, manifest) // The view reports any error.
	return installed
}

func (t tree) Name(dir string) string {
	if name, _ := t.NameOf(disk.From(t.Root, dir)); t.Lists(name) {
		return name
	}
	return ""
}
