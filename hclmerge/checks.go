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

// This file finds the faults that the merge would hide. The engines decode each
// block before they merge it, so they refuse text that never reaches the view.

// checkDisplaced reports the faults in items that leave the view.
func (m *merger) checkDisplaced(nodes []*tree.Node, sc scope) {
	m.lastArgument(slices.DeleteFunc(slices.Clone(nodes), func(n *tree.Node) bool { return n.File() != m.primary }))
	for _, n := range nodes {
		if n.File() != m.primary {
			continue // It was checked when it came.
		}
		if !n.JSON() {
			_, diags := hclsyntax.ParseConfig(append(n.Span().Bytes(), '\n'), "", hcl.InitialPos)
			if d := firstError(diags, n.Span(), "An override replaces this text, but the engine still refuses it."); d != nil {
				m.diags = append(m.diags, d)
				continue
			}
		}
		r, _ := sc.classify(n)
		m.checkValue(n, r)
	}
}

func (m *merger) checkValue(n *tree.Node, r *rule) {
	if r.check != nil && n.Form == tree.Argument {
		if err := r.check(m, n); err != nil {
			m.reportValue(err)
		}
	}
}

// lastArgument returns nodes without any argument but the last, since two would
// not parse.
func (m *merger) lastArgument(nodes []*tree.Node) []*tree.Node {
	if len(nodes) < 2 {
		return nodes
	}
	arguments := slices.DeleteFunc(slices.Clone(nodes), func(n *tree.Node) bool { return n.Form != tree.Argument })
	m.reportRepeats(arguments)
	return slices.DeleteFunc(nodes, func(n *tree.Node) bool { return n.Form == tree.Argument && n != arguments[len(arguments)-1] })
}

func (m *merger) reportRepeats(nodes []*tree.Node) {
	for i := 1; i < len(nodes); i++ {
		m.report(duplicate, nodes[i].Header, fmt.Sprintf(
			"%s is already set at %s, and the engine allows it only once there. Remove one.", nodes[i], place(nodes[0].Header)))
	}
}

func (m *merger) reportIncomplete(base, argument *tree.Node) {
	m.report(incompleteBase, argument.Header, fmt.Sprintf(
		"The engine checks %s (%s) before it applies overrides, and refuses it for want of %s. Set it in the base too.",
		base, place(base.Header), argument))
}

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

func isList(_ *merger, n *tree.Node) *expr.Error {
	p, err := expr.Parse(n.Value, n.Mode)
	if err != nil {
		return err
	}
	if _, ok := p.Expression.(*hclsyntax.TupleConsExpr); !ok {
		return &expr.Error{At: n.Value, Reason: fmt.Sprintf("%s must be a list of references in square brackets", n)}
	}
	return nil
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

// isRequirement checks the version in an entry of required_providers.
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
		if hcl.ExprAsKeyword(item.KeyExpr) == "version" {
			return isVersion(m, &tree.Node{Name: "version", Value: p.Source(item.ValueExpr)})
		}
	}
	return nil
}
