package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Constraint is the type of a variable.
type Constraint struct {
	Type     cty.Type
	Defaults *typeexpr.Defaults // the d of each optional(T, d); nil if none

	parsed expr.Parsed
}

// Any is the constraint of a variable that has no type.
var Any = Constraint{Type: cty.DynamicPseudoType}

// Constraint reads the value of a variable's type argument.
func (e *Evaluator) Constraint(v source.Span) (c Constraint, err *expr.Error) {
	p, err := parseToEvaluate(v, expr.Bare)
	if err != nil {
		return Any, err
	}
	// The engines take a bare list or map to mean list(any) or map(any). hcl refuses both.
	switch hcl.ExprAsKeyword(p.Expression) {
	case "list":
		return Constraint{Type: cty.List(cty.DynamicPseudoType), parsed: p}, nil
	case "map":
		return Constraint{Type: cty.Map(cty.DynamicPseudoType), parsed: p}, nil
	}
	if err := e.dryRun(p, v); err != nil {
		return Any, err
	}
	defer recoverAs(&err, v)
	t, defaults, diags := typeexpr.TypeConstraintWithDefaults(p.Expression)
	if err := expr.FirstError(v, diags); err != nil {
		return Any, err
	}
	return Constraint{Type: t, Defaults: defaults, parsed: p}, nil
}

// dryRun evaluates and converts each d of optional(T, d) within the budget. Package
// typeexpr does the same work afterwards with no budget, so a costly d must be found first.
func (e *Evaluator) dryRun(p expr.Parsed, at source.Span) (err *expr.Error) {
	_ = hclsyntax.VisitAll(p.Expression, func(n hclsyntax.Node) hcl.Diagnostics { // The visitor reports nothing.
		if err != nil {
			return nil
		}
		if call, ok := n.(*hclsyntax.FunctionCallExpr); ok && call.Name == "optional" && len(call.Args) == 2 {
			err = e.dryRunOptional(call.Args[0], call.Args[1], at)
		}
		return nil
	})
	return err
}

// dryRunOptional is dryRun for the two arguments of one optional(T, d). A d that does not
// fit T is not an error here, since typeexpr reports that.
func (e *Evaluator) dryRunOptional(typ, d hclsyntax.Expression, at source.Span) *expr.Error {
	value, err := e.value(d, at)
	if err != nil {
		return err
	}
	// TypeConstraint objects to any d nested within T, but still finds the type well enough.
	t, _ := typeexpr.TypeConstraint(typ)
	if _, err := e.Convert(value, t, at); err != nil && err.Budget {
		return err
	}
	return nil
}

// Fit fills in the optional attributes of value and converts it, as the engine
// does with a value for a variable.
func (e *Evaluator) Fit(value cty.Value, c Constraint, at source.Span) (fitted cty.Value, err *expr.Error) {
	if c.Defaults != nil {
		m, _ := measureValue(value)
		m.size += m.objects * growth(c.Defaults)
		if err := e.spend(m, at); err != nil {
			return cty.NilVal, err
		}
		defer recoverAs(&err, at)
		value = c.Defaults.Apply(value)
	}
	return e.Convert(value, c.Type, at)
}

// Spell writes value as a literal, with cause as the literal's origin. It also returns
// the value that the literal gives under c. The two values may differ, since a literal
// cannot show every type (see [Format]).
func (e *Evaluator) Spell(value cty.Value, c Constraint, cause source.Span) (text source.Span, gives cty.Value, err *expr.Error) {
	text, err = Format(value, cause)
	if err != nil {
		return text, cty.NilVal, err
	}
	reread, err := e.Evaluate(text, expr.Literal)
	if err != nil {
		return text, cty.NilVal, err
	}
	gives, err = e.Fit(reread, c, cause)
	return text, gives, err
}
