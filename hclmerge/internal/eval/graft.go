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

// A Graft is a type that has been given the optional(T, d) values of another type.
type Graft struct {
	Text     source.Span // the text of the new type, or zero if the old text needs no change
	Stripped bool        // the type had d values of its own, which were removed or replaced
	Lost     bool        // some d of the other type cannot be written exactly in this type
}

// Graft rewrites the type c so that it has the d values of from, in place of its own.
// For example, if from gives port the default 80, then object({ port = number })
// becomes object({ port = optional(number, 80) }). The origin of the new text is cause.
func (e *Evaluator) Graft(c Constraint, from *typeexpr.Defaults, cause source.Span) Graft {
	g := grafter{Evaluator: e, parsed: c.parsed, cause: cause}
	g.walk(c.parsed.Expression, c.Type, c.Defaults, from)
	if g.copied > 0 {
		rest := c.parsed.Text.Bytes()[g.copied:]
		g.Text = source.Computed(g.out.String()+string(rest), cause)
	}
	return g.Graft
}

// A grafter edits the text of a type, from left to right.
type grafter struct {
	*Evaluator
	Graft
	parsed expr.Parsed
	cause  source.Span
	out    strings.Builder
	copied int // the offset up to which the old text has been copied to out, or replaced
}

// replace puts text in place of the old text from start to end. Edits must be made in order of offset.
func (g *grafter) replace(start, end int, text string) {
	g.out.Write(g.parsed.Text.Bytes()[g.copied:start])
	g.out.WriteString(text)
	g.copied = end
}

// walk grafts defaults onto x, which is the expression for the type t. The defaults that
// x has now are in own, and the defaults that x is to get are in from.
func (g *grafter) walk(x hclsyntax.Expression, t cty.Type, own, from *typeexpr.Defaults) {
	if own == nil && from == nil {
		return
	}
	call, ok := x.(*hclsyntax.FunctionCallExpr)
	if !ok {
		// A keyword such as any has no place to write defaults.
		if !t.IsPrimitiveType() {
			g.Lost = true
		}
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
	default: // The call is list(T), set(T) or map(T).
		if from != nil && !from.Type.IsCollectionType() {
			g.Lost = true
			from = nil
		}
		g.walk(argument, t.ElementType(), child(own, ""), child(from, ""))
	}
}

// attribute grafts defaults onto one attribute of an object type. The expression x gives
// the attribute's type t. The defaults own and from belong to the object.
func (g *grafter) attribute(x hclsyntax.Expression, name string, t cty.Type, own, from *typeexpr.Defaults) {
	newValue, isInFrom := defaultOf(from, name)
	literal := "" // the text of the new d, if there is one and it fits t
	if isInFrom {
		newValue, literal = g.literal(newValue, t)
	}

	call, ok := x.(*hclsyntax.FunctionCallExpr)
	if !ok || call.Name != "optional" {
		// The attribute is required. To get a d, its type T must become optional(T, d).
		r := x.Range()
		if literal != "" {
			g.replace(r.Start.Byte, r.Start.Byte, "optional(")
		}
		g.walk(x, t, child(own, name), child(from, name))
		if literal != "" {
			g.replace(r.End.Byte, r.End.Byte, ", "+literal+")")
		}
		return
	}
	g.walk(call.Args[0], t, child(own, name), child(from, name))

	// A d that is null is the same as no d.
	oldValue, isInOwn := defaultOf(own, name)
	hasOld := isInOwn && !oldValue.IsNull()
	hasNew := literal != "" && !newValue.IsNull()
	if !hasOld && !hasNew {
		return
	}
	if hasOld && hasNew && oldValue.RawEquals(newValue) {
		return
	}
	if hasOld {
		g.Stripped = true
	}
	secondArgument := ""
	if hasNew {
		secondArgument = ", " + literal
	}
	g.replace(call.Args[0].Range().End.Byte, call.CloseParenRange.Start.Byte, secondArgument)
}

// literal returns value converted to t, and the text of a literal for value. The text is
// empty if value does not fit t. The graft is marked as Lost in that case, and also if
// the literal does not give exactly the converted value.
func (g *grafter) literal(value cty.Value, t cty.Type) (cty.Value, string) {
	converted, err := g.Convert(value, t, g.cause)
	if err != nil {
		g.Lost = true
		return value, ""
	}
	text, reread, err := g.Spell(value, Constraint{Type: t}, g.cause)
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

// child returns the defaults for the attribute or element under key. A collection has
// one set of defaults for all its elements, whatever the key.
func child(d *typeexpr.Defaults, key string) *typeexpr.Defaults {
	switch {
	case d == nil:
		return nil
	case d.Type.IsCollectionType():
		return d.Children[""]
	}
	return d.Children[key]
}
