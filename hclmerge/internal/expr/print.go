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

// A printer writes a parsed expression anew, in a spelling that scanners read. The
// result has no comments or line ends, and no ~ strip markers, which hcl has already applied.
type printer struct {
	strings.Builder
	source     []byte // what the expression was parsed from
	inString   bool   // the expression is within an interpolation or a directive
	bare       bool   // the engine reads the expression as it is written, and not for its value
	hasOddName bool   // the output has a name that Checkov cannot read
}

var operators = map[*hclsyntax.Operation]string{
	hclsyntax.OpLogicalOr:          "||",
	hclsyntax.OpLogicalAnd:         "&&",
	hclsyntax.OpLogicalNot:         "!",
	hclsyntax.OpEqual:              "==",
	hclsyntax.OpNotEqual:           "!=",
	hclsyntax.OpGreaterThan:        ">",
	hclsyntax.OpGreaterThanOrEqual: ">=",
	hclsyntax.OpLessThan:           "<",
	hclsyntax.OpLessThanOrEqual:    "<=",
	hclsyntax.OpAdd:                "+",
	hclsyntax.OpSubtract:           "-",
	hclsyntax.OpMultiply:           "*",
	hclsyntax.OpDivide:             "/",
	hclsyntax.OpModulo:             "%",
	hclsyntax.OpNegate:             "-",
}

// IsSame reports whether two values, of either syntax, are the same expression.
func IsSame(a, b source.Span, mode Mode) bool {
	textA, ok := reprint(a, mode)
	if !ok {
		return false
	}
	textB, ok := reprint(b, mode)
	return ok && textA == textB
}

// reprint returns a value in the printer's spelling, or false if the value does not parse.
func reprint(v source.Span, mode Mode) (string, bool) {
	parsed, err := Parse(v, mode)
	if err != nil {
		return "", false
	}
	p := printer{source: parsed.Text.Bytes()}
	p.expression(parsed.Expression)
	return p.String(), true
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
	case *hclsyntax.AnonSymbolExpr: // This stands for the element of a splat, and has no text.
	case *hclsyntax.UnaryOpExpr:
		if _, twice := e.Val.(*hclsyntax.UnaryOpExpr); twice { // Checkov cannot read two signs in a row.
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
		p.key(e)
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

// key writes the key of an object. A bare key beyond ASCII is quoted, so that Checkov can read it.
func (p *printer) key(e *hclsyntax.ObjectConsKeyExpr) {
	switch word := hcl.ExprAsKeyword(e); {
	case word == "":
		p.expression(e.Wrapped)
	case isASCII(word) || p.bare:
		p.write(word)
	default:
		p.write(Quote(word))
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

// name writes text that holds names, and sets hasOddName if the text goes beyond ASCII.
func (p *printer) name(name string) {
	p.hasOddName = p.hasOddName || !isASCII(name)
	p.write(name)
}

// reference writes a reference. If the reference has a name that Checkov cannot read, it
// is wrapped in "${}", since Checkov does not look at the names within a string.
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
			if step.Name == "for" || step.Name == "if" || step.Name == "in" {
				p.hasOddName = true // Checkov takes these words only as keywords.
			}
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

// splat writes a splat in the form that the source has: a[*].b, or the old form a.*.b.
// An index is within a splat of the old form only if it is written with a dot, as in a.*.b.0.
func (p *printer) splat(e *hclsyntax.SplatExpr) {
	p.expression(e.Source)
	if p.source[e.MarkerRange.Start.Byte] == '[' {
		p.between("[*]", e.Each, "")
		return
	}
	p.write(".*")
	each, ok := e.Each.(*hclsyntax.RelativeTraversalExpr)
	if !ok {
		return
	}
	for i, step := range each.Traversal {
		if index, ok := step.(hcl.TraverseIndex); ok {
			p.write(".")
			p.literal(index.Key)
		} else {
			p.traversal(each.Traversal[i : i+1])
		}
	}
}

// list writes an opening bracket and the elements. The caller writes the closing bracket.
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
		p.write(" ") // Without the space, the dots would be read as part of a number.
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
