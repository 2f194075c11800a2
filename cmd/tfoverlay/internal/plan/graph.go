package plan

import (
	"maps"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
)

// This file says which modules of a plan need which.

// LocalCallees returns the directories that a module calls by a relative source. For a call through a
// symlink it returns the name of the symlink too, since the plan may hold a copy under that name.
func (p *Plan) LocalCallees(dir string) (callees []string) {
	if !p.Lists(dir) {
		return nil
	}
	for _, call := range p.dirs[dir].Calls {
		if name, isLocal := modules.Local(dir, call.Source); isLocal {
			resolved, _ := p.NameOf(p.OnDisk(name))
			callees = append(callees, name, resolved)
		}
	}
	return callees
}

// IsUnresolved reports whether a call may lead to any module, because its source is computed or absolute.
func IsUnresolved(call hclmerge.Call) bool {
	return call.Source == "" || modules.IsAbsolute(call.Source)
}

// A Graph maps each directory to the directories that it has an edge to.
type Graph map[string][]string

// AddCallees adds the modules that a directory of a plan calls or has installed.
func (g Graph) AddCallees(p *Plan, d *Dir) {
	g[d.Name] = slices.Concat(g[d.Name], p.LocalCallees(d.Name), d.Installed)
}

// Reversed returns the graph with each edge turned round.
func (g Graph) Reversed() Graph {
	reversed := Graph{}
	for from, targets := range g {
		for _, to := range targets {
			reversed[to] = append(reversed[to], from)
		}
	}
	return reversed
}

// Reachable returns the given directories, and every directory that can be reached from them.
func (g Graph) Reachable(dirs []string) map[string]bool {
	reached := map[string]bool{}
	for queue := slices.Clone(dirs); len(queue) > 0; queue = queue[1:] {
		if dir := queue[0]; !reached[dir] {
			reached[dir] = true
			queue = append(queue, g[dir]...)
		}
	}
	return reached
}

// WithholdAllBut withholds each module that is not deployed together with any of dirs. It keeps dirs,
// their callers, and everything that these call. A module that is already withheld stays withheld. If
// any call is unresolved, no more modules are withheld.
func (p *Plan) WithholdAllBut(dirs []string) {
	if slices.ContainsFunc(p.Calls(), IsUnresolved) {
		return
	}
	callees := Graph{}
	for _, d := range p.order {
		if !d.IsWithheld {
			callees.AddCallees(p, d)
		}
	}
	withCallers := callees.Reversed().Reachable(dirs)
	isKept := callees.Reachable(slices.Collect(maps.Keys(withCallers)))
	for _, d := range p.order {
		if !isKept[d.Name] {
			d.IsWithheld = true
		}
	}
}
