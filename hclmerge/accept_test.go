package hclmerge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

func TestACommentAcceptsAWarningWhereItStands(t *testing.T) {
	const (
		a, b             = "resource t a {\n  x = 1\n}\n", "resource t b {\n  x = 1\n}\n"
		waivedA, waivedB = "resource t a {\n  #checkov:skip=A\n}\n", "resource t b {\n  #checkov:skip=A\n}\n"
		ignoredA         = "resource t a {\n  depends_on = []\n}\n"
	)
	accept := func(code string) string { return "# tfoverlay:ignore:" + code + "\n" }
	for name, c := range map[string]struct {
		primary, override string
		want              []string
	}{
		"one block of two":        {accept("waiver-widened") + waivedA + waivedB, a + b, []string{"waiver-widened main.tf:6"}},
		"in an override":          {a, accept("no-effect") + ignoredA, nil},
		"not in the other file":   {accept("no-effect") + a, ignoredA, []string{"no-effect override.tf:2"}},
		"not another code":        {a, accept("inexact") + ignoredA, []string{"no-effect override.tf:3"}},
		"an unknown code is idle": {accept("no-such-code") + a, a, nil},
		"never an error":          {a, accept("missing-base") + b, []string{"missing-base override.tf:2"}},
		"a waiver of a file":      {"# tflint-ignore-file: r\n" + accept("waiver-widened") + "\n" + a, a, nil},
		"a waiver on the line above": {
			"locals {\n} #trivy:ignore:A " + accept("waiver-widened") + a, a, nil},
		"a waiver in a string": {a, accept("waiver-widened") + `resource t a { x = "checkov:skip=A" }`, nil},
		"not from a string": {
			a, "resource t a {\n  x = \"# tfoverlay:ignore:no-effect\"\n  depends_on = []\n}\n", []string{"no-effect override.tf:3"}},
	} {
		_, diags := hclmerge.Merge(map[string][]byte{"main.tf": []byte(c.primary), "override.tf": []byte(c.override)}, hclmerge.Options{})
		var got []string
		for _, d := range diags {
			got = append(got, fmt.Sprintf("%s %s:%d", hclmerge.CodeOf(d), d.Subject.Filename, d.Subject.Start.Line))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// The comment changes nothing in the view but its own text, wherever it stands.
func TestAnAcceptingCommentMergesAsAnyOther(t *testing.T) {
	const (
		marker, plain = "tfoverlay:ignore:waiver-dropped", "a plain comment"
		native        = "# NOTE\nresource t a { # NOTE\n  # NOTE\n  x = 1 # NOTE\n  y = 1 # NOTE\n}\n"
		override      = "# NOTE\nresource t a { # NOTE\n  # NOTE\n  x = 2 # NOTE\n  z = 2 # NOTE\n}\n"
	)
	for name, primary := range map[string]string{"main.tf": native, "main.tf.json": `{"resource": {"t": {"a": {"x": 1}}}}`} {
		viewWith := func(note string) string {
			fill := func(text string) []byte { return []byte(strings.ReplaceAll(text, "NOTE", note)) }
			view, diags := hclmerge.Merge(map[string][]byte{name: fill(primary), "override.tf": fill(override)}, hclmerge.Options{})
			if len(diags) > 0 {
				t.Errorf("%s with %q: %v", name, note, diags)
			}
			return string(view[name])
		}
		if got, want := viewWith(marker), strings.ReplaceAll(viewWith(plain), plain, marker); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestWithoutAcceptedReadsOnlyWhatItNeeds(t *testing.T) {
	const text = "a {} # tfoverlay:ignore:mine\nb {}\n"
	warning := func(filename string, offset int) *hcl.Diagnostic {
		return &hcl.Diagnostic{Severity: hcl.DiagWarning, Extra: hclmerge.Code("mine"), Subject: &hcl.Range{Filename: filename, Start: hcl.Pos{Byte: offset}}}
	}
	diags := hcl.Diagnostics{
		warning("dir/a.tf", 0), warning("dir/a.tf", strings.Index(text, "b {")), warning("a.tf.json", 0), warning("a.yaml", 0),
		{Severity: hcl.DiagWarning},
	}
	var read []string
	kept := hclmerge.WithoutAccepted(diags, func(filename string) []byte {
		read = append(read, filename)
		return []byte(text)
	})
	if !slices.Equal(kept, diags[1:]) || !slices.Equal(read, []string{"dir/a.tf", "a.tf.json"}) {
		t.Errorf("kept %v, and read %q", kept, read)
	}
}
