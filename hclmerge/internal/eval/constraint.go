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
	// These two are the engines' own shorthands, which hcl refuses.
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
	return Constraint{t, defaults, p}, nil
}

// dryRun evaluates and converts each d of optional(T, d) within the budget,
// before typeexpr does so with none.
func (e *Evaluator) dryRun(p expr.Parsed, at source.Span) (err *expr.Error) {
	_ = hclsyntax.VisitAll(p.Expression, func(n hclsyntax.Node) hcl.Diagnostics {
		call, ok := n.(*hclsyntax.FunctionCallExpr)
		if !ok || err != nil || call.Name != "optional" || len(call.Args) != 2 {
			return nil
		}
		var value cty.Value
		if value, err = e.value(call.Args[1], at); err != nil {
			return nil
		}
		// TypeConstraint finds T well enough, though it objects to any d within.
		t, _ := typeexpr.TypeConstraint(call.Args[0])
		if _, failure := e.Convert(value, t, at); failure != nil && failure.Budget {
			err = failure
		}
		return nil
	})
	return err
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

// Spell returns a literal for value, with cause as its origin, and the value
// that this literal gives under c.
func (e *Evaluator) Spell(value cty.Value, c Constraint, cause source.Span) (text source.Span, gives cty.Value, err *expr.Error) {
	if text, err = Format(value, cause); err != nil {
		return text, gives, err
	}
	if gives, err = e.Evaluate(text, expr.Literal); err != nil {
		return text, gives, err
	}
	gives, err = e.Fit(gives, c, cause)
	return text, gives, err
}
