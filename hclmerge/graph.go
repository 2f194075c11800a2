package hclmerge

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/cause"
)

// A Graph follows references through a set of modules that call each other. Most programs need only
// the Causes method of package overlayfs, which finds the calls and builds the graph.
//
// A Graph keeps what it has read and followed, and is not safe for concurrent use. Every range that it
// takes is on disk.
type Graph struct{ graph *cause.Graph }

// A Link says that the module block Name, in the directory From, calls the module in the directory To.
type Link struct{ From, Name, To string }

// A Cause names a [Change] by its index in what [Module.Explain] returns for the module in Dir.
type Cause struct {
	Dir   string
	Index int
}

// NewGraph returns the graph of the modules that some links join. The module in root may be deployed by
// itself, even if another module calls it. The function module is called once for each directory, when
// the directory is first needed.
func NewGraph(root string, links []Link, module func(dir string) *Module) *Graph {
	converted := make([]cause.Link, len(links))
	for i, link := range links {
		converted[i] = cause.Link(link)
	}
	load := func(dir string) cause.Directory { return module(dir).traced() }
	return &Graph{cause.NewGraph(root, converted, load)}
}

// Causes returns the changes that can affect a range, in order of directory and index.
func (g *Graph) Causes(at hcl.Range) (causes []Cause) {
	for _, found := range g.graph.Causes(at) {
		causes = append(causes, Cause(found))
	}
	return causes
}

// Constant returns the value of the argument at a range. It reports false unless the value is a text made
// only of literals, local values and the defaults of a root module.
func (g *Graph) Constant(at hcl.Range) (text string, ok bool) { return g.graph.Constant(at) }

// Variables returns the names of the variables that a module declares. It reports false if some file of
// the module cannot be read.
func (g *Graph) Variables(dir string) (names []string, ok bool) { return g.graph.Variables(dir) }

// IsSensitive reports whether any file of a module marks a variable as sensitive or ephemeral.
func (g *Graph) IsSensitive(dir, variable string) bool { return g.graph.IsSensitive(dir, variable) }

// traced returns the files and changes of a module, for a graph to follow references through.
func (m *Module) traced() cause.Directory {
	d := cause.Directory{Config: m.config, Files: slices.Collect(m.dir.readable(m.primaries))}
	d.IsWhole = len(d.Files) == len(m.primaries) && len(d.Files) > 0
	if m.cache != nil {
		d.Files = append(d.Files, m.cache.overrides...)
	}
	for _, c := range m.Explain() {
		d.Changes = append(d.Changes, cause.Change{Used: c.Used, Unused: c.Unused, Ignored: c.Ignored})
	}
	return d
}
