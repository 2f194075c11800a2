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
	for i := 0; f.View != nil && i < len(calls); i++ {
		calls[i].SourceRange, _ = f.View.Origin(calls[i].SourceRange) // The view has just served that text.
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

// followCalls returns the local modules that d calls. It notes a gap for a source that
// leads out of any copy.
func (p *Plan) followCalls(d *Dir) (called []string) {
	for _, c := range d.Calls {
		name, isLocal := modules.Local(d.Name, c.Source)
		if modules.IsAbsolute(c.Source) {
			p.checkAbsolute(c)
		}
		if !isLocal {
			continue
		}
		if _, inside := p.NameOf(p.OnDisk(name)); !inside {
			p.gap(diagnostic.At(hclmerge.CodeOutsideView, c.SourceRange, fmt.Sprintf(
				"The source %q leads out of the export, so a scanner will not see that module. Export a directory that holds both.", c.Source)))
			continue
		}
		called, p.called[name] = append(called, name), true
		for dir := name; dir != "."; dir = path.Dir(dir) {
			p.calledThrough[dir] = true
		}
		for dir := d.Name; !Under(dir, name); dir = path.Dir(dir) {
			p.climbedOut[dir] = true
		}
	}
	return called
}

func (p *Plan) checkAbsolute(c hclmerge.Call) {
	if !p.isProbe && ModuleOnDisk(p.Patch, c.Source).Override() != "" {
		p.gap(diagnostic.At(hclmerge.CodeOutsideView, c.SourceRange, fmt.Sprintf(
			"The source %q is absolute, so a scanner passes over that module or reads it without its overrides. Make the source relative.", c.Source)))
	}
}

// ModuleOnDisk returns the plan for the module at an absolute path, and those that it calls. It is
// only for looking at. The patch may be nil.
func ModuleOnDisk(patch *disk.Patch, dir string) *Plan {
	root := disk.Root(dir)
	m := NewMirror(Source{Root: root, Patch: patch, Disk: patch.FS(root)})
	m.isProbe = true
	if name, ok := m.NameOf(dir); ok {
		_ = m.Add(name, false) // What cannot be read has no overrides that we could tell of.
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

// A tree is a plan, as package modules follows calls through it.
type tree struct{ *Plan }

func (t tree) Calls(dir string) []hclmerge.Call {
	if d := t.Dir(dir); d != nil {
		return d.Calls
	}
	return nil
}

func (t tree) Installed(root string) []modules.Installed {
	installed, _ := modules.ReadManifest(t.Disk, path.Join(root, names.DataDir, modules.Manifest)) // The view reports any error.
	return installed
}

func (t tree) Name(dir string) string {
	if name, _ := t.NameOf(disk.From(t.Root, dir)); t.Lists(name) {
		return name
	}
	return ""
}
