package eval

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Graft is a type that carries the optional(T, d) values of another.
type Graft struct {
	Text     source.Span // the new type, or zero if the old text will do
	Stripped bool        // the type had d values of its own, which are gone
	Lost     bool        // a d of the other type has no exact place in this one
}

// Graft returns c with the d values of from in place of its own. The origin of
// the new text is cause.
func (e *Evaluator) Graft(c Constraint, from *typeexpr.Defaults, cause source.Span) Graft {
	g := grafter{Evaluator: e, parsed: c.parsed, cause: cause}
	g.walk(c.parsed.Expression, c.Type, c.Defaults, from)
	if g.copied > 0 {
		g.Text = source.Computed(g.out.String()+string(c.parsed.Text.Bytes()[g.copied:]), cause)
	}
	return g.Graft
}

type grafter struct {
	*Evaluator
	Graft
	parsed expr.Parsed
	cause  source.Span
	out    strings.Builder
	copied int // how much of the old text is behind us
}

func (g *grafter) replace(start, end int, text string) {
	g.out.Write(g.parsed.Text.Bytes()[g.copied:start])
	g.out.WriteString(text)
	g.copied = end
}

// walk visits x, which is the text of t, in step with the defaults that it has
// and those that it is to get.
func (g *grafter) walk(x hclsyntax.Expression, t cty.Type, own, from *typeexpr.Defaults) {
	if own == nil && from == nil {
		return
	}
	call, ok := x.(*hclsyntax.FunctionCallExpr)
	if !ok {
		g.Lost = g.Lost || !t.IsPrimitiveType()
		return
	}
	switch argument := call.Args[0].(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, item := range argument.Items {
			name := hcl.ExprAsKeyword(item.KeyExpr)
			g.attribute(item.ValueExpr, name, t.AttributeType(name), own, from)
		}
	case *hclsyntax.TupleConsExpr:
		for i, element := range argument.Exprs {
			key := strconv.Itoa(i)
			g.walk(element, t.TupleElementType(i), child(own, key), child(from, key))
		}
	default:
		if from != nil && !from.Type.IsCollectionType() {
			g.Lost, from = true, nil
		}
		g.walk(argument, t.ElementType(), child(own, ""), child(from, ""))
	}
}

func (g *grafter) attribute(x hclsyntax.Expression, name string, t cty.Type, own, from *typeexpr.Defaults) {
	had, has := defaultOf(own, name)
	want, wanted := defaultOf(from, name)
	literal := ""
	if wanted {
		want, literal = g.literal(want, t)
	}
	call, ok := x.(*hclsyntax.FunctionCallExpr)
	if !ok || call.Name != "optional" {
		if r := x.Range(); literal != "" {
			g.replace(r.Start.Byte, r.Start.Byte, "optional(")
			defer g.replace(r.End.Byte, r.End.Byte, ", "+literal+")")
		}
		g.walk(x, t, child(own, name), child(from, name))
		return
	}
	g.walk(call.Args[0], t, child(own, name), child(from, name))

	has, wanted = has && !had.IsNull(), literal != "" && !want.IsNull()
	if !has && !wanted || has && wanted && had.RawEquals(want) {
		return
	}
	g.Stripped = g.Stripped || has
	secondArgument := ""
	if wanted {
		secondArgument = ", " + literal
	}
	g.replace(call.Args[0].Range().End.Byte, call.CloseParenRange.Start.Byte, secondArgument)
}

// literal returns value converted to t, and text for it; or no text if it does
// not fit.
func (g *grafter) literal(value cty.Value, t cty.Type) (cty.Value, string) {
	converted, err := g.Convert(value, t, g.cause)
	var text source.Span
	var reread cty.Value
	if err == nil {
		text, reread, err = g.Spell(value, Constraint{Type: t}, g.cause)
	}
	if err != nil {
		g.Lost = true
		return value, ""
	}
	g.Lost = g.Lost || !reread.RawEquals(converted)
	return converted, string(text.Bytes())
}

func defaultOf(d *typeexpr.Defaults, name string) (cty.Value, bool) {
	if d == nil {
		return cty.NilVal, false
	}
	value, ok := d.DefaultValues[name]
	return value, ok
}

// child returns the defaults for what is under key. Those of a collection hold
// for whatever is in it.
func child(d *typeexpr.Defaults, key string) *typeexpr.Defaults {
	switch {
	case d == nil:
		return nil
	case d.Type.IsCollectionType():
		return d.Children[""]
	}
	return d.Children[key]
}
