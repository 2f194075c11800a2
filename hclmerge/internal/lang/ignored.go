package lang

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/eval"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A Condition says when the engine ignores an item of an override.
type Condition struct {
	When string // completes "The engine ignores it in an override"
	// Holds is given the item, and those that it would replace.
	Holds func(e *eval.Evaluator, n *tree.Node, old []*tree.Node) bool
}

var (
	always = &Condition{"", func(*eval.Evaluator, *tree.Node, []*tree.Node) bool { return true }}

	ifNull = &Condition{" when it is null", func(_ *eval.Evaluator, n *tree.Node, _ []*tree.Node) bool {
		return IsNull(n)
	}}

	ifEmptyString = &Condition{" when it is empty", func(e *eval.Evaluator, n *tree.Node, _ []*tree.Node) bool {
		value, err := Constant(e, n, cty.String)
		return err == nil && value.AsString() == ""
	}}

	ifEmptyList = &Condition{" when it is empty", func(_ *eval.Evaluator, n *tree.Node, _ []*tree.Node) bool {
		return IsEmptyList(n)
	}}

	ifEmptyMap = &Condition{" when it is empty", func(_ *eval.Evaluator, n *tree.Node, _ []*tree.Node) bool {
		object, ok := Expression(n).(*hclsyntax.ObjectConsExpr)
		return ok && len(object.Items) == 0
	}}

	ifEmptyOrAfterAll = &Condition{` when it is empty, or comes after "all"`, func(_ *eval.Evaluator, n *tree.Node, old []*tree.Node) bool {
		isAll := func(n *tree.Node) bool { return Keyword(n) == "all" }
		return IsEmptyList(n) || !isAll(n) && slices.ContainsFunc(old, isAll)
	}}

	ifAlreadyTrue = &Condition{" once it has been true", func(e *eval.Evaluator, n *tree.Node, old []*tree.Node) bool {
		isTrue := func(n *tree.Node) bool { return IsTrue(e, n) }
		return !isTrue(n) && slices.ContainsFunc(old, isTrue)
	}}
)
