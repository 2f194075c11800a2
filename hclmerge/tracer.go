package hclmerge

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/cause"
)

// A Link says that the module block Name, in the directory From, calls the module
// in the directory To.
type Link struct{ From, Name, To string }

// A Tracer finds the causes of places in a tree of modules. It keeps what it has
// read and followed, so one should serve all the findings of a scan. It is safe for
// concurrent use. Package overlayfs makes one for a tree on disk.
type Tracer struct {
	mu      sync.Mutex
	graph   *cause.Graph
	changes map[string][]Change // by directory
}

// NewTracer returns a tracer for the modules that links join. The one in the
// directory root may be deployed by itself, even if another calls it.
//
// Module returns the module of a directory, or nil if there is none. It is called
// when a directory is first needed. Each directory must have one clean name: the
// same in root, in links, in the ranges to trace, and as given to [NewModule].
func NewTracer(root string, links []Link, module func(dir string) *Module) *Tracer {
	t := &Tracer{changes: map[string][]Change{}}
	inner := make([]cause.Link, len(links))
	for i, l := range links {
		inner[i] = cause.Link(l)
	}
	t.graph = cause.NewGraph(root, inner, func(dir string) cause.Directory { return t.load(dir, module(dir)) })
	return t
}

func (t *Tracer) load(dir string, m *Module) cause.Directory {
	if m == nil {
		return cause.Directory{}
	}
	d := cause.Directory{Config: m.config, Files: slices.Collect(m.dir.readable(m.primaries))}
	if m.cache != nil {
		d.Files = append(d.Files, m.cache.overrides...)
	}
	t.changes[dir] = m.Explain()
	for _, c := range t.changes[dir] {
		d.Changes = append(d.Changes, cause.Change{Used: c.Used, Unused: c.Unused, Ignored: c.Ignored})
	}
	return d
}

// Causes returns the changes that can affect what stands at a range on disk, in
// order of directory and address. docs/causes.md has the rules.
//
// A position is a line with a column, a line alone, or a byte offset alone. A range
// with no positions is the whole file. A place that does not exist has no causes.
func (t *Tracer) Causes(at hcl.Range) (changes []Change) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, found := range t.graph.Causes(at) {
		c := t.changes[found.Dir][found.Index]
		c.Used, c.Unused, c.Ignored, c.Lost = slices.Clone(c.Used), slices.Clone(c.Unused), slices.Clone(c.Ignored), slices.Clone(c.Lost)
		changes = append(changes, c)
	}
	return changes
}
