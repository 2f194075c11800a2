package eval

import (
	"math"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
)

// A measure is an upper bound on how large a value is.
type measure struct {
	size    float64 // the number of values within it; a long string or number counts as several
	widest  float64 // the number of elements in its largest collection
	objects float64 // the number of objects and maps within it
}

func stringSize(s string) float64 { return 1 + float64(len(s))/64 }

// exponent returns roughly the absolute decimal exponent of the number v: about 30 for both 1e30 and 1e-30.
func exponent(v cty.Value) float64 {
	binary := float64(v.AsBigFloat().MantExp(nil))
	return math.Floor(math.Abs(binary) * math.Log10(2))
}

var numeral = regexp.MustCompile(`^[+-]?[0-9.]+([eEpP][+-]?[0-9]+)?$`)

// measureValue returns the measure of v. The result hugeNumber is set if v holds a string
// that would convert to a number past the limit.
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
	m.size = 1
	m.widest = float64(v.LengthInt())
	for _, element := range v.Elements() {
		inner, huge := measureValue(element)
		m.size += inner.size
		m.widest = max(m.widest, inner.widest)
		m.objects += inner.objects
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
	for _, innerType := range inner {
		innerAttributes, innerNumeric := measureType(innerType)
		attributes = max(attributes, innerAttributes)
		numeric = numeric || innerNumeric
	}
	return attributes, numeric || t == cty.Number
}

func measureExpression(x hclsyntax.Expression) measure {
	m := measurer{frames: []frame{{variable: 1}}}
	_ = hclsyntax.Walk(x, &m) // The measurer reports nothing.
	return measure{size: m.frames[0].size, widest: m.widest}
}

// A measurer bounds the work of evaluating an expression, without evaluating it.
type measurer struct {
	frames []frame // one for each node being walked
	widest float64
}

// A frame is what a measurer knows of a node whose children it is walking.
type frame struct {
	size     float64 // the total size of the node's children so far
	first    float64 // the size of the first child, which in a "for" is the collection
	variable float64 // a bound on the size of any variable, which only a "for" can have set
	isLoop   bool
}

// Enter starts the frame of a node. It implements [hclsyntax.Walker].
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

// Exit adds the size of a node to its parent's frame. It implements [hclsyntax.Walker].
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
		// The rest of the loop is evaluated once for each element of the collection.
		size = f.first * (size - f.first)
		width = f.first
	case *hclsyntax.SplatExpr:
		size = f.first * (size - f.first)
	case *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.IndexExpr:
		// These may convert a string to a number, which also takes quadratic time.
		width = size
	}
	size = min(size, budget) // Any larger size is over the budget just the same.
	parent := &m.frames[len(m.frames)-1]
	parent.size += size
	if parent.first == 0 {
		parent.first = size
	}
	m.widest = max(m.widest, width)
	return nil
}

// growth bounds the size that applying the defaults d adds to one object of a value.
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

// measureSets bounds the number of values that go-cty hashes to convert v to t. go-cty
// sorts a set each time that it walks the set, and hashes two elements for each
// comparison. So each level of sets multiplies the work within that level.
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

// elementType returns the type that t has under a key, or the type any if t has no such element.
func elementType(t cty.Type, key cty.Value) cty.Type {
	switch {
	case t.IsCollectionType():
		return t.ElementType()
	case key.IsNull(): // The key is an element of a set, and may be null.
	case t.IsObjectType() && key.Type() == cty.String && t.HasAttribute(key.AsString()):
		return t.AttributeType(key.AsString())
	case t.IsTupleType() && key.Type() == cty.Number:
		if i, _ := key.AsBigFloat().Int64(); 0 <= i && i < int64(t.Length()) {
			return t.TupleElementType(int(i))
		}
	}
	return cty.DynamicPseudoType
}
