package expr

import (
	"math"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
)

// A measure bounds a value from above.
type measure struct{ size, widest, objects float64 }

func stringSize(s string) float64 { return 1 + float64(len(s))/64 }

// exponent returns about how many digits from the point the number v starts.
func exponent(v cty.Value) float64 {
	return math.Floor(math.Abs(float64(v.AsBigFloat().MantExp(nil))) * math.Log10(2))
}

var numeral = regexp.MustCompile(`^[+-]?[0-9.]+([eEpP][+-]?[0-9]+)?$`)

func measureValue(v cty.Value) (m measure, hugeNumber bool) {
	switch t := v.Type(); {
	case v.IsNull() || t == cty.Bool:
		return measure{size: 1}, false
	case t == cty.Number:
		return measure{size: 1 + exponent(v)/10}, false
	case t == cty.String:
		s := v.AsString()
		return measure{size: stringSize(s)}, numeral.MatchString(s) && skim.HugeNumber([]byte(s))
	case t.IsObjectType() || t.IsMapType():
		m.objects = 1
	}
	m.size, m.widest = 1, float64(v.LengthInt())
	for _, element := range v.Elements() {
		inner, huge := measureValue(element)
		m = measure{m.size + inner.size, max(m.widest, inner.widest), m.objects + inner.objects}
		hugeNumber = hugeNumber || huge
	}
	return m, hugeNumber
}

// measureType returns the most attributes that an object in t has, and whether
// t has a number in it.
func measureType(t cty.Type) (attributes float64, numeric bool) {
	var inner []cty.Type
	switch {
	case t.IsCollectionType():
		inner = []cty.Type{t.ElementType()}
	case t.IsTupleType():
		inner = t.TupleElementTypes()
	case t.IsObjectType():
		for _, attribute := range t.AttributeTypes() {
			inner = append(inner, attribute)
		}
		attributes = float64(len(inner))
	}
	for _, t := range inner {
		n, has := measureType(t)
		attributes, numeric = max(attributes, n), numeric || has
	}
	return attributes, numeric || t == cty.Number
}

func measureExpression(x hclsyntax.Expression) measure {
	m := measurer{sizes: []float64{0}, element: []float64{1}}
	_ = hclsyntax.Walk(x, &m) // The measurer reports nothing.
	return measure{size: m.sizes[0], widest: m.widest}
}

// A measurer bounds the work of evaluating an expression, without doing it.
type measurer struct {
	sizes   []float64 // for each node being walked, the size of its parts so far
	element []float64 // for each enclosing "for", a bound on its variables
	loops   []*hclsyntax.ForExpr
	widest  float64
}

func (m *measurer) Enter(n hclsyntax.Node) hcl.Diagnostics {
	m.sizes = append(m.sizes, 0)
	if loop, ok := n.(*hclsyntax.ForExpr); ok {
		m.loops = append(m.loops, loop)
	}
	return nil
}

func (m *measurer) Exit(n hclsyntax.Node) hcl.Diagnostics {
	size := 1 + pop(&m.sizes)
	switch n := n.(type) {
	case *hclsyntax.LiteralValueExpr:
		literal, _ := measureValue(n.Val)
		size = literal.size
	case *hclsyntax.ScopeTraversalExpr:
		size = m.element[len(m.element)-1]
	case *hclsyntax.TupleConsExpr:
		m.widest = max(m.widest, float64(len(n.Exprs)))
	case *hclsyntax.ObjectConsExpr:
		m.widest = max(m.widest, float64(len(n.Items)))
	case *hclsyntax.ForExpr:
		pop(&m.loops)
		length := pop(&m.element)
		size *= length
		m.widest = max(m.widest, length)
	case *hclsyntax.SplatExpr:
		size *= size
	case *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.IndexExpr:
		// These read a string as a number, in time that is quadratic too.
		m.widest = max(m.widest, size)
	}
	if last := len(m.loops) - 1; last >= 0 && len(m.element) == last+1 && isCollectionOf(m.loops[last], n) {
		m.element = append(m.element, max(size, m.element[last]))
	}
	m.sizes[len(m.sizes)-1] += size
	return nil
}

func isCollectionOf(loop *hclsyntax.ForExpr, n hclsyntax.Node) bool {
	e, ok := n.(hclsyntax.Expression)
	return ok && e == loop.CollExpr
}

// growth bounds what applying d adds to one object of a value.
func growth(d *typeexpr.Defaults) (total float64) {
	if d == nil {
		return 0
	}
	for name, value := range d.DefaultValues {
		if _, nested := d.Children[name]; !nested {
			m, _ := measureValue(value)
			total += m.size
		}
	}
	for name, child := range d.Children {
		m := measure{objects: 1}
		if value, ok := d.DefaultValues[name]; ok {
			m, _ = measureValue(value)
		}
		total += m.size + max(m.objects, 1)*growth(child)
	}
	return total
}

func pop[T float64 | *hclsyntax.ForExpr](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}
