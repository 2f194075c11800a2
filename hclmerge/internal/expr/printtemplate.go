package expr

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// inSequence returns the text of an expression that is within an interpolation or a directive.
func (p *printer) inSequence(e hclsyntax.Expression) string {
	inner := printer{source: p.source, inString: true}
	inner.expression(e)
	return inner.String()
}

// template writes a template as a quoted string, or as a heredoc if Checkov could not read the string.
func (p *printer) template(e *hclsyntax.TemplateExpr) {
	var t templateBuilder
	p.addParts(&t, e)
	t.sequence("") // This ends the last part, which has no sequence.
	ps := t.parts
	if len(ps) == 2 && ps[0].literal == "" && ps[1].literal == "" {
		// Strip markers removed all the literal text, but the value is still a string.
		// A lone "${x}" would have the type of x, so an empty interpolation is added.
		ps = parts{ps[0], {sequence: `${""}`}, {}}
	}
	if p.inString || ps.fitQuotes() {
		p.write(ps.quoted())
	} else {
		p.write(ps.heredoc())
	}
}

// A templateBuilder collects the parts of a template.
type templateBuilder struct {
	parts   parts
	literal strings.Builder // the literal text since the last sequence
}

// sequence ends the current part with an interpolation or a directive.
func (t *templateBuilder) sequence(text string) {
	t.parts = append(t.parts, part{t.literal.String(), text})
	t.literal.Reset()
}

// addParts adds a template, or one of its parts.
func (p *printer) addParts(t *templateBuilder, e hclsyntax.Expression) {
	switch e := e.(type) {
	case *hclsyntax.TemplateExpr:
		for _, inner := range e.Parts {
			p.addParts(t, inner)
		}
		return
	case *hclsyntax.LiteralValueExpr:
		if e.Val.Type() == cty.String {
			t.literal.WriteString(e.Val.AsString())
			return
		}
	case *hclsyntax.ConditionalExpr:
		if bytes.HasPrefix(p.source[e.SrcRange.Start.Byte:], []byte("%{")) {
			t.sequence("%{ if " + p.inSequence(e.Condition) + " }")
			p.addParts(t, e.TrueResult)
			if !isEmptyString(e.FalseResult) {
				t.sequence("%{ else }")
				p.addParts(t, e.FalseResult)
			}
			t.sequence("%{ endif }")
			return
		}
	case *hclsyntax.TemplateJoinExpr:
		if loop, ok := e.Tuple.(*hclsyntax.ForExpr); ok {
			t.sequence("%{ " + loopStart(loop) + p.inSequence(loop.CollExpr) + " }")
			p.addParts(t, loop.ValExpr)
			t.sequence("%{ endfor }")
			return
		}
	}
	t.sequence("${" + p.inSequence(e) + "}")
}

func isEmptyString(e hclsyntax.Expression) bool {
	t, ok := e.(*hclsyntax.TemplateExpr)
	if !ok || !t.IsStringLiteral() {
		return false
	}
	value, _ := t.Value(nil) // A literal has no errors.
	return value.AsString() == ""
}
