package lang

import (
	"fmt"
	"slices"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/eval"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A Check finds what is wrong with an argument's value.
type Check func(*eval.Evaluator, *tree.Node) *expr.Error

func isConstant(t cty.Type) Check {
	return func(e *eval.Evaluator, n *tree.Node) *expr.Error {
		_, err := Constant(e, n, t)
		return err
	}
}

// isWrittenAs returns a check of the expression as it is written.
func isWrittenAs(what string, ok func(hclsyntax.Expression) bool) Check {
	return func(_ *eval.Evaluator, n *tree.Node) *expr.Error {
		p, err := expr.Parse(n.Value, n.Mode)
		if err == nil && !ok(p.Expression) {
			return &expr.Error{At: n.Value, Reason: fmt.Sprintf("%s must be %s", n, what)}
		}
		return err
	}
}

var (
	isReference = isWrittenAs("a reference, such as aws.west", func(e hclsyntax.Expression) bool {
		_, quoted := e.(*hclsyntax.TemplateExpr) // An old spelling, which the engines still take.
		if index, ok := e.(*hclsyntax.IndexExpr); ok {
			e = index.Collection
		}
		// Unlike Variables, this takes the null of null.west for a name.
		_, diags := hcl.AbsTraversalForExpr(e)
		return quoted || !diags.HasErrors()
	})

	isListOrAll = isWrittenAs(`a list of references in square brackets, or "all" with no quotes`, func(e hclsyntax.Expression) bool {
		_, list := e.(*hclsyntax.TupleConsExpr)
		return list || hcl.ExprAsKeyword(e) == "all"
	})

	isResourceList = isWrittenAs("a list of references to resources in square brackets", func(e hclsyntax.Expression) bool {
		_, list := e.(*hclsyntax.TupleConsExpr)
		return list && !slices.ContainsFunc(e.Variables(), func(t hcl.Traversal) bool {
			return slices.Contains([]string{"var", "local", "module", "data"}, t.RootName())
		})
	})
)

// onlyInJSON is for a value that may be any expression in native syntax.
func onlyInJSON(check Check) Check {
	return func(e *eval.Evaluator, n *tree.Node) *expr.Error {
		if !n.JSON() {
			return nil
		}
		return check(e, n)
	}
}

func isType(e *eval.Evaluator, n *tree.Node) *expr.Error {
	_, err := e.Constraint(n.Value)
	return err
}

// isVersion lets through what is no constant string, which some places allow.
func isVersion(e *eval.Evaluator, n *tree.Node) *expr.Error {
	value, err := Constant(e, n, cty.String)
	if err != nil {
		return nil
	}
	if _, err := version.NewConstraint(value.AsString()); err == nil {
		return nil
	}
	return &expr.Error{At: n.Value, Reason: fmt.Sprintf(`%s must be a version constraint, such as ">= 1.2.0, < 2.0.0"`, n)}
}

// isRequirement checks an entry of required_providers.
func isRequirement(e *eval.Evaluator, n *tree.Node) *expr.Error {
	p, err := expr.Parse(n.Value, n.Mode)
	if err != nil {
		return err
	}
	entry, ok := p.Expression.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return isVersion(e, n)
	}
	for _, item := range entry.Items {
		switch hcl.ExprAsKeyword(item.KeyExpr) {
		case "source", "configuration_aliases", "": // The last is a quoted key.
		case "version":
			if err := isVersion(e, &tree.Node{Name: "version", Value: p.Source(item.ValueExpr)}); err != nil {
				return err
			}
		default:
			return &expr.Error{At: p.Source(item.KeyExpr), Reason: "a required provider has only source, version and configuration_aliases"}
		}
	}
	return nil
}
