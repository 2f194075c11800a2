package expr

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Simplifier turns a constant expression, such as 1 + 1, into a literal.
type Simplifier func(source.Span) (source.Span, *Error)

// ToJSON writes a native expression as a JSON value. If a part cannot be written exactly,
// ToJSON returns an error for that part, and writes the part's text within "${}".
func ToJSON(out *source.Buffer, v source.Span, mode Mode, l Layout, simplify Simplifier) []*Error {
	p, err := Parse(v, mode)
	if err == nil && !utf8.Valid(v.Bytes()) {
		err = &Error{At: v, Reason: "this value is not UTF-8, and so cannot be written in JSON"}
	}
	if err != nil {
		out.Write(interpolation(v), v)
		return []*Error{err}
	}
	w := jsonWriter{simplify: simplify, out: out, Parsed: p}
	w.value(p.Expression, v, mode, l)
	return w.errs
}

type jsonWriter struct {
	Parsed
	simplify Simplifier
	out      *source.Buffer
	errs     []*Error
}

// value writes e, whose text is v.
func (w *jsonWriter) value(e hclsyntax.Expression, v source.Span, mode Mode, l Layout) {
	if bytes.IndexByte(v.Bytes(), '\n') < 0 {
		l.EOL = ""
	}
	switch e := e.(type) {
	case *hclsyntax.TupleConsExpr:
		list := l.List(w.out, "[]", v)
		for _, element := range e.Exprs {
			list.Next(w.Source(element))
			w.value(element, w.Source(element), mode, l.Deeper())
		}
		list.End()
		return
	case *hclsyntax.ObjectConsExpr:
		if keys, ok := w.keys(e, mode); ok {
			w.object(e, keys, v, mode, l)
			return
		}
	}
	if text, ok := scalar(e, v, mode); ok {
		w.out.Write(text, v)
		return
	}
	switch mode {
	case Template, BareOrTemplate:
		if wrap, ok := e.(*hclsyntax.TemplateWrapExpr); ok {
			w.out.Write(interpolation(w.Source(wrap.Wrapped)), v)
		} else {
			w.out.Write(interpolation(v), v)
		}
	case Bare:
		text := v.Bytes()
		if reference, ok := e.(*hclsyntax.ScopeTraversalExpr); ok {
			text = hclwrite.TokensForTraversal(reference.Traversal).Bytes() // JSON does not take the old a.0 for a[0].
		}
		w.out.Write(QuoteJSON(string(text)), v)
	case Literal, Requirement:
		w.constant(v, l)
	}
}

// keys returns the JSON keys of an object. It returns false if a key is computed or
// repeated, since the object then cannot be written as a JSON object.
func (w *jsonWriter) keys(e *hclsyntax.ObjectConsExpr, mode Mode) ([]string, bool) {
	keys := make([]string, len(e.Items))
	seen := map[string]bool{}
	for i, item := range e.Items {
		key, ok := w.key(item.KeyExpr, mode)
		normalized := cty.NormalizeString(key) // Two Unicode spellings are one key.
		if !ok || seen[normalized] {
			return nil, false
		}
		keys[i] = key
		seen[normalized] = true
	}
	return keys, true
}

// object writes e, whose text is v, as a JSON object with the given keys.
func (w *jsonWriter) object(e *hclsyntax.ObjectConsExpr, keys []string, v source.Span, mode Mode, l Layout) {
	list := l.List(w.out, "{}", v)
	for i, item := range e.Items {
		key := w.Source(item.KeyExpr)
		list.Next(key)
		w.out.Write(QuoteJSON(keys[i])+": ", key)
		w.value(item.ValueExpr, w.Source(item.ValueExpr), mode.within(keys[i]), l.Deeper())
	}
	list.End()
}

// key returns the text of the JSON key for e, or false if the key is computed. In the mode
// Bare, any expression can be a key, as aws.west is in a module's providers.
func (w *jsonWriter) key(e hclsyntax.Expression, mode Mode) (string, bool) {
	if word := hcl.ExprAsKeyword(e); word != "" {
		return word, true
	}
	if key, ok := e.(*hclsyntax.ObjectConsKeyExpr); ok {
		if text, ok := plainString(key.Wrapped, mode); ok {
			return text, true
		}
	}
	return string(w.Source(e).Bytes()), mode == Bare
}

// constant evaluates v and writes the result. It is for an argument whose JSON strings
// are literal text, and so cannot hold an expression.
func (w *jsonWriter) constant(v source.Span, l Layout) {
	text, err := w.simplify(v)
	if err != nil {
		w.errs = append(w.errs, err)
		w.out.Write(interpolation(v), v)
		return
	}
	w.errs = append(w.errs, ToJSON(w.out, text, Literal, l, w.simplify)...)
}

// scalar returns the JSON for e if it is a plain literal.
func scalar(e hclsyntax.Expression, v source.Span, mode Mode) (string, bool) {
	if text, ok := plainString(e, mode); ok {
		return QuoteJSON(text), true
	}
	if mode == Bare && hcl.ExprAsKeyword(e) != "" {
		return "", false // In this mode null is a name, as it is for the null provider.
	}
	switch e.(type) {
	case *hclsyntax.LiteralValueExpr, *hclsyntax.UnaryOpExpr:
		return string(v.Bytes()), json.Valid(v.Bytes())
	}
	return "", false
}

// plainString returns the text of a JSON string that means the same as e, if e
// is a string that interpolates nothing.
func plainString(e hclsyntax.Expression, mode Mode) (string, bool) {
	t, ok := e.(*hclsyntax.TemplateExpr)
	if !ok || !t.IsStringLiteral() {
		return "", false
	}
	value, _ := t.Value(nil) // A literal has no errors.
	text := value.AsString()
	if mode != Template && mode != BareOrTemplate {
		return text, true
	}
	escaped := templateEscaper.Replace(text)
	return escaped, isSafeAsTemplate(text, escaped != text)
}

// isSafeAsTemplate reports whether hcl reads literal text back from a JSON template
// exactly and quickly. Set hasEscapes if the template needs $${ or %%{.
func isSafeAsTemplate(text string, hasEscapes bool) bool {
	if strings.HasPrefix(text, source.BOM) {
		return false // A JSON template drops a leading byte order mark.
	}
	if hasEscapes {
		// Not every escape reads back after a lone CR, or after another $ or %.
		if strings.Contains(text, "\r") || strings.Contains(text, "$$") || strings.Contains(text, "%%") {
			return false
		}
	}
	// Each line of a template is a piece to hcl, and hcl is slow on many pieces.
	return strings.Count(text, "\n") < skim.MaxPieces/10
}

var templateEscaper = strings.NewReplacer("${", "$${", "%{", "%%{")

// interpolation returns the JSON string that evaluates the native text v.
func interpolation(v source.Span) string {
	text := string(v.Bytes())
	if strings.Contains(text, "<<") && strings.Contains(text, "\n") {
		text += "\n" // The text may end in a heredoc's marker, which needs a line end after it.
	}
	return QuoteJSON("${" + text + "}")
}
