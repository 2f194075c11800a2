package hclmerge

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// The engines gather the terraform blocks of a file before they merge it, so
// these settings apply by file and not by block.

// joinConstraints makes one required_version of several, which all apply.
func joinConstraints(m *merger, nodes []*tree.Node) []*tree.Node {
	if len(nodes) == 1 {
		return nodes
	}
	var constraints []string
	for _, n := range nodes {
		if ifNull.holds(m, n, nil) {
			continue
		}
		value, err := m.constant(n, cty.String)
		if err != nil {
			m.reportValue(err)
			return []*tree.Node{n}
		}
		constraints = append(constraints, value.AsString())
	}
	if first := nodes[0]; len(constraints) > 0 {
		first.Computed = source.Computed(expr.Quote(strings.Join(constraints, ", ")), first.Value)
	}
	return nodes[:1]
}

// chooseBackend keeps the cloud block, if a file has both kinds.
func chooseBackend(m *merger, nodes []*tree.Node) []*tree.Node {
	backends := slices.DeleteFunc(slices.Clone(nodes), func(n *tree.Node) bool { return n.Name == "cloud" })
	clouds := slices.DeleteFunc(nodes, func(n *tree.Node) bool { return n.Name != "cloud" })
	m.reportRepeats(backends)
	m.reportRepeats(clouds)
	if len(clouds) == 0 {
		return backends
	}
	for _, n := range backends {
		m.report(noEffect, n.Header, "The cloud block in this file ("+place(clouds[0].Header)+") wins over a backend. Remove one of them.")
	}
	return clouds
}

func onlyOne(m *merger, nodes []*tree.Node) []*tree.Node {
	m.reportRepeats(nodes)
	return nodes
}
