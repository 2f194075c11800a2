package expr

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// ToNative writes a JSON value as a native expression. If the engine would refuse a part
// of the value, ToNative returns an error for that part, and writes the part as plain text.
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
		w.text(w.string(v, skim.Unquote(v), mode, false), v)
	default:
		w.text(withoutExponent(string(v.Bytes())), v)
	}
}

// text writes native, which is the native form of v. If the two texts are the same, v is
// copied instead, so that each byte keeps its own origin.
func (w *nativeWriter) text(native string, v source.Span) {
	if native == string(v.Bytes()) {
		w.out.Copy(v)
	} else {
		w.out.Write(native, v)
	}
}

func (w *nativeWriter) array(v source.Span, mode Mode, l Layout) {
	isMultiline := bytes.IndexByte(v.Bytes(), '\n') >= 0
	w.out.Copy(v.Head(1))
	separator := ""
	for m := range skim.Members(v) {
		if isMultiline {
			w.out.Write(l.Deeper().Newline(), m.Key)
			w.value(m.Value, mode, l.Deeper())
			w.out.Write(",", m.Value.Tail(0))
		} else {
			w.out.Write(separator, m.Key)
			w.value(m.Value, mode, l)
			separator = ", "
		}
	}
	if isMultiline {
		w.out.Write(l.Newline(), v.Tail(1))
	}
	w.out.Copy(v.Tail(1))
}

func (w *nativeWriter) object(v source.Span, mode Mode, l Layout) {
	w.out.Copy(v.Head(1))
	inner := l.Deeper()
	seen := map[string]bool{}
	for m := range skim.Members(v) {
		name := skim.Unquote(m.Key)
		key := withoutQuotes(w.string(m.Key, name, mode, true))
		normalized := cty.NormalizeString(strings.Trim(key, `"`)) // Two Unicode spellings are one key.
		if seen[normalized] {
			w.errs = append(w.errs, &Error{At: m.Key, Reason: "this key is in the object twice, which JSON syntax does not allow"})
		}
		if key[0] == '(' && len(seen) > 0 {
			w.out.Join(",") // Without a comma, Checkov would read the previous value and this key as a function call.
		}
		seen[normalized] = true
		w.out.Write(inner.Newline(), m.Key.Head(0))
		w.out.Write(key+" = ", m.Key)
		w.value(m.Value, mode.within(name), inner)
	}
	w.out.Write(l.Newline(), v.Tail(1))
	w.out.Copy(v.Tail(1))
}

// string returns the native form of the JSON string v, whose text is text.
func (w *nativeWriter) string(v source.Span, text string, mode Mode, isKey bool) string {
	literal := Quote
	if isKey {
		literal = QuoteKey
	}
	switch mode {
	case Literal, Requirement:
		return literal(text)
	case Bare, BareOrTemplate:
		if bare, ok := bareExpression(source.Computed(text, v)); ok {
			return bare
		}
		if mode == Bare {
			const reason = `this string must hold a bare reference, keyword or type, with nothing such as "${}" around it`
			w.errs = append(w.errs, &Error{At: v, Reason: reason})
			return Quote(text)
		}
	case Template:
	}
	if !strings.Contains(text, "${") && !strings.Contains(text, "%{") && !strings.HasPrefix(text, source.BOM) {
		return literal(text)
	}
	native, unwrapped, err := template(text, v)
	switch {
	case err != nil:
		w.errs = append(w.errs, err)
		return Quote(text)
	case unwrapped && isKey:
		return "(" + native + ")"
	}
	return native
}

// bareExpression returns the native form of the reference, keyword or type in text. It
// returns false if text holds anything else.
func bareExpression(text source.Span) (string, bool) {
	written := string(text.Bytes())
	if isReference(written) {
		return written, true
	}
	p, err := Parse(text, Bare)
	if err != nil {
		return "", false
	}
	if !mayBeBare(p.Expression) {
		return "", false
	}
	if isPlain(written) {
		return strings.TrimSpace(written), true
	}
	out := printer{source: text.Bytes(), bare: true}
	out.expression(p.Expression)
	native := out.String()
	// At the start of a tuple or an object, the name "for" would begin a loop.
	return native, !startsWithFor(native)
}

// mayBeBare reports whether e has the form of a reference, a keyword or a type.
func mayBeBare(e hclsyntax.Expression) bool {
	switch e.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.FunctionCallExpr, *hclsyntax.IndexExpr, *hclsyntax.RelativeTraversalExpr:
		return true
	}
	return hcl.ExprAsKeyword(e) != ""
}

// startsWithFor reports whether the first name in text is "for", as in for.x but not in format.x.
func startsWithFor(text string) bool {
	const word = "for"
	if !strings.HasPrefix(text, word) {
		return false
	}
	isLongerName := len(text) > len(word) && IsName(text[:len(word)+1])
	return !isLongerName
}

// isReference reports whether text is only names with dots between them.
func isReference(text string) bool {
	for name := range strings.SplitSeq(text, ".") {
		if !IsName(name) {
			return false
		}
	}
	return isPlain(text)
}
