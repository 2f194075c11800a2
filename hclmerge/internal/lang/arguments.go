package lang

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/eval"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// This file reads the value of an argument, in either syntax.

// Constant returns the value of an argument that must be a constant of type t.
func Constant(e *eval.Evaluator, n *tree.Node, t cty.Type) (cty.Value, *expr.Error) {
	value, err := e.Evaluate(n.Expr(), n.Mode)
	if err == nil {
		value, err = e.Convert(value, t, n.Value)
	}
	switch {
	case err == nil && value.IsNull():
		return value, &expr.Error{At: n.Value, Reason: fmt.Sprintf("%s must be a %s, and not null", n, t.FriendlyName())}
	case err != nil && !err.Budget:
		return value, &expr.Error{At: n.Value, Reason: fmt.Sprintf("%s must be a constant %s: %s", n, t.FriendlyName(), err)}
	}
	return value, err
}

// IsTrue reports whether an argument is the constant true.
func IsTrue(e *eval.Evaluator, n *tree.Node) bool {
	value, err := Constant(e, n, cty.Bool)
	return err == nil && value.True()
}

// Expression returns the expression of an argument, or nil if the value does not parse.
func Expression(n *tree.Node) hclsyntax.Expression {
	p, _ := expr.Parse(n.Value, n.Mode)
	return p.Expression
}

// Keyword returns the value of an argument if it is one bare word, or else "".
func Keyword(n *tree.Node) string {
	if e := Expression(n); e != nil {
		return hcl.ExprAsKeyword(e)
	}
	return ""
}

// IsNull reports whether an argument is written as null.
func IsNull(n *tree.Node) bool { return Keyword(n) == "null" }

// IsEmptyList reports whether an argument is written as [].
func IsEmptyList(n *tree.Node) bool {
	list, ok := Expression(n).(*hclsyntax.TupleConsExpr)
	return ok && len(list.Exprs) == 0
}

// Text returns the value of e if it is a number, or a string that interpolates
// nothing, or else "".
func Text(e hclsyntax.Expression) string {
	if n, ok := e.(*hclsyntax.LiteralValueExpr); ok && n.Val.Type() == cty.Number {
		return n.Val.AsBigFloat().Text('f', -1)
	}
	t, ok := e.(*hclsyntax.TemplateExpr)
	if !ok || !t.IsStringLiteral() {
		return ""
	}
	value, _ := t.Value(nil) // A literal has no errors.
	return value.AsString()
}

// Key returns the key of an object's member, quoted or not, or "" if it is computed.
func Key(item hclsyntax.ObjectConsItem) string {
	key, ok := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr)
	if !ok {
		return ""
	}
	if word := hcl.ExprAsKeyword(key); word != "" {
		return word
	}
	return Text(key.Wrapped)
}
