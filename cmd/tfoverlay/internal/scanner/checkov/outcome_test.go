package checkov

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

// The files in testdata are recordings of Checkov, without the fields that are null.

func recording(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func invocation(t *testing.T, args string) *scanner.Invocation {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	return scanner.Read(Scanner{}, strings.Fields("checkov "+args), t.TempDir())
}

func TestTheReportForALaterDirectoryRepeatsNoFinding(t *testing.T) {
	printed := scanner.Output{Stdout: recording(t, "two-directories.json"), Stderr: recording(t, "two-directories.log"), Status: 1}
	got := invocation(t, "-d a -d b").ReadOutcome(printed)
	var findings []string
	for _, f := range got.Findings {
		findings = append(findings, fmt.Sprint(f.Check, " ", f.Block, " ", f.Place, f.Callers))
	}
	want := []string{
		"CKV_AWS_3 module.m[0].aws_ebs_volume.v {/repo/lib/main.tf 1 3} [{/repo/a/main.tf 1 4}]",
		"CKV_AWS_3 aws_ebs_volume.v {/repo/b/main.tf 1 3} []",
	}
	if diff := cmp.Diff(want, findings); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !got.IsComplete || !slices.Equal(got.Unparsed, []string{"/repo/b/odd.tf"}) || len(got.Unloaded) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestACrashInALaterDirectoryIsNoCompleteScan(t *testing.T) {
	both := recording(t, "two-directories.json")
	first, _, _ := strings.Cut(both, "\n{")
	for _, printed := range []scanner.Output{{Stdout: first, Status: 2}, {Stdout: first}, {Stdout: both, Status: 2}, {Stdout: both, Status: -1}} {
		if got := invocation(t, "-d a -d b").ReadOutcome(printed); got.IsComplete || len(got.Findings) == 0 {
			t.Errorf("with status %d, got %+v", printed.Status, got)
		}
	}
}

func TestCheckovNamesOrCountsWhatItCannotParse(t *testing.T) {
	const listed = `{"results": {"parsing_errors": ["/b.tf", "/a.tf"]}, "summary": {"parsing_errors": 2}}`
	for output, want := range map[string][]string{
		listed:                               {"/a.tf", "/b.tf"},
		listed + "\n" + listed:               {"/a.tf", "/b.tf"},
		`{"summary": {"parsing_errors": 2}}`: {"", ""},
		`{"parsing_errors": 1, "checkov_version": "3"}`: {""},
		`{"summary": {"parsing_errors": 0}}`:            nil,
	} {
		if got := invocation(t, "-d .").ReadOutcome(scanner.Output{Stdout: output}); !slices.Equal(got.Unparsed, want) || !got.IsComplete {
			t.Errorf("%s gives %+v, want %q", output, got, want)
		}
	}
}

func TestCheckovIsStartedForEachDirectoryOnlyIfItDoesNotFork(t *testing.T) {
	for kind, want := range map[string]string{
		"fork":   "[[checkov -d a --directory=b --output=json]]",
		"thread": "[[checkov -d a --output=json] [checkov --directory=b --output=json]]",
	} {
		t.Setenv("CHECKOV_PARALLELIZATION_TYPE", kind)
		inv := invocation(t, "-d a --quiet --directory=b")
		why := Scanner{}.PassesOver(inv, scanner.ViewFile{Name: "main.tf"})
		if (why == "") != (kind == "fork") {
			t.Errorf("with %s, run says %q of a later directory", kind, why)
		}
		inv.AskForFindings()
		if got := fmt.Sprint(Scanner{}.Split(inv)); got != want {
			t.Errorf("with %s, got %s", kind, got)
		}
	}
}
