package lang

import (
	"fmt"
	"regexp"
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

// isWrittenAs returns a check of an expression's syntax, which does not evaluate it. The
// argument what completes the error "NAME must be".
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
	isReference    = isWrittenAs("a reference, such as aws.west", isReferenceExpr)
	isListOrAll    = isWrittenAs(`a list of references in square brackets, or "all" with no quotes`, isListOrAllExpr)
	isResourceList = isWrittenAs("a list of references to resources in square brackets", isResourceListExpr)
)

func isReferenceExpr(e hclsyntax.Expression) bool {
	if _, quoted := e.(*hclsyntax.TemplateExpr); quoted {
		return true // A quoted reference is an old spelling, which the engines still take.
	}
	if index, ok := e.(*hclsyntax.IndexExpr); ok {
		e = index.Collection
	}
	// Unlike e.Variables, AbsTraversalForExpr reads the "null" in null.west as a name.
	_, diags := hcl.AbsTraversalForExpr(e)
	return !diags.HasErrors()
}

func isListOrAllExpr(e hclsyntax.Expression) bool {
	_, isList := e.(*hclsyntax.TupleConsExpr)
	return isList || hcl.ExprAsKeyword(e) == "all"
}

func isResourceListExpr(e hclsyntax.Expression) bool {
	isNotResource := func(t hcl.Traversal) bool {
		return slices.Contains([]string{"var", "local", "module", "data"}, t.RootName())
	}
	_, isList := e.(*hclsyntax.TupleConsExpr)
	return isList && !slices.ContainsFunc(e.Variables(), isNotResource)
}

// onlyInJSON returns a check that skips native arguments. It is for a value that may be any
// expression in native syntax.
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

// isVersion checks a constraint, which must be a constant or null.
func isVersion(e *eval.Evaluator, n *tree.Node) *expr.Error {
	if IsNull(n) {
		return nil
	}
	value, err := Constant(e, n, cty.String)
	if err != nil {
		return err
	}
	if _, err := version.NewConstraint(value.AsString()); err == nil {
		return nil
	}
	return &expr.Error{At: n.Value, Reason: fmt.Sprintf(`%s must be a version constraint, such as ">= 1.2.0, < 2.0.0"`, n)}
}

// unlessComputed returns a check that skips any value which is not a constant. It is for a
// value that may refer to variables.
func unlessComputed(check Check) Check {
	return func(e *eval.Evaluator, n *tree.Node) *expr.Error {
		if _, err := e.Evaluate(n.Expr(), n.Mode); err != nil {
			return nil
		}
		return check(e, n)
	}
}

var providerSource = regexp.MustCompile(`^([^/]+/){0,2}[^/]+$`)

func isProviderSource(e *eval.Evaluator, n *tree.Node) *expr.Error {
	value, err := Constant(e, n, cty.String)
	if err == nil && !providerSource.MatchString(value.AsString()) {
		return &expr.Error{At: n.Value, Reason: fmt.Sprintf(`%s must be a provider's address, such as "hashicorp/aws"`, n)}
	}
	return err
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
		member := &tree.Node{Name: Key(item), Value: p.Source(item.ValueExpr)}
		switch member.Name {
		case "version":
			err = isVersion(e, member)
		case "source":
			err = isProviderSource(e, member)
		case "configuration_aliases", "": // Key gives "" for a computed key. Neither is checked.
		default:
			err = &expr.Error{
				At:     p.Source(item.KeyExpr),
				Reason: "a required provider has only source, version and configuration_aliases",
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
