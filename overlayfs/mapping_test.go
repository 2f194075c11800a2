package overlayfs_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/spf13/afero"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func TestMapDiagnostics(t *testing.T) {
	dir := onDisk(t, map[string]string{
		"main.tf":     "locals {\n  a = 1\n  b = 2 * \"x\"\n}\n",
		"override.tf": "\n\nlocals {\n  a = [\n    1,\n  ] + 1\n}\n",
	})
	t.Chdir(dir)
	view := overlayfs.New(os.DirFS("."))
	text, err := view.ReadFile("main.tf")
	must(t, err)
	file, _ := hclsyntax.ParseConfig(text, "main.tf", hcl.InitialPos)
	block := file.Body.(*hclsyntax.Body).Blocks[0]
	_, diags := block.Body.Attributes["b"].Expr.Value(nil)
	ownRange := hcl.Range{Filename: "main.tf", Start: hcl.Pos{Line: 3, Column: 3, Byte: 19}, End: hcl.Pos{Line: 3, Column: 4, Byte: 20}}
	diags = append(diags,
		&hcl.Diagnostic{Summary: "in an override", Subject: block.Body.Attributes["a"].NameRange.Ptr(), Context: block.Range().Ptr()},
		&hcl.Diagnostic{Summary: "elsewhere", Subject: &hcl.Range{Filename: "other.tf", Start: hcl.InitialPos, End: hcl.InitialPos}},
		&hcl.Diagnostic{Summary: "ours", Subject: &ownRange, Extra: hclmerge.CodeNoEffect},
		&hcl.Diagnostic{Summary: "nowhere"},
	)
	describe := func(diags hcl.Diagnostics) (lines []string) {
		for _, d := range diags {
			lines = append(lines, fmt.Sprint(d.Summary, " ", d.Subject, " ", d.Context))
		}
		return lines
	}
	want := []string{
		"Invalid operand main.tf:3,11-14 main.tf:3,7-14",
		"in an override override.tf:4,3-4 override.tf:4,3-4",
		"elsewhere other.tf:1,1-1 <nil>",
		"ours main.tf:3,3-4 <nil>",
		"nowhere <nil> <nil>",
	}
	before := describe(diags)
	for _, mapped := range []hcl.Diagnostics{view.MapDiagnostics(diags), overlayfs.NewAfero(afero.NewOsFs()).MapDiagnostics(diags)} {
		if diff := cmp.Diff(want, describe(mapped)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		for _, d := range mapped[:4] { // The caller owns the copies.
			d.Summary = "changed"
			d.Subject.Filename = "changed"
		}
	}
	if diff := cmp.Diff(before, describe(diags)); diff != "" {
		t.Errorf("the argument has changed (-before +after):\n%s", diff)
	}
	if view.MapDiagnostics(nil) != nil {
		t.Error("no diagnostics become some")
	}
}
