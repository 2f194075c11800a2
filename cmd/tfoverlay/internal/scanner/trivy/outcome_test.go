package trivy

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// The files in testdata are recordings of Trivy, without the fields and lines that are not read.

func recording(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestReadOutcome(t *testing.T) {
	got := Scanner{}.ReadOutcome(nil, scanner.Output{Stdout: recording(t, "report.json"), Stderr: recording(t, "report.log")})
	var findings []string
	for _, f := range got.Findings {
		findings = append(findings, fmt.Sprint(f.Check, " ", f.Place, f.Callers, " ", failedCheckOf(f).site))
	}
	want := []string{
		"AWS-0026 {b/main.tf 2 2} [] {b aws_ebs_volume.v}",
		"AWS-0027 {b/main.tf 1 3} [] {b aws_ebs_volume.v}",
		"AWS-0026 {lib/main.tf 2 2} [{a/main.tf 1 4}] {a module.m.aws_ebs_volume.v}",
		"AWS-0027 {lib/main.tf 1 3} [{a/main.tf 1 4}] {a module.m.aws_ebs_volume.v}",
	}
	if diff := cmp.Diff(want, findings); diff != "" || !got.IsComplete {
		t.Errorf("complete: %v, and (-want +got):\n%s", got.IsComplete, diff)
	}
	if diff := cmp.Diff([]scanner.Unloaded{{Call: scanner.PlaceAt("a/main.tf", 5, 5)}}, got.Unloaded); diff != "" {
		t.Errorf("unloaded (-want +got):\n%s", diff)
	}
}

func TestAReportThatIsCutShortOrOfAnotherKindIsIncomplete(t *testing.T) {
	whole := recording(t, "report.json")
	for _, stdout := range []string{"", whole[:len(whole)/2], `{"Title": "A compliance report"}`} {
		if (Scanner{}).ReadOutcome(nil, scanner.Output{Stdout: stdout}).IsComplete {
			t.Errorf("%.40q passes for a report", stdout)
		}
	}
}

func TestWhatTheLogOfTrivy065SaysItHasPassedOver(t *testing.T) {
	log := recording(t, "debug-0.65.log")
	wantDropped := []droppedFile{{"act/l.tf", "language"}, {"act/main.tf", "action"}}
	if got := droppedIn(log); !slices.Equal(got, wantDropped) {
		t.Errorf("got the files %v", got)
	}
	wantUnexpanded := []unexpanded{
		{site{"a", "aws_ebs_volume.zero"}, noInstances},
		{site{"a", "aws_ebs_volume.e"}, noInstances},
		{site{"a", "aws_ebs_volume.v"}, unknownForEach},
		{site{"a", "module.u"}, unknownForEach},
		{site{"b", "module.k.aws_ebs_volume.in"}, unknownForEach},
		{site{"b", "module.p.aws_ebs_volume.in"}, unknownForEach},
	}
	got := unexpandedIn(log)
	slices.SortStableFunc(got[4:], func(a, b unexpanded) int { return strings.Compare(a.address, b.address) })
	if !slices.Equal(got, wantUnexpanded) {
		t.Errorf("got the blocks %v", got)
	}
}
