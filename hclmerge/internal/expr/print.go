package expr

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A printer writes a parsed expression anew, in a spelling that scanners read.
// Comments and line ends go, and hcl has carried out the ~ strip markers.
type printer struct {
	strings.Builder
	source     []byte // what the expression was parsed from
	inString   bool
	bare       bool // the engine reads the expression as it is written, and not for its value
	hasOddName bool // it has written a name that Checkov cannot read
}

var operators = map[*hclsyntax.Operation]string{
	hclsyntax.OpLogicalOr: "||", hclsyntax.OpLogicalAnd: "&&", hclsyntax.OpLogicalNot: "!",
	hclsyntax.OpEqual: "==", hclsyntax.OpNotEqual: "!=",
	hclsyntax.OpGreaterThan: ">", hclsyntax.OpGreaterThanOrEqual: ">=", hclsyntax.OpLessThan: "<", hclsyntax.OpLessThanOrEqual: "<=",
	hclsyntax.OpAdd: "+", hclsyntax.OpSubtract: "-", hclsyntax.OpMultiply: "*", hclsyntax.OpDivide: "/", hclsyntax.OpModulo: "%",
	hclsyntax.OpNegate: "-",
}

// IsSame reports whether two values, of either syntax, are the same expression.
func IsSame(a, b source.Span, mode Mode) bool {
	var texts [2]string
	for i, v := range []source.Span{a, b} {
		parsed, err := Parse(v, mode)
		if err != nil {
			return false
		}
		p := printer{source: parsed.Text.Bytes()}
		p.expression(parsed.Expression)
		texts[i] = p.String()
	}
	return texts[0] == texts[1]
}

func (p *printer) write(text string) { _, _ = p.WriteString(text) }

// between writes an expression with text on each side.
func (p *printer) between(before string, e hclsyntax.Expression, after string) {
	p.write(before)
	p.expression(e)
	p.write(after)
}

func (p *printer) expression(e hclsyntax.Expression) {
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		p.literal(e.Val)
	case *hclsyntax.ParenthesesExpr:
		p.between("(", e.Expression, ")")
	case *hclsyntax.ScopeTraversalExpr:
		p.reference(e)
	case *hclsyntax.RelativeTraversalExpr:
		p.expression(e.Source)
		p.traversal(e.Traversal)
	case *hclsyntax.IndexExpr:
		p.expression(e.Collection)
		p.between("[", e.Key, "]")
	case *hclsyntax.SplatExpr:
		p.splat(e)
	case *hclsyntax.AnonSymbolExpr: // The element of a splat.
	case *hclsyntax.UnaryOpExpr:
		if _, twice := e.Val.(*hclsyntax.UnaryOpExpr); twice {
			p.between(operators[e.Op]+"(", e.Val, ")")
		} else {
			p.between(operators[e.Op], e.Val, "")
		}
	case *hclsyntax.BinaryOpExpr:
		p.expression(e.LHS)
		p.between(" "+operators[e.Op]+" ", e.RHS, "")
	case *hclsyntax.ConditionalExpr:
		p.expression(e.Condition)
		p.between(" ? ", e.TrueResult, " : ")
		p.expression(e.FalseResult)
	case *hclsyntax.FunctionCallExpr:
		p.name(e.Name)
		p.list("(", e.Args)
		p.ellipsisIf(e.ExpandFinal)
		p.write(")")
	case *hclsyntax.TupleConsExpr:
		p.list("[", e.Exprs)
		p.write("]")
	case *hclsyntax.ObjectConsExpr:
		p.object(e)
	case *hclsyntax.ObjectConsKeyExpr:
		if key := hcl.ExprAsKeyword(e); key != "" && !isASCII(key) && !p.bare {
			p.write(Quote(key))
		} else if key != "" {
			p.write(key)
		} else {
			p.expression(e.Wrapped)
		}
	case *hclsyntax.ForExpr:
		p.loop(e)
	case *hclsyntax.TemplateWrapExpr:
		p.between("(", e.Wrapped, ")")
	case *hclsyntax.TemplateExpr:
		p.template(e)
	default:
		panic(fmt.Sprintf("hcl has a new kind of expression, %T", e))
	}
}

