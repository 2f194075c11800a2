package merge

import (
	"maps"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// needsConverting reports whether a block is in the other syntax than the view,
// and has not been converted yet.
func (m *merger) needsConverting(block *tree.Node) bool {
	return block.File().Syntax != m.syntax && (block.Body == nil || !block.Body.Shell)
}

// convert prepares a block that is in the other syntax than the view. None of its text
// can be copied as it is, so convert reads every item, and decides which are arguments
// and which blocks. If overrides have been folded into the block, it converts the
// result.
func (m *merger) convert(block *tree.Node, sc reader.Scope) {
	if !m.needsConverting(block) {
		return
	}
	var items []*tree.Node
	if block.Body != nil {
		items = block.Body.Nodes()
	} else {
		items = m.read.Items(block, sc)
	}
	list := reader.GroupList{Groups: make([]reader.Group, 0, len(items))}
	for _, n := range items {
		// In an element, JSON must spell a null for each member that is not set.
		// A block need not, and Checkov takes some of those nulls for values.
		if !sc.Element || !n.JSON() || !skim.IsNull(n.Value) && string(n.Value.Bytes()) != `"${null}"` || sc.Rule == lang.Dynamic {
			list.Add(n, sc)
		}
	}
	waiver.MarkBlock(block)
	block.Body = &tree.Body{Shell: true, Slots: make([]*tree.Slot, 0, len(list.Groups))}
	for _, g := range list.Groups {
		spelled := sc.Spelled.Of(g.ID)
		m.put(block.Body, g, m.dropUnwritable(m.decide.Forms(g, spelled.Peers(), sc), false), spelled, sc)
	}
}

// dropUnwritable drops and reports the JSON properties whose names native syntax cannot
// spell. Set ignored where the engine would ignore such a name rather than refuse it.
func (m *merger) dropUnwritable(nodes []*tree.Node, ignored bool) []*tree.Node {
	unwritable := func(n *tree.Node) bool { return n.JSON() && !m.writesJSON() && !expr.IsName(n.Name) }
	if !slices.ContainsFunc(nodes, unwritable) {
		return nodes
	}
	for _, n := range tree.Filter(nodes, unwritable) {
		m.read.Diags.Add(diag.NotIdentifier(n, ignored))
	}
	return slices.DeleteFunc(slices.Clone(nodes), unwritable)
}

// asElement prepares a native block for a JSON primary, where the provider takes the
// name both as an argument and as blocks, as aws does ingress. In JSON the engine reads
// it as an element of a list, which must have every attribute, so the missing ones are
// set to null.
func (m *merger) asElement(block *tree.Node, attributes schema.Body, group []*tree.Node) {
	block.InList = true
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if id := (tree.Group{Name: name}); len(block.Body.Group(id)) == 0 {
			null := source.Computed("null", block.Header)
			block.Body.Put(id, &tree.Node{Form: tree.Argument, Name: name, Header: block.Header, Value: null})
		}
	}
	if slices.ContainsFunc(group, lang.IsDynamic) {
		m.read.Diags.Add(diag.DynamicBesideList(block))
	}
}
