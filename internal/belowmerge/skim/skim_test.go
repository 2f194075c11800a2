package skim

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

func span(text string) source.Span { return (&source.File{Text: []byte(text)}).All() }

// found is an item as either parser sees it.
type found struct {
	Start, NameEnd, End int
	Labels              [][2]int
	Opener              int // of a block
	Items               []found
}

func skimmed(t *testing.T, body source.Span) (items []found) {
	t.Helper()
	err := Items(body, func(it *Item) {
		item := found{Start: it.Start, NameEnd: it.NameEnd, End: it.End}
		for _, label := range it.Labels {
			item.Labels = append(item.Labels, [2]int{label.Start, label.End})
		}
		if it.Block {
			item.Opener, item.Items = it.Value, skimmed(t, body.File.Span(it.Value+1, it.End-1))
		}
		items = append(items, item)
	})
	if err != nil {
		t.Fatalf("hcl accepts this, but at byte %d: %v", err.At.Start, err)
	}
	return items
}

func parsed(body *hclsyntax.Body) (items []found) {
	for _, a := range body.Attributes {
		items = append(items, found{Start: a.NameRange.Start.Byte, NameEnd: a.NameRange.End.Byte, End: a.SrcRange.End.Byte})
	}
	for _, b := range body.Blocks {
		item := found{b.TypeRange.Start.Byte, b.TypeRange.End.Byte, b.CloseBraceRange.End.Byte, nil, b.OpenBraceRange.Start.Byte, parsed(b.Body)}
		for _, label := range b.LabelRanges {
			item.Labels = append(item.Labels, [2]int{label.Start.Byte, label.End.Byte})
		}
		items = append(items, item)
	}
	slices.SortFunc(items, func(a, b found) int { return a.Start - b.Start })
	return items
}

// FuzzItems checks that whenever hcl accepts a file, the skimmer finds the same
// items at the same offsets.
func FuzzItems(f *testing.F) {
	for _, seed := range []string{
		"\ufeffa = 1\r\nb \"c\" d { e = 2 } # f\r\n",
		"a {\n  b {\n    c = [1, (2), { d = 3 }]\n  }\n  /* } */ e {}\n}",
		`a = "}\"${ "}" }$${ %%{ $ % %{ if b ~}{%{~ endif }" // }`,
		"a = <<EOT\n}\n EOT x\n${<<-B\n  EOT\n  B\n}EOT\n$\n$${\n\tEOT \nb = 1\n",
		"a = { for k, v in b :\n k => v... if !c }\nd = e[*].f.0 < 1.5e+3 ? -g : h::i(j...)\n",
		"größe \"\\u00e4\" { for = 1 }\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := Check(span(text)); len(text) > 4096 || err != nil && (err.Limit || !utf8.ValidString(text) && strings.Contains(err.Reason, "UTF-8")) {
			return
		}
		file, diags := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
		if body, ok := file.Body.(*hclsyntax.Body); ok && !diags.HasErrors() {
			if err := Check(span(text)); err != nil {
				t.Fatalf("hcl accepts this, but at byte %d: %v", err.At.Start, err)
			}
			if diff := cmp.Diff(parsed(body), skimmed(t, span(text))); diff != "" {
				t.Errorf("(-hcl +skimmer):\n%s", diff)
			}
		}
	})
}

func TestLimitsAreExact(t *testing.T) {
	r := strings.Repeat
	for name, c := range map[string]struct {
		limit int
		text  func(n int) string
	}{
		"brackets":            {MaxNesting, func(n int) string { return "a = " + r("[", n) + r("]", n) }},
		"blocks":              {MaxNesting, func(n int) string { return r("a {\n", n) + r("}\n", n) }},
		"interpolations":      {MaxNesting, func(n int) string { return "a = " + r(`"${`, n) + "1" + r(`}"`, n) }},
		"directives":          {MaxNesting - 1, func(n int) string { return `a = "` + r("%{if a}", n) + r("%{endif}", n) + `"` }},
		"operators":           {MaxChain, func(n int) string { return "a = 1" + r(" == 1", n) }},
		"operators, nested":   {MaxChain, func(n int) string { return "a = " + r("!", n/2) + "(" + r("!", n-n/2) + "a)" }},
		"operators, on lines": {MaxChain - 1, func(n int) string { return "a = {\n# c\nfor b in c : b => " + r("!\n", n) + "b}" }},
		"steps":               {MaxChain, func(n int) string { return "a = b" + r(".c", n) }},
		"heredoc lines":       {MaxPieces, func(n int) string { return "a = <<E\n" + r("x\n", n) + "E\n" }},
		"signs":               {MaxPieces, func(n int) string { return `a = "` + r("$", n) + `"` }},
		"long templates":      {4, func(n int) string { return "a = [" + r(`"`+r("$", MaxPieces)+`",`, n) + "]" }},
		"digits":              {MaxNumber, func(n int) string { return "a = " + r("1", n) }},
		"exponent":            {MaxNumber, func(n int) string { return fmt.Sprint("a = 1e-", n) }},
	} {
		if err := Check(span(c.text(c.limit))); err != nil {
			t.Errorf("%s at the limit: %v", name, err)
		}
		if err := Check(span(c.text(c.limit + 1))); err == nil || !err.Limit {
			t.Errorf("%s past the limit: got %v", name, err)
		}
	}
}

func TestLongListsAreNoChains(t *testing.T) {
	const n = 3 * MaxChain
	text := "a = [" + strings.Repeat("-1, ", n) + "]\nb = {\n" + strings.Repeat("c = d.e\n", n) + "}\nx1e99999 = \"" +
		strings.Repeat("%{if a}%{endif}", 2*MaxNesting) + "\"\n"
	if err := Check(span(text)); err != nil {
		t.Error(err)
	}
}

// FuzzPlain checks that hcl accepts every plain expression.
func FuzzPlain(f *testing.F) {
	for _, seed := range []string{`a.b[0]["c"][*].d`, `f({a = "x${b}\n", "c": [1.5, -d]}, !e ? (g) : h % 2)`, `a /* b */`, `1.a`, `a <<b`, `{ a == b }`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if n := PlainExpression(text); n > 0 {
			if _, diags := hclsyntax.ParseExpression([]byte(text[:n]), "", hcl.InitialPos); diags.HasErrors() {
				t.Errorf("%q is taken for plain: %v", text[:n], diags)
			}
		}
	})
}
