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

// needsConverting reports whether a block's syntax differs from that of the view, and the
// block has not been converted yet.
func (m *merger) needsConverting(block *tree.Node) bool {
	isConverted := block.Body != nil && block.Body.Shell
	return block.File().Syntax != m.syntax && !isConverted
}

// convert prepares a block whose syntax differs from that of the view. None of the block's
// text can be copied, so convert reads every item, and decides which items are arguments
// and which are blocks. If overrides have been folded into the block, the merged items
// are converted.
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
		if !isUnsetMember(n, sc) {
			list.Add(n, sc)
		}
	}
	waiver.MarkBlock(block)
	block.Body = &tree.Body{Shell: true, Slots: make([]*tree.Slot, 0, len(list.Groups))}
	for _, g := range list.Groups {
		spelled := sc.Spelled.Of(g.ID)
		nodes := m.decide.Forms(g, spelled.Peers(), sc)
		nodes = m.dropUnwritable(nodes, false)
		m.put(block.Body, g, nodes, spelled, sc)
	}
}

// convertNested converts a nested block. The block is one of group, the items with the
// given id that are being put into a block of the scope sc.
func (m *merger) convertNested(block *tree.Node, id tree.Group, group []*tree.Node, spelled *reader.Spelling, sc reader.Scope) {
	inner := sc.Within(block)
	inner.Nested = true
	if !inner.Rule.Transparent {
		inner.Spelled = spelled
	}
	item, takesEitherForm := sc.Either(id)
	isContentOfElement := sc.Element && inner.Rule.Transparent
	inner.Element = takesEitherForm || isContentOfElement
	m.convert(block, inner)
	if takesEitherForm && m.writesJSON() && !lang.IsDynamic(block) {
		m.asElement(block, item.Body, group)
	}
}

// isUnsetMember reports whether n is a null member of a list element in JSON, such as
// "self": null in an aws ingress rule. JSON must spell out a null for each member that is
// not set. A native block need not, and Checkov takes some of those nulls for values, so
// the conversion leaves them out.
func isUnsetMember(n *tree.Node, sc reader.Scope) bool {
	if !sc.Element || !n.JSON() || sc.Rule == lang.Dynamic {
		return false
	}
	return skim.IsNull(n.Value) || string(n.Value.Bytes()) == `"${null}"`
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
// name both as an argument and as blocks, as aws does with ingress. In JSON the engine
// reads such a block as an element of a list. An element must have every attribute, so
// asElement sets the missing attributes to null.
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