func (p *printer) literal(v cty.Value) {
	switch {
	case v.IsNull():
		p.write("null")
	case v.Type() == cty.String:
		p.write(Quote(v.AsString()))
	case v.Type() == cty.Bool:
		p.write(strconv.FormatBool(v.True()))
	default:
		p.write(v.AsBigFloat().Text('f', -1))
	}
}

func (p *printer) name(name string) {
	p.hasOddName = p.hasOddName || !isASCII(name)
	p.write(name)
}

// reference hides one with an odd name in a string, where Checkov does not look.
func (p *printer) reference(e *hclsyntax.ScopeTraversalExpr) {
	var inner printer
	inner.traversal(e.Traversal)
	if inner.hasOddName && !p.inString && !p.bare {
		p.write(`"${` + inner.String() + `}"`)
	} else {
		p.write(inner.String())
	}
}

func (p *printer) traversal(steps hcl.Traversal) {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			p.hasOddName = p.hasOddName || step.Name == "for" || step.Name == "if" || step.Name == "in"
			p.name(step.Name)
		case hcl.TraverseAttr:
			p.name("." + step.Name)
		case hcl.TraverseIndex:
			p.write("[")
			p.literal(step.Key)
			p.write("]")
		}
	}
}

// splat keeps the old form a.*.b, which takes in an index only as a.*.b.0.
func (p *printer) splat(e *hclsyntax.SplatExpr) {
	p.expression(e.Source)
	if p.source[e.MarkerRange.Start.Byte] == '[' {
		p.between("[*]", e.Each, "")
		return
	}
	p.write(".*")
	each, ok := e.Each.(*hclsyntax.RelativeTraversalExpr)
	for i := 0; ok && i < len(each.Traversal); i++ {
		if index, ok := each.Traversal[i].(hcl.TraverseIndex); ok {
			p.write(".")
			p.literal(index.Key)
		} else {
			p.traversal(each.Traversal[i : i+1])
		}
	}
}

func (p *printer) list(opener string, elements []hclsyntax.Expression) {
	p.write(opener)
	separator := ""
	for _, e := range elements {
		p.between(separator, e, "")
		separator = ", "
	}
}

func (p *printer) ellipsisIf(expands bool) {
	if !expands {
		return
	}
	if last := p.String()[p.Len()-1]; '0' <= last && last <= '9' {
		p.write(" ") // A number would take in the dots.
	}
	p.write("...")
}

func (p *printer) object(e *hclsyntax.ObjectConsExpr) {
	if len(e.Items) == 0 {
		p.write("{}")
		return
	}
	separator := "{ "
	for _, item := range e.Items {
		p.between(separator, item.KeyExpr, " = ")
		p.expression(item.ValueExpr)
		separator = ", "
	}
	p.write(" }")
}

func (p *printer) loop(e *hclsyntax.ForExpr) {
	opener, closer := "[", "]"
	if e.KeyExpr != nil {
		opener, closer = "{ ", " }"
	}
	p.write(opener)
	p.name(loopStart(e))
	p.between("", e.CollExpr, " : ")
	if e.KeyExpr != nil {
		p.between("", e.KeyExpr, " => ")
	}
	p.expression(e.ValExpr)
	p.ellipsisIf(e.Group)
	if e.CondExpr != nil {
		p.between(" if ", e.CondExpr, "")
	}
	p.write(closer)
}

func loopStart(e *hclsyntax.ForExpr) string {
	if e.KeyVar != "" {
		return "for " + e.KeyVar + ", " + e.ValVar + " in "
	}
	return "for " + e.ValVar + " in "
}
