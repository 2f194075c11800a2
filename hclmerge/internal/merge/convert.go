package merge

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
)

// needsConverting reports whether a block is in the other syntax than the view,
// and has not been converted yet.
func (m *merger) needsConverting(block *tree.Node) bool {
	return block.File().Syntax != m.syntax && (block.Body == nil || !block.Body.Shell)
}

// convert reads all of a block that is in the other syntax than the view, since
// none of its text can be copied as it is. Overrides may have been folded in.
func (m *merger) convert(block *tree.Node, sc scope) {
	if !m.needsConverting(block) {
		return
	}
	var items []*tree.Node
	if block.Body != nil {
		items = block.Body.Nodes()
	} else {
		items = m.read.items(block, sc)
	}
	list := groupList{groups: make([]group, 0, len(items))}
	for _, n := range items {
		// In an element, JSON must spell a null for each member that is not set.
		// A block need not, and Checkov takes some of those nulls for values.
		if !sc.element || !n.JSON() || !skim.IsNull(n.Value) && string(n.Value.Bytes()) != `"${null}"` || sc.rule == lang.Dynamic {
			list.add(n, sc)
		}
	}
	waiver.MarkBlock(block)
	block.Body = &tree.Body{Shell: true, Slots: make([]*tree.Slot, 0, len(list.groups))}
	for _, g := range list.groups {
		spelled := sc.spelled.of(g.id)
		m.put(block.Body, g, m.dropUnwritable(m.decideForms(g, spelled.peers(), sc), false), spelled, sc)
	}
}

// dropUnwritable drops the JSON properties whose names native syntax cannot
// spell. Ignored says that the engine ignores them, and does not refuse them.
func (m *merger) dropUnwritable(nodes []*tree.Node, ignored bool) []*tree.Node {
	unwritable := func(n *tree.Node) bool { return n.JSON() && !m.writesJSON() && !expr.IsName(n.Name) }
	if !slices.ContainsFunc(nodes, unwritable) {
		return nodes
	}
	for _, n := range filter(nodes, unwritable) {
		m.read.diags.Add(diag.NotIdentifier(n, ignored))
	}
	return slices.DeleteFunc(slices.Clone(nodes), unwritable)
}
