package hclmerge

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A condition says when the engine ignores an item of an override.
type condition struct {
	when string // completes "The engine ignores it in an override"
	// holds is given the item, and those that it would replace.
	holds func(m *merger, n *tree.Node, old []*tree.Node) bool
}

var (
	always = &condition{"", func(*merger, *tree.Node, []*tree.Node) bool { return true }}

	ifNull = &condition{" when it is null", func(_ *merger, n *tree.Node, _ []*tree.Node) bool {
		return keyword(n) == "null"
	}}

	ifEmptyString = &condition{" when it is empty", func(m *merger, n *tree.Node, _ []*tree.Node) bool {
		value, err := m.constant(n, cty.String)
		return err == nil && value.AsString() == ""
	}}

	ifEmptyList = &condition{" when it is empty", func(_ *merger, n *tree.Node, _ []*tree.Node) bool {
		list, ok := shape(n).(*hclsyntax.TupleConsExpr)
		return ok && len(list.Exprs) == 0
	}}

	ifEmptyMap = &condition{" when it is empty", func(_ *merger, n *tree.Node, _ []*tree.Node) bool {
		object, ok := shape(n).(*hclsyntax.ObjectConsExpr)
		return ok && len(object.Items) == 0
	}}

	ifEmptyOrAfterAll = &condition{` when it is empty, or comes after "all"`, func(m *merger, n *tree.Node, old []*tree.Node) bool {
		isAll := func(n *tree.Node) bool { return keyword(n) == "all" }
		return ifEmptyList.holds(m, n, old) || !isAll(n) && slices.ContainsFunc(old, isAll)
	}}

	ifAlreadyTrue = &condition{" once it has been true", func(m *merger, n *tree.Node, old []*tree.Node) bool {
		return !m.isTrue(n) && slices.ContainsFunc(old, m.isTrue)
	}}
)

// shape returns the expression of an argument, or nil if it does not parse.
func shape(n *tree.Node) hclsyntax.Expression {
	p, _ := expr.Parse(n.Value, n.Mode)
	return p.Expression
}

func keyword(n *tree.Node) string {
	if e := shape(n); e != nil {
		return hcl.ExprAsKeyword(e)
	}
	return ""
}

func (m *merger) isTrue(n *tree.Node) bool {
	value, err := m.constant(n, cty.Bool)
	return err == nil && value.True()
}
