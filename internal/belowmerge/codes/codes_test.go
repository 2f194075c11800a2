package codes

import (
	"flag"
	"fmt"
	"go/format"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
)

var update = flag.Bool("update", false, "write the constants of package hclmerge")

func textOf(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestEachCodeHasAConstant(t *testing.T) {
	const file = "../../../hclmerge/codes.go"
	source := "// Code generated from internal/belowmerge/codes by go generate. DO NOT EDIT.\n\npackage hclmerge\n\n" +
		"// The codes, each with the summary of its diagnostics. Some are given only by the tfoverlay command.\nconst (\n"
	for _, code := range slices.Sorted(maps.Keys(All)) {
		name := regexp.MustCompile(`json|\b\w`).ReplaceAllStringFunc(code, strings.ToUpper)
		source += fmt.Sprintf("Code%s Code = %q // %s\n", strings.ReplaceAll(name, "-", ""), code, All[code].Summary)
	}
	want, err := format.Source([]byte(source + ")\n"))
	if err == nil && *update {
		err = os.WriteFile(file, want, 0o666)
	}
	if diff := cmp.Diff(string(want), textOf(t, file)); err != nil || diff != "" {
		t.Errorf("run go generate ./internal/belowmerge/codes: %v\n%s", err, diff)
	}
}

func TestTheManualHasEachCodeUnderItsSeverity(t *testing.T) {
	table, manual := map[string]hcl.DiagnosticSeverity{}, map[string]hcl.DiagnosticSeverity{}
	for code, kind := range All {
		table[code] = kind.Severity
	}
	errors, warnings, _ := strings.Cut(textOf(t, "../../../docs/diagnostics.md"), "\n## Warnings")
	for severity, text := range map[hcl.DiagnosticSeverity]string{hcl.DiagError: errors, hcl.DiagWarning: warnings} {
		for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|").FindAllStringSubmatch(text, -1) {
			manual[row[1]] = severity
		}
	}
	if diff := cmp.Diff(table, manual); diff != "" {
		t.Errorf("(-table +manual):\n%s", diff)
	}
}
