package tool

import (
	"slices"
	"testing"
)

func TestAScanThatFailsInPartKeepsItsFindings(t *testing.T) {
	inv := Read([]string{"tflint", "--recursive"}, t.TempDir())
	o := inv.Outcome(`{"issues": [{"rule": {"name": "a"}}], "errors": [{"message": "module not found"}]}`, "")
	if o.IsComplete || len(o.Findings) != 1 || o.Findings[0].Check != "a" || o.Messages != "module not found\n" {
		t.Errorf("got %+v", o)
	}
}

func TestCheckovNamesOrCountsWhatItCannotParse(t *testing.T) {
	const listed = `{"results": {"parsing_errors": ["/b.tf", "/a.tf"]}, "summary": {"parsing_errors": 2}}`
	for output, want := range map[string][]string{
		listed:                               {"/a.tf", "/b.tf"},
		listed + listed:                      {"/a.tf", "/b.tf"},
		`{"summary": {"parsing_errors": 2}}`: {"", ""},
		`{"summary": {"parsing_errors": 0}}`: nil,
	} {
		if got := checkovUnparsed(output); !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", output, got, want)
		}
	}
}

func TestAProbeMustNameWhatItDrops(t *testing.T) {
	if paths, ok := Dropped([]byte(`{"results":{"parsing_errors":["/a.tf"]},"summary":{"parsing_errors":1}}`)); !ok || !slices.Equal(paths, []string{"/a.tf"}) {
		t.Errorf("got %q, %v", paths, ok)
	}
	for _, output := range []string{`{"summary": {"parsing_errors": 1}}`, "Traceback", ""} {
		if _, ok := Dropped([]byte(output)); ok {
			t.Errorf("%q passes for an answer", output)
		}
	}
}

func TestCheckovKeepsTheNamesOfCallsForAPlan(t *testing.T) {
	if Read([]string{"checkov", "-f", "plan.json", "--repo-root-for-plan-enrichment", "."}, t.TempDir()).MergesRoots {
		t.Error("a waiver in a renamed call would not reach the plan's address")
	}
}
