package expr

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
)

// ToNative writes a JSON value as a native expression. What the engine would
// refuse is an error, and is written as plain text.
func ToNative(out *source.Buffer, v source.Span, mode Mode, l Layout) []*Error {
	w := nativeWriter{out: out}
	w.value(v, mode, l)
	return w.errs
}

type nativeWriter struct {
	out  *source.Buffer
	errs []*Error
}

func (w *nativeWriter) value(v source.Span, mode Mode, l Layout) {
	switch {
	case skim.IsEmpty(v):
		w.out.Copy(v.Head(1))
		w.out.Copy(v.Tail(1))
	case skim.IsObject(v):
		w.object(v, mode, l)
	case skim.IsArray(v):
		w.array(v, mode, l)
	case skim.IsString(v):
		w.text(w.string(v, mode, false), v)
	default:
		w.out.Copy(v)
	}
}

// text writes the native form of v, as a copy if it is the same.
func (w *nativeWriter) text(native string, v source.Span) {
	if native == string(v.Bytes()) {
		w.out.Copy(v)
	} else {
		w.out.Write(native, v)
	}
}

func (w *nativeWriter) array(v source.Span, mode Mode, l Layout) {
	tall := bytes.IndexByte(v.Bytes(), '\n') >= 0
	w.out.Copy(v.Head(1))
	separator := ""
	for m := range skim.Members(v) {
		if tall {
			w.out.Write(l.Deeper().Newline(), m.Key)
			w.value(m.Value, mode, l.Deeper())
			w.out.Write(",", m.Value.Tail(0))
		} else {
			w.out.Write(separator, m.Key)
			w.value(m.Value, mode, l)
			separator = ", "
		}
	}
	if tall {
		w.out.Write(l.Newline(), v.Tail(1))
	}
	w.out.Copy(v.Tail(1))
}

func (w *nativeWriter) object(v source.Span, mode Mode, l Layout) {
	w.out.Copy(v.Head(1))
	seen := map[string]bool{}
	for m := range skim.Members(v) {
		key := w.string(m.Key, mode, true)
		if seen[key] {
			w.errs = append(w.errs, &Error{At: m.Key, Reason: "this key is in the object twice, which JSON syntax does not allow"})
		}
		seen[key] = true
		w.out.Write(l.Deeper().Newline(), m.Key.Head(0))
		w.out.Write(key+" = ", m.Key)
		w.value(m.Value, mode.within(skim.Unquote(m.Key)), l.Deeper())
	}
	w.out.Write(l.Newline(), v.Tail(1))
	w.out.Copy(v.Tail(1))
}

func (w *nativeWriter) string(v source.Span, mode Mode, isKey bool) string {
	text := source.Computed(skim.Unquote(v), v)
	literal := Quote
	if isKey {
		literal = QuoteKey
	}
	switch mode {
	case Literal, Requirement:
		return literal(string(text.Bytes()))
	case Bare, BareOrTemplate:
		if bare, ok := bareExpression(text); ok {
			return bare
		}
		if mode == Bare {
			w.errs = append(w.errs, &Error{At: v, Reason: `this string must hold a bare reference, keyword or type, with no "${}" around it`})
			return Quote(string(text.Bytes()))
		}
	case Template:
	}
	if !bytes.ContainsAny(text.Bytes(), "$%"+source.BOM) {
		return literal(string(text.Bytes()))
	}
	native, err := template(text, !isKey)
	if err != nil {
		w.errs = append(w.errs, err)
		return Quote(string(text.Bytes()))
	}
	return native
}

// bareExpression returns the expression in text without what surrounds it, so
// that a comment there cannot reach past the argument.
func bareExpression(text source.Span) (string, bool) {
	p, err := Parse(text, Bare)
	if err != nil {
		return "", false
	}
	switch p.Expression.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.FunctionCallExpr, *hclsyntax.IndexExpr, *hclsyntax.RelativeTraversalExpr:
	default:
		if hcl.ExprAsKeyword(p.Expression) == "" {
			return "", false
		}
	}
	bare := p.Source(p.Expression)
	return string(bare.Bytes()), standsAlone(bare)
}

// standsAlone reports whether an expression means the same as an argument, an
// element of a tuple and a key of an object.
func standsAlone(e source.Span) bool {
	word := e.Bytes()
	if i := bytes.IndexAny(word, " \t\r\n.[(/#"); i >= 0 {
		word = word[:i]
	}
	startsFor := bytes.HasPrefix(word, []byte("for")) && (len(word) == 3 || !IsName(string(word)))
	return !startsFor && skim.FitsArgument(e)
}

// template returns the native string for a template. If unwrap is set, a lone
// interpolation becomes the expression in it, as people write it.
func template(text source.Span, unwrap bool) (string, *Error) {
	// Text that the skimmer cannot follow may still be a template to hcl.
	if err := skim.CheckTemplate(text); err != nil && (err.Limit || text.Len() > skim.Harmless) {
		return "", &Error{At: text, Reason: "in this template, " + err.Reason}
	}
	parsed, diags := hclsyntax.ParseTemplate(text.Bytes(), "", hcl.InitialPos)
	if err := FirstError(text, diags); err != nil {
		return "", err
	}
	parts := templateParts(text.Bytes())
	_, lone := parsed.(*hclsyntax.TemplateWrapExpr)
	if lone && unwrap {
		inner := parts[0].sequence[len("${") : len(parts[0].sequence)-len("}")]
		if e := source.Computed(inner, text).Trim(); standsAlone(e) && !bytes.Contains(e.Bytes(), []byte("<<")) && e.Bytes()[0] != '/' {
			return string(e.Bytes()), nil
		}
		return "(" + inner + ")", nil
	}
	var b strings.Builder
	for _, part := range parts {
		b.WriteString(escape(part.literal, part.sequence != ""))
		b.WriteString(part.sequence)
	}
	if !lone && len(parts) == 2 && b.String() == parts[0].sequence {
		// All the literal text was stripped, but it still makes this a string.
		b.WriteString(`${""}`)
	}
	return fmt.Sprintf(`"%s"`, b.String()), nil
}

// A templatePart is literal text, and the interpolation or directive after it.
type templatePart struct{ literal, sequence string }

// templateParts splits a valid template, and carries out its ~ strip markers:
// they stop at a line end here, but would cross a "\n" in a native string.
func templateParts(text []byte) []templatePart {
	tokens, _ := hclsyntax.LexTemplate(text, "", hcl.InitialPos)
	var (
		parts     []templatePart
		literal   []byte
		last      int // where the last token starts in literal
		opener    hclsyntax.Token
		depth     int
		stripNext bool
	)
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
			if depth == 1 {
				opener = token
				if bytes.HasSuffix(token.Bytes, []byte("~")) {
					literal = literal[:last+len(bytes.TrimRightFunc(literal[last:], unicode.IsSpace))]
				}
			}
		case hclsyntax.TokenTemplateSeqEnd:
			depth--
			if depth == 0 {
				inner := text[opener.Range.End.Byte:token.Range.Start.Byte]
				parts = append(parts, templatePart{string(literal), string(opener.Bytes[:2]) + string(inner) + "}"})
				literal, last, stripNext = nil, 0, token.Bytes[0] == '~'
			}
		case hclsyntax.TokenStringLit:
			if depth == 0 {
				s, _ := hclsyntax.ParseStringLiteralToken(token)
				if stripNext {
					s = strings.TrimLeftFunc(s, unicode.IsSpace)
				}
				last, stripNext = len(literal), false
				literal = append(literal, s...)
			}
		default:
		}
	}
	return append(parts, templatePart{literal: string(literal)})
}
