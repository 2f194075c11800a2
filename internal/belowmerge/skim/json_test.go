package skim

import (
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// FuzzJSON checks that the JSON reader accepts what hcl does, and finds the same
// values at the same offsets.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a": {"b": [1, -2.5e3, true, null, "c\"\\\u00e4]}"], "b": {}}, "": []}`,
		" [\r\n\t{\"//\": \"größe\"}, [[]] ] ",
		`{"a": 1,}`, `{"a" 1}`, `"a"`, `[01]`, `{} {}`, "\ufeff{}", "",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, err := Root(span(text).File)
		if len(text) > 4096 || err != nil && err.Limit || err == nil && CheckJSON(root, func(string) bool { return true }) != nil {
			return
		}
		_, diags := hcljson.Parse([]byte(text), "")
		switch {
		case err != nil && !diags.HasErrors():
			t.Fatalf("hcl accepts this, but: %v", err)
		case err == nil && diags.HasErrors() && utf8.RuneCountInString(text) == len(text):
			// Past ASCII hcl has a fault: a few characters swallow a closing quote.
			t.Fatalf("we accept this, but: %v", diags)
		case !diags.HasErrors():
			e, _ := hcljson.ParseExpression([]byte(text), "")
			sameValue(t, root, e)
		}
	})
}

func sameValue(t *testing.T, v source.Span, e hcl.Expression) {
	t.Helper()
	if r := e.Range(); r.Start.Byte != v.Start || r.End.Byte != v.End {
		t.Fatalf("hcl has a value at %d-%d, and we at %d-%d", r.Start.Byte, r.End.Byte, v.Start, v.End)
	}
	if IsString(v) {
		if want, _ := e.Value(nil); !want.RawEquals(cty.StringVal(Unquote(v))) {
			t.Fatalf("hcl reads %#v, and we %q", want, Unquote(v))
		}
	}
	want, _ := hcl.ExprList(e)
	pairs, _ := hcl.ExprMap(e)
	for _, pair := range pairs {
		want = append(want, pair.Key, pair.Value)
	}
	var got []source.Span
	for m := range Members(v) {
		if IsObject(v) {
			got = append(got, m.Key)
		}
		got = append(got, m.Value)
	}
	if len(got) != len(want) {
		t.Fatalf("hcl has %d keys and values in %s, and we %d", len(want), v.Bytes(), len(got))
	}
	for i := range got {
		sameValue(t, got[i], want[i])
	}
}
