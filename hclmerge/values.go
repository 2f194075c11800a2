package hclmerge

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// constant returns the value of an argument that must be a constant of type t.
func (m *merger) constant(n *tree.Node, t cty.Type) (cty.Value, *expr.Error) {
	value, err := m.eval.Evaluate(n.Expr(), n.Mode)
	if err == nil {
		value, err = m.eval.Convert(value, t, n.Value)
	}
	switch {
	case err == nil && value.IsNull():
		return value, &expr.Error{At: n.Value, Reason: fmt.Sprintf("%s must be a %s, and not null", n, t.FriendlyName())}
	case err != nil && !err.Budget:
		return value, &expr.Error{At: n.Value, Reason: fmt.Sprintf("%s must be a constant %s: %s", n, t.FriendlyName(), err)}
	}
	return value, err
}

// A check finds what is wrong with an argument's value.
type check func(*merger, *tree.Node) *expr.Error

func isConstant(t cty.Type) check {
	return func(m *merger, n *tree.Node) *expr.Error {
		_, err := m.constant(n, t)
		return err
	}
}

// hasShape returns a check of the expression as it is written.
func hasShape(what string, ok func(hclsyntax.Expression) bool) check {
	return func(_ *merger, n *tree.Node) *expr.Error {
		p, err := expr.Parse(n.Value, n.Mode)
		if err == nil && !ok(p.Expression) {
			return &expr.Error{At: n.Value, Reason: fmt.Sprintf("%s must be %s", n, what)}
		}
		return err
	}
}

var (
	isReference = hasShape("a reference, such as aws.west", func(e hclsyntax.Expression) bool {
		_, quoted := e.(*hclsyntax.TemplateExpr) // An old spelling, which the engines still take.
		return quoted || len(e.Variables()) > 0
	})

	isListOrAll = hasShape(`a list of references in square brackets, or "all" with no quotes`, func(e hclsyntax.Expression) bool {
		_, list := e.(*hclsyntax.TupleConsExpr)
		return list || hcl.ExprAsKeyword(e) == "all"
	})

	isResourceList = hasShape("a list of references to resources in square brackets", func(e hclsyntax.Expression) bool {
		_, list := e.(*hclsyntax.TupleConsExpr)
		return list && !slices.ContainsFunc(e.Variables(), func(t hcl.Traversal) bool {
			return slices.Contains([]string{"var", "local", "module", "data"}, t.RootName())
		})
	})
)

func isType(m *merger, n *tree.Node) *expr.Error {
	_, err := m.eval.Constraint(n.Value)
	return err
}

const oneConstraint = `\s*(=|!=|>|<|>=|<=|~>)?\s*v?\d+(\.\d+)*[-+.~0-9A-Za-z]*\s*`

var versionConstraint = regexp.MustCompile(`^` + oneConstraint + `(,` + oneConstraint + `)*$`)

// isVersion lets through what is no constant string, which some places allow.
func isVersion(m *merger, n *tree.Node) *expr.Error {
	value, err := m.constant(n, cty.String)
	if err != nil || versionConstraint.MatchString(value.AsString()) {
		return nil
	}
	return &expr.Error{At: n.Value, Reason: fmt.Sprintf(`%s must be a version constraint, such as ">= 1.2.0, < 2.0.0"`, n)}
}

// isRequirement checks an entry of required_providers.
func isRequirement(m *merger, n *tree.Node) *expr.Error {
	p, err := expr.Parse(n.Value, n.Mode)
	if err != nil {
		return err
	}
	entry, ok := p.Expression.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return isVersion(m, n)
	}
	for _, item := range entry.Items {
		switch hcl.ExprAsKeyword(item.KeyExpr) {
		case "source", "configuration_aliases", "": // The last is a quoted key.
		case "version":
			if err := isVersion(m, &tree.Node{Name: "version", Value: p.Source(item.ValueExpr)}); err != nil {
				return err
			}
		default:
			return &expr.Error{At: p.Source(item.KeyExpr), Reason: "a required provider has only source, version and configuration_aliases"}
		}
	}
	return nil
}
