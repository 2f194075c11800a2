package hclmerge_test

import (
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

func textOf(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// severities maps each code to "Error" or "Warning".
type severities map[hclmerge.Code]string

// add adds the code that the last group of each match of a pattern holds.
func (s severities) add(severity, pattern, text string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		s[hclmerge.Code(match[len(match)-1])] = severity
	}
}

func TestConstantsTableAndManualHaveTheSameCodes(t *testing.T) {
	const constant, row = `\tCode(\w+) +Code = "(.*?)"`, "\n\\| `([a-z-]+)` \\|"
	source := textOf(t, "codes.go")
	for _, match := range regexp.MustCompile(constant).FindAllStringSubmatch(source, -1) {
		if !strings.EqualFold(match[1], strings.ReplaceAll(match[2], "-", "")) {
			t.Errorf("Code%s is %q", match[1], match[2])
		}
	}
	errs, warnings, _ := strings.Cut(source, "// The codes of warnings.")
	warnings, commandWarnings, _ := strings.Cut(warnings, "only the tfoverlay command gives")
	constants, ofCommand := severities{}, severities{}
	constants.add("Error", constant, errs)
	constants.add("Warning", constant, warnings)
	ofCommand.add("Warning", constant, commandWarnings)

	table := severities{hclmerge.CodeStaleModule: "Warning"} // Package overlayfs gives this one.
	for _, severity := range []string{"Error", "Warning"} {
		table.add(severity, `Kind\{"(.*?)", hcl\.Diag`+severity, textOf(t, "internal/diag/codes.go"))
	}
	if diff := cmp.Diff(constants, table); diff != "" {
		t.Errorf("(-codes.go +internal/diag/codes.go):\n%s", diff)
	}

	errs, warnings, _ = strings.Cut(textOf(t, "../docs/diagnostics.md"), "## Warnings")
	manual := severities{}
	manual.add("Error", row, errs)
	manual.add("Warning", row, warnings)
	// The command's tests check that the manual lists the command's codes.
	maps.DeleteFunc(manual, func(code hclmerge.Code, severity string) bool { return ofCommand[code] == severity })
	if diff := cmp.Diff(constants, manual); diff != "" {
		t.Errorf("(-codes.go +docs/diagnostics.md):\n%s", diff)
	}
}
