package eval

import (
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// Literal evaluates v, which must have no references, and returns the result as a
// literal. The method is an [expr.Simplifier].
func (e *Evaluator) Literal(v source.Span) (source.Span, *expr.Error) {
	value, err := e.Evaluate(v, expr.Literal)
	if err != nil {
		return source.Span{}, err
	}
	return Format(value, v)
}

// Format returns a known value as a native literal on one line, with cause as
// its origin. Literals do not tell a list or set from a tuple, a map from an
// object, or one null from another.
func Format(v cty.Value, cause source.Span) (source.Span, *expr.Error) {
	var b strings.Builder
	isFinite := format(&b, v)
	if !isFinite {
		const reason = "this value holds an infinite number, which no literal can"
		return source.Span{}, &expr.Error{At: cause, Reason: reason, Budget: true}
	}
	return source.Computed(b.String(), cause), nil
}

// format writes v as a literal. It returns false if v holds an infinite number.
func format(b *strings.Builder, v cty.Value) bool {
	switch t := v.Type(); {
	case v.IsNull():
		b.WriteString("null")
	case t == cty.String:
		b.WriteString(expr.Quote(v.AsString()))
	case t == cty.Bool:
		b.WriteString(strconv.FormatBool(v.True()))
	case t == cty.Number:
		n := v.AsBigFloat()
		b.WriteString(n.Text('f', -1))
		return !n.IsInf()
	default:
		return formatCollection(b, v)
	}
	return true
}

func formatCollection(b *strings.Builder, v cty.Value) bool {
	keyed := v.Type().IsObjectType() || v.Type().IsMapType()
	opener, closer := "[", "]"
	switch {
	case keyed && v.LengthInt() == 0:
		opener, closer = "{", "}"
	case keyed:
		opener, closer = "{ ", " }"
	}
	b.WriteString(opener)
	separator := ""
	for key, element := range v.Elements() {
		b.WriteString(separator)
		separator = ", "
		if keyed {
			b.WriteString(expr.QuoteKey(key.AsString()) + " = ")
		}
		if !format(b, element) {
			return false
		}
	}
	b.WriteString(closer)
	return true
}
