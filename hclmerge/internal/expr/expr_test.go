package expr

import (
	"bytes"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// FuzzConvert, in package eval, checks that conversion keeps values. These tests
// pin how it spells them.

func spanOf(text string, syntax source.Syntax) source.Span {
	return (&source.File{Text: []byte(text), Syntax: syntax}).All()
}

func TestToNative(t *testing.T) {
	for _, c := range []struct {
		json  string
		mode  Mode
		want  string
		fails bool
	}{
		{`"${var.a}"`, Template, `var.a`, false},
		{`"a ${b}\n"`, Template, `"a ${b}\n"`, false},
		{`"a ${~ b ~} c"`, Template, `"a${b}c"`, false},
		{`"${var.a}"`, Literal, `"$${var.a}"`, false},
		{`["a.b", "list(string)"]`, Bare, `[a.b, list(string)]`, false},
		{`{"a": 1, "b c": null, "for": []}`, Template, "{\n  a = 1\n  \"b c\" = null\n  \"for\" = []\n}", false},
		{`{"configuration_aliases": ["p.a"], "source": "a/p"}`, Requirement, "{\n  configuration_aliases = [p.a]\n  source = \"a/p\"\n}", false},
		{`"${a}"`, Bare, `"$${a}"`, true},
		{`"${"`, Template, `"\u0024{"`, true},

		// Spellings that Checkov reads.
		{`[1e5, -1.5e-07, "${2e3 + 1}"]`, Template, `[100000, -0.00000015, 2000 + 1]`, false},
		{`{"a": "${b}", "${c}": 1, "if": 2, "é": 3}`, Template, "{\n  a = b,\n  (c) = 1\n  \"if\" = 2\n  \"é\" = 3\n}", false},
		{`"${!!a # why\n}"`, Template, `!(!a)`, false},
		{`"${f(local.é)}"`, Template, `f("${local.é}")`, false},
		{`{"a\"\\": 1}`, Template, "{\n  \"a\\u0022\\\\\" = 1\n}", false},
		{`"object({é=bool})"`, Bare, `object({ é = bool })`, false},
		{`"a = <<b"`, Template, `"a = \u003c<b"`, false},
		{`"%{ if a == \"x\" }y%{ endif }"`, Template, "(<<EOT\n%{ if a == \"x\" }y%{ endif }${\"\"~}\nEOT\n)", false},
		{`"\"${f({}, \"x\")}\n"`, Template, "(<<EOT\n${\"\\\"\"}${f({}, \"x\")}\nEOT\n)", false},

		// No string becomes a waiver.
		{`"checkov:skip=A ${f(\"a #trivy:ignore:B c\")}"`, Template, `"checkov\u003askip=A ${f("a #trivy\u003aignore:B c")}"`, false},
		{`"aquasec/trivy:0.70"`, Template, `"aquasec/trivy:0.70"`, false},
	} {
		out := source.NewBuffer(0)
		errs := ToNative(out, spanOf(c.json, source.JSON), c.mode, Layout{EOL: "\n", Unit: "  "})
		if got := string(out.Bytes()); got != c.want || (len(errs) > 0) != c.fails {
			t.Errorf("%s: got %s, %v; want %s", c.json, got, errs, c.want)
		}
	}
}

// A template with a quote in a directive becomes a heredoc, which a line of the
// template's own text must not end.
func TestALineThatEqualsTheMarkerDoesNotEndAHeredoc(t *testing.T) {
	for _, line := range []string{"EOT", "  EOT", "EOT "} {
		text := "%{ if \"x\" != \"\" }a\n" + line + "\nb%{ endif }"
		out := source.NewBuffer(0)
		errs := ToNative(out, spanOf(QuoteJSON(text), source.JSON), Template, Layout{EOL: "\n"})
		if len(errs) > 0 || !bytes.Contains(out.Bytes(), []byte("<<EOT\n")) {
			t.Fatalf("%q: got %s, %v; want a heredoc", line, out.Bytes(), errs)
		}
		parsed, diags := hclsyntax.ParseExpression(out.Bytes(), "", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatalf("%q: %s does not parse: %v", line, out.Bytes(), diags)
		}
		if got, _ := parsed.Value(nil); !got.RawEquals(cty.StringVal("a\n" + line + "\nb")) {
			t.Errorf("%q: %s gives %#v", line, out.Bytes(), got)
		}
	}
}

func TestToJSON(t *testing.T) {
	two := func(v source.Span) (source.Span, *Error) { return source.Computed("2", v), nil }
	for _, c := range []struct {
		native string
		mode   Mode
		want   string
	}{
		{`[1, "a", var.b]`, Template, `[1, "a", "${var.b}"]`},
		{`{ a = "$${b}" }`, Template, `{"a": "$${b}"}`},
		{`{ a = "$${b}" }`, Literal, `{"a": "${b}"}`},
		{`{ (a) = 1 }`, Template, `"${{ (a) = 1 }}"`},
		{`[a.0]`, Bare, `["a[0]"]`},
		{`1 + 1`, Literal, `2`},
	} {
		out := source.NewBuffer(0)
		errs := ToJSON(out, spanOf(c.native, source.Native), c.mode, Layout{}, two)
		if got := string(out.Bytes()); got != c.want || len(errs) > 0 {
			t.Errorf("%s: got %s, %v; want %s", c.native, got, errs, c.want)
		}
	}
}
