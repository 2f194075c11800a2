// Package eval works out constant values and converts them between types. It
// estimates the work first, and refuses work that would exceed a budget.
package eval

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// Work is counted as the size of a value times its widest collection, because
// go-cty compares every element of a collection with every other to convert it.
const (
	budget   = 200_000_000 // a few seconds
	perValue = 100         // the least that one value costs
	perHash  = 300         // what it costs to hash a value in a set
	longest  = 1 << 20     // the most bytes of text that are parsed for evaluation
)

// An Evaluator works out constant values until its budget is spent. The zero
// value has the whole budget.
type Evaluator struct{ spent float64 }

// Evaluate returns the value of v. The expression must be constant, with no references.
func (e *Evaluator) Evaluate(v source.Span, mode expr.Mode) (cty.Value, *expr.Error) {
	p, err := parseToEvaluate(v, mode)
	if err != nil {
		return cty.NilVal, err
	}
	return e.value(p.Expression, v)
}

// parseToEvaluate parses v unless the text is too long. Very long text would take a
// gigabyte of memory to parse, and would then be found over the budget anyway.
func parseToEvaluate(v source.Span, mode expr.Mode) (expr.Parsed, *expr.Error) {
	if v.Len() > longest {
		return expr.Parsed{}, pastBudget(v)
	}
	return expr.Parse(v, mode)
}

func pastBudget(at source.Span) *expr.Error {
	return &expr.Error{At: at, Reason: "working out this value would pass the limit on evaluation", Budget: true}
}

// value charges the budget for a parsed expression, and evaluates it.
func (e *Evaluator) value(x hclsyntax.Expression, at source.Span) (value cty.Value, err *expr.Error) {
	if err := e.spend(measureExpression(x), at); err != nil {
		return cty.NilVal, err
	}
	defer recoverAs(&err, at)
	overflowed := guardArithmetic(x)
	value, diags := x.Value(nil)
	if *overflowed {
		return cty.NilVal, hugeNumberError(at)
	}
	if err := expr.FirstError(at, diags); err != nil {
		return cty.NilVal, err
	}
	if !value.IsWhollyKnown() {
		return cty.NilVal, &expr.Error{At: at, Reason: "this value is not a constant"}
	}
	return value, nil
}

// Convert converts value, which was written at the given place, to t.
func (e *Evaluator) Convert(value cty.Value, t cty.Type, at source.Span) (converted cty.Value, err *expr.Error) {
	defer recoverAs(&err, at)
	size, numeric := measureType(t)
	m, hugeNumber := measureValue(value)
	if numeric && hugeNumber {
		return cty.NilVal, hugeNumberError(at)
	}
	// Every object may gain all the attributes that the type has.
	m.size += m.objects * size
	if err := e.spend(m, at); err != nil {
		return cty.NilVal, err
	}
	if err := e.spend(measure{size: measureSets(value, t, false), widest: perHash}, at); err != nil {
		return cty.NilVal, err
	}
	converted, failure := convert.Convert(value, t)
	if failure != nil {
		return cty.NilVal, &expr.Error{At: at, Reason: failure.Error()}
	}
	return converted, nil
}

// spend charges the budget for the work on a value of measure m. If too little of the
// budget is left, spend charges nothing and returns an error.
func (e *Evaluator) spend(m measure, at source.Span) *expr.Error {
	work := m.size * max(m.widest, perValue)
	if e.spent+work > budget {
		return pastBudget(at)
	}
	e.spent += work
	return nil
}

// recoverAs turns a panic into an error. go-cty panics on some conversions of
// mixed collections, and the engines crash on them too.
func recoverAs(err **expr.Error, at source.Span) {
	if r := recover(); r != nil {
		*err = &expr.Error{At: at, Reason: fmt.Sprintf("go-cty cannot work out this value (%v)", r), Budget: true}
	}
}

func hugeNumberError(at source.Span) *expr.Error {
	reason := fmt.Sprintf("this would give a number past the limit of %d characters, or of %[1]d in its exponent", skim.MaxNumber)
	return &expr.Error{At: at, Reason: reason, Budget: true}
}

// guardArithmetic changes the operators in x so that they fail on a number past the
// limit. It returns a flag that is set once an operator has failed in this way.
//
// Such a number cannot be found in the text beforehand: it may be a product, or
// the string "1e100000000".
func guardArithmetic(x hclsyntax.Expression) *bool {
	overflowed := new(bool)
	_ = hclsyntax.VisitAll(x, func(n hclsyntax.Node) hcl.Diagnostics { // The visitor reports nothing.
		switch n := n.(type) {
		case *hclsyntax.BinaryOpExpr:
			n.Op = guarded(n.Op, overflowed)
		case *hclsyntax.UnaryOpExpr:
			n.Op = guarded(n.Op, overflowed)
		}
		return nil
	})
	return overflowed
}

// guarded returns an operation that is like op, but fails and sets *overflowed if an
// operand is past the limit. An operation that gives no number is returned unchanged.
func guarded(op *hclsyntax.Operation, overflowed *bool) *hclsyntax.Operation {
	if op.Type != cty.Number {
		return op
	}
	checkAndCall := func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		for _, arg := range args {
			if *overflowed || exponent(arg) > skim.MaxNumber {
				*overflowed = true
				return cty.NilVal, errors.ErrUnsupported
			}
		}
		return op.Impl.Call(args)
	}
	spec := &function.Spec{Params: op.Impl.Params(), Type: function.StaticReturnType(cty.Number), Impl: checkAndCall}
	return &hclsyntax.Operation{Type: cty.Number, Impl: function.New(spec)}
}
