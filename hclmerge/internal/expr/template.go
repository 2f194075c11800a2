package expr

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// template returns the native form of text, which is the template in the JSON string at
// the given place. A lone interpolation is unwrapped, as people would write it: "${var.x}"
// becomes var.x. The result unwrapped is set in that case.
func template(text string, at source.Span) (native string, unwrapped bool, err *Error) {
	if parts, ok := plainParts(text); ok {
		if len(parts) == 2 && parts[0].sequence == text {
			return strings.TrimSpace(text[len("${") : len(text)-len("}")]), true, nil
		}
		if parts.fitQuotes() {
			return parts.quoted(), false, nil
		}
	}
	// Text that the skimmer cannot follow may still be a template to hcl. So hcl gets
	// such text too, if the text is short enough to be harmless.
	span := source.Computed(text, at)
	if err := skim.CheckTemplate(span); err != nil && (err.Limit || len(text) > skim.Harmless) {
		return "", false, &Error{At: at, Reason: "in this template, " + err.Reason}
	}
	parsed, diags := hclsyntax.ParseTemplate(span.Bytes(), "", hcl.InitialPos)
	if err := FirstError(at, diags); err != nil {
		return "", false, err
	}
	p := printer{source: span.Bytes()}
	lone, ok := parsed.(*hclsyntax.TemplateWrapExpr)
	if !ok {
		p.expression(parsed)
		return p.String(), false, nil
	}
	p.expression(lone.Wrapped)
	if p.hasOddName { // Checkov does not look at the names within a string.
		return `"${` + p.inSequence(lone.Wrapped) + `}"`, false, nil
	}
	return p.String(), true, nil
}

// A part of a template is literal text, and the sequence after the text. A sequence is
// an interpolation or a directive. Only the last part has no sequence.
type part struct{ literal, sequence string }

// parts is a whole template.
type parts []part

// plainParts splits a template that has no escape or directive, and only plain
// expressions. It saves a parse by hcl, which is most of the cost of converting.
func plainParts(text string) (found parts, ok bool) {
	hasEscapeOrDirective := strings.Contains(text, "$${") || strings.Contains(text, "%{")
	if hasEscapeOrDirective || strings.Contains(text, "\r") || strings.HasPrefix(text, source.BOM) {
		return nil, false
	}
	for {
		literal, rest, more := strings.Cut(text, "${")
		if !more {
			return append(found, part{literal: literal}), true
		}
		n := skim.PlainExpression(rest)
		if n == 0 || !strings.HasPrefix(rest[n:], "}") || hasMarker(rest[:n]) {
			return nil, false
		}
		end := len(literal) + len("${") + n + len("}")
		found = append(found, part{literal: literal, sequence: text[len(literal):end]})
		text = text[end:]
	}
}

// fitQuotes reports whether Checkov can read the template as a quoted string.
func (ps parts) fitQuotes() bool {
	return !slices.ContainsFunc(ps, func(p part) bool { return p.sequence != "" && !fitsQuotes(p.sequence) })
}

// quoted returns the template as a quoted string.
func (ps parts) quoted() string {
	var b strings.Builder
	b.WriteByte('"')
	for _, p := range ps {
		b.WriteString(escape(p.literal, p.sequence != ""))
		b.WriteString(p.sequence)
	}
	b.WriteByte('"')
	return b.String()
}

// heredoc returns the template as a heredoc, the only form that Checkov does not look
// into. The parentheses around the heredoc let it stand anywhere in an expression.
func (ps parts) heredoc() string {
	const marker = "EOT"
	var b strings.Builder
	b.WriteString("(<<" + marker + "\n")
	for _, p := range ps {
		for line := range strings.Lines(p.literal) {
			text := strings.TrimSuffix(line, "\n")
			// A heredoc has no escapes, so a line that needs an escape goes in an interpolated string.
			if escaped := escape(text, true); escaped != text || strings.Contains(text, marker) {
				b.WriteString(`${"` + escaped + `"}` + line[len(text):])
			} else {
				b.WriteString(line)
			}
		}
		b.WriteString(p.sequence)
	}
	if !strings.HasSuffix(ps[len(ps)-1].literal, "\n") {
		b.WriteString(`${""~}` + "\n") // The ~ strips the line end that the closing marker needs.
	}
	b.WriteString(marker + "\n)")
	return b.String()
}
