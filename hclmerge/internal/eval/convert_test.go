package eval

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

var context = &hcl.EvalContext{Variables: map[string]cty.Value{
	"n": cty.NumberIntVal(2),
	"s": cty.StringVal("text"),
	"l": cty.TupleVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{"a": cty.True})}),
}}

// FuzzConvert checks that text keeps its value in the other syntax, both as a
// JSON string and as a native expression.
func FuzzConvert(f *testing.F) {
	for _, seed := range []string{
		"${n}", " ${~ n}", "$ ${~ n ~} \n \n%", "$$${n} %%{ $${~", "a\r${n}", "\ufeff${s}", "${n # c\n}",
		"%{ for v in l ~}\n ${v.a}\n%{~ endfor }", "${<<E\n${s}\nE\n}", "\"\\\t\x00",
		`[l[*].a, l.*.a, (n), -1, - 1, 007, 1e3, !true, null]`, `{ a = "$${b}", "c${n}" = 1, (s) = "${n}" }`,
		"{\n  a = <<-E\n    x ${s}\n  E\n  null = \"\\u0600\" # c\n}", `[for v in [1, 2] : "${v}"]`, `"\r$${s}"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) <= 300 {
			fromJSON(t, text, expr.Template, context)
			fromJSON(t, text, expr.Literal, nil)
			fromNative(t, text, expr.Template, context)
			fromNative(t, text, expr.Literal, nil)
		}
	})
}

func fromJSON(t *testing.T, text string, mode expr.Mode, ctx *hcl.EvalContext) {
	t.Helper()
	quoted, _ := json.Marshal(text)
	f := &source.File{Text: []byte(`{` + string(quoted) + `: [` + string(quoted) + `, ` + string(quoted) + `]}`), Syntax: source.JSON}
	if skim.CheckJSON(f.All(), func(string) bool { return false }) != nil {
		return
	}
	out := source.NewBuffer(0)
	errs := expr.ToNative(out, f.All(), mode, expr.Layout{EOL: "\n"})
	native, diags := hclsyntax.ParseExpression(out.Bytes(), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%s became %s: %v", f.Text, out.Bytes(), diags)
	}
	if original, diags := hcljson.ParseExpression(f.Text, ""); !diags.HasErrors() && cheap(native) {
		compare(t, original, native, ctx, errs, out)
	}
}

func fromNative(t *testing.T, text string, mode expr.Mode, ctx *hcl.EvalContext) {
	t.Helper()
	f := &source.File{Text: []byte("a = " + text + "\n")}
	if skim.Check(f.All()) != nil {
		return
	}
	file, diags := hclsyntax.ParseConfig(f.Text, "", hcl.InitialPos)
	body, ok := file.Body.(*hclsyntax.Body)
	if !ok || diags.HasErrors() || !cheap(body.Attributes["a"].Expr) {
		return
	}
	var value source.Span
	_ = skim.Items(f.All(), func(it *skim.Item) {
		if it.Start == 0 {
			value = f.Span(it.Value, it.End)
		}
	})
	out := source.NewBuffer(0)
	errs := expr.ToJSON(out, value, mode, expr.Layout{EOL: "\n"}, new(Evaluator).Literal)
	converted, diags := hcljson.ParseExpression(out.Bytes(), "")
	if diags.HasErrors() {
		t.Fatalf("%s became %s: %v", text, out.Bytes(), diags)
	}
	if len(errs) == 0 || !errs[0].Budget && utf8.Valid(value.Bytes()) {
		compare(t, body.Attributes["a"].Expr, converted, ctx, errs, out)
	}
}

func cheap(e hclsyntax.Expression) bool {
	m := measureExpression(e)
	return m.size*max(m.widest, 1) < 1e5
}

func compare(t *testing.T, original, converted hcl.Expression, ctx *hcl.EvalContext, errs []*expr.Error, out *source.Buffer) {
	t.Helper()
	want, diags := original.Value(ctx)
	if diags.HasErrors() {
		return
	}
	got, diags := converted.Value(ctx)
	if len(errs) > 0 || diags.HasErrors() {
		t.Fatalf("it became %s: %v %v", out.Bytes(), errs, diags)
	}
	// JSON that cannot compute has no lists, maps or typed nulls.
	wantText, _ := Format(want, source.Span{File: &source.File{}})
	gotText, _ := Format(got, source.Span{File: &source.File{}})
	if !want.RawEquals(got) && (ctx != nil || string(wantText.Bytes()) != string(gotText.Bytes())) {
		t.Fatalf("it became %s, which is %#v and not %#v", out.Bytes(), got, want)
	}
}
