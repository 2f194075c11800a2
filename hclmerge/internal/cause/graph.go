// Package cause finds the changes that can affect a place in a module, by
// following references. It evaluates nothing. docs/causes.md has the rules.
//
// It reads the files on disk, and not the text of a view. An item is in the view
// unless some change lists it as unused, so the package knows no rule of the
// merge, and gives one answer for both views.
//
// Everything is read when it is first needed, and then kept. Nothing here is safe
// for concurrent use.
package cause

import (
	"cmp"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
)

// A Directory is what is known of one module.
type Directory struct {
	Config  reader.Config
	Files   []*source.File // the primaries, and then the override files that are merged
	Changes []Change
}

// A Change is what became of one item that an override sets.
type Change struct{ Used, Unused, Ignored []hcl.Range }

// A Link says that the module block Name, in the directory From, calls the one in To.
type Link struct{ From, Name, To string }

// A Cause is one of the Changes of a directory.
type Cause struct {
	Dir   string
	Index int
}

// A Graph is the modules of a tree, with all that has been found out about them.
type Graph struct {
	root     string
	load     func(dir string) Directory
	callers  map[string][]Link   // by To
	callees  map[callee][]string // the directories that a module block calls
	modules  map[string]*module
	causes   []Cause // by the numbers that a set holds
	reaching reach
}

type callee struct{ dir, name string }

// NewGraph returns the graph of the modules that links join. The one in root may
// be deployed by itself, even if another calls it. Load is called at most once
// for each directory.
func NewGraph(root string, links []Link, load func(dir string) Directory) *Graph {
	g := &Graph{root: root, load: load, callers: map[string][]Link{}, callees: map[callee][]string{}, modules: map[string]*module{}}
	for _, l := range links {
		g.callers[l.To] = append(g.callers[l.To], l)
		from := callee{l.From, l.Name}
		g.callees[from] = append(g.callees[from], l.To)
	}
	return g
}

// module returns that of a directory, and reads it the first time.
func (g *Graph) module(dir string) *module {
	if g.modules[dir] == nil {
		d := g.load(dir)
		g.modules[dir] = newModule(g, dir, d, len(g.causes))
		for i := range d.Changes {
			g.causes = append(g.causes, Cause{dir, i})
		}
	}
	return g.modules[dir]
}

// Causes returns those of a range on disk, in order of directory and index.
func (g *Graph) Causes(at hcl.Range) (causes []Cause) {
	var sets []set
	for _, it := range g.module(path.Dir(at.Filename)).pick(at) {
		sets = append(sets, g.reaching.from(finding{it.first()}))
	}
	for number := range union(sets).all() {
		causes = append(causes, g.causes[number])
	}
	slices.SortFunc(causes, func(a, b Cause) int { return cmp.Or(cmp.Compare(a.Dir, b.Dir), cmp.Compare(a.Index, b.Index)) })
	return causes
}
