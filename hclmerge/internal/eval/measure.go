package eval

import (
	"cmp"
	"math"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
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
	m := measurer{frames: []frame{{variable: 1}}}
	_ = hclsyntax.Walk(x, &m) // The measurer reports nothing.
	return measure{size: m.frames[0].size, widest: m.widest}
}

// A measurer bounds the work of evaluating an expression, without doing it.
type measurer struct {
	frames []frame // one for each node being walked
	widest float64
}

type frame struct {
	size     float64 // of the node's parts so far
	first    float64 // of its first part, which in a "for" is the collection
	variable float64 // a bound on any variable, which only a "for" can have set
	isLoop   bool
}

func (m *measurer) Enter(n hclsyntax.Node) hcl.Diagnostics {
	parent := m.frames[len(m.frames)-1]
	f := frame{variable: parent.variable}
	if parent.isLoop {
		f.variable = max(f.variable, parent.first)
	}
	_, f.isLoop = n.(*hclsyntax.ForExpr)
	m.frames = append(m.frames, f)
	return nil
}

func (m *measurer) Exit(n hclsyntax.Node) hcl.Diagnostics {
	f := m.frames[len(m.frames)-1]
	m.frames = m.frames[:len(m.frames)-1]
	size, width := 1+f.size, 0.0
	switch n := n.(type) {
	case *hclsyntax.LiteralValueExpr:
		literal, _ := measureValue(n.Val)
		size = literal.size
	case *hclsyntax.ScopeTraversalExpr:
		size = f.variable
	case *hclsyntax.TupleConsExpr:
		width = float64(len(n.Exprs))
	case *hclsyntax.ObjectConsExpr:
		width = float64(len(n.Items))
	case *hclsyntax.ForExpr:
		size, width = f.first*(size-f.first), f.first
	case *hclsyntax.SplatExpr:
		size = f.first * (size - f.first)
	case *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.IndexExpr:
		// These read a string as a number, in time that is quadratic too.
		width = size
	}
	size = min(size, budget) // Past that, all are alike.
	parent := &m.frames[len(m.frames)-1]
	parent.size, parent.first = parent.size+size, cmp.Or(parent.first, size)
	m.widest = max(m.widest, width)
	return nil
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

// measureSets bounds the values that go-cty hashes to convert v to t. It sorts a
// set each time that it walks one, and hashes two elements for each comparison,
// so each level of sets multiplies the work within it.
func measureSets(v cty.Value, t cty.Type, inSet bool) (hashed float64) {
	if v.IsNull() || !v.CanIterateElements() {
		if inSet {
			return 1
		}
		return 0
	}
	isSet := t.IsSetType() || v.Type().IsSetType()
	for key, element := range v.Elements() {
		hashed += measureSets(element, elementType(t, key), inSet || isSet)
	}
	if isSet {
		hashed *= 1 + 2*math.Log2(max(float64(v.LengthInt()), 1))
	}
	return hashed
}

// elementType returns the type that t has under a key.
func elementType(t cty.Type, key cty.Value) cty.Type {
	switch {
	case t.IsCollectionType():
		return t.ElementType()
	case key.IsNull():
	case t.IsObjectType() && key.Type() == cty.String && t.HasAttribute(key.AsString()):
		return t.AttributeType(key.AsString())
	case t.IsTupleType() && key.Type() == cty.Number:
		if i, _ := key.AsBigFloat().Int64(); 0 <= i && i < int64(t.Length()) {
			return t.TupleElementType(int(i))
		}
	}
	return cty.DynamicPseudoType
}
