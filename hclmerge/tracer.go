package hclmerge

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/cause"
	"github.com/tfoverlay/tfoverlay/internal/trace"
)

func init() {
	trace.NewGraph = func(root string, links []trace.Link, module func(dir string) trace.Module) trace.Graph {
		return cause.NewGraph(root, links, func(dir string) cause.Directory { return module(dir).(*Module).traced() })
	}
}

// traced returns what references are followed through.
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
