// Package cause finds the changes that can affect a place in a module, by
// following references. It evaluates nothing. docs/causes.md has the rules.
//
// The package reads the files on disk, and not the text of a view. An item is in
// the view unless some change lists the item as unused. So the package needs no
// rule of the merge, and gives the same answer whether or not the view converts
// JSON to native syntax.
//
// Everything is read when it is first needed, and then cached. Nothing here is safe
// for concurrent use.
package cause

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Directory is what is known of one module.
type Directory struct {
	Config  reader.Config
	Files   []*source.File // the primaries, and then the override files that are merged
	Changes []Change
	IsWhole bool // the directory has primaries, and all of them could be read
}

// A Change is what became of one item that an override sets. The fields are as in hclmerge.Change.
type Change struct{ Used, Unused, Ignored []hcl.Range }

// A Link says that the module block Name, in the directory From, calls the module in the directory To.
type Link struct{ From, Name, To string }

// A Cause names a change by its index in the [Directory] of Dir.
type Cause struct {
	Dir   string
	Index int
}

// A Graph holds a set of modules that call each other, and caches all that is found out about them.
type Graph struct {
	root     string
	load     func(dir string) Directory
	callers  map[string][]Link   // the links that lead to each directory
	callees  map[callee][]string // the directories that each module block calls
	called   map[string][]string // for each directory, the directories that its module blocks call
	modules  map[string]*module  // the modules read so far, by directory
	causes   []Cause             // a set holds indexes into this list
	reaching reach
}

// A callee identifies a module block by its directory and its name.
type callee struct{ dir, name string }

// NewGraph returns the graph of the modules that links join. The module in root may
// be deployed by itself, even if another module calls it. The function load is called
// at most once for each directory.
func NewGraph(root string, links []Link, load func(dir string) Directory) *Graph {
	g := &Graph{
		root:    root,
		load:    load,
		callers: map[string][]Link{},
		callees: map[callee][]string{},
		called:  map[string][]string{},
		modules: map[string]*module{},
	}
	for _, l := range links {
		g.callers[l.To] = append(g.callers[l.To], l)
		from := callee{l.From, l.Name}
		g.callees[from] = append(g.callees[from], l.To)
		g.called[l.From] = append(g.called[l.From], l.To)
	}
	return g
}

// module returns the module in a directory. The first call for a directory reads it.
func (g *Graph) module(dir string) *module {
	if g.modules[dir] == nil {
		d := g.load(dir)
		g.modules[dir] = newModule(g, dir, d, len(g.causes))
		for i := range d.Changes {
			g.causes = append(g.causes, Cause{Dir: dir, Index: i})
		}
	}
	return g.modules[dir]
}

// Causes returns the causes of a range on disk, in order of directory and index.
func (g *Graph) Causes(at hcl.Range) (causes []Cause) {
	var sets []set
	m := g.module(path.Dir(at.Filename))
	for _, it := range m.pick(at) {
		sets = append(sets, g.reaching.from(finding{it.first()}))
	}
	for number := range union(sets).all() {
		// The output of a shared module leads back to all its callers, which may be other stacks.
		if c := g.causes[number]; c.Dir == m.dir || m.isDeployedWith(c.Dir) {
			causes = append(causes, c)
		}
	}
	slices.SortFunc(causes, func(a, b Cause) int {
		return cmp.Or(cmp.Compare(a.Dir, b.Dir), cmp.Compare(a.Index, b.Index))
	})
	return causes
}

// isDeployedWith reports whether some root module leads both to m and to the module in dir.
func (m *module) isDeployedWith(dir string) bool {
	if m.deployedWith == nil {
		above := closure([]string{m.dir}, m.graph.dirsCalling)
		m.deployedWith = closure(slices.Collect(maps.Keys(above)), m.graph.dirsCalledBy)
	}
	return m.deployedWith[dir]
}

// dirsCalling returns the directories that have a call of the module in dir.
func (g *Graph) dirsCalling(dir string) (dirs []string) {
	for _, link := range g.callers[dir] {
		dirs = append(dirs, link.From)
	}
	return dirs
}

// dirsCalledBy returns the directories that the module in dir calls.
func (g *Graph) dirsCalledBy(dir string) []string { return g.called[dir] }

// closure returns the directories in queue, and every directory that repeated calls of next reach from them.
func closure(queue []string, next func(dir string) []string) map[string]bool {
	found := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if dir := queue[0]; !found[dir] {
			found[dir] = true
			queue = append(queue, next(dir)...)
		}
	}
	return found
}
