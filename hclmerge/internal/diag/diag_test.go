package diag

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
)

func TestEveryCodeIsInTheManual(t *testing.T) {
	table, err := os.ReadFile("codes.go")
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../../docs/diagnostics.md")
	if err != nil {
		t.Fatal(err)
	}
	errorRows, warningRows, _ := strings.Cut(string(manual), "## Warnings")
	rows := map[string]string{"Error": errorRows, "Warning": warningRows}
	kinds := regexp.MustCompile(`Kind\{"([a-z-]+)", hcl\.Diag(\w+)`).FindAllStringSubmatch(string(table), -1)
	kinds = append(kinds, []string{"", "stale-module", "Warning"})
	if n := strings.Count(string(manual), "\n| `"); n != len(kinds) {
		t.Errorf("the manual has %d codes, and the table %d", n, len(kinds))
	}
	for _, kind := range kinds {
		if !strings.Contains(rows[kind[2]], "\n| `"+kind[1]+"` |") {
			t.Errorf("the manual does not list %s under %ss", kind[1], kind[2])
		}
	}
}

func TestSortAndDedupe(t *testing.T) {
	a, b := &source.File{Name: "a", Text: []byte("12")}, &source.File{Name: "b", Text: []byte("1")}
	list := List{InvalidValue(b.All(), "third"), InvalidValue(a.Span(1, 2), "second"), InvalidValue(a.All(), "first"), InvalidValue(b.All(), "third")}
	var got []string
	for _, d := range list.SortAndDedupe() {
		got = append(got, d.Detail)
	}
	if want := []string{"First.", "Second.", "Third."}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestALongReasonIsCut(t *testing.T) {
	d := InvalidValue((&source.File{}).All(), "x"+strings.Repeat("é", 10_000))
	if len(d.Detail) > 1000 || !utf8.ValidString(d.Detail) {
		t.Errorf("got %q", d.Detail)
	}
}

func TestRecoverPanic(t *testing.T) {
	d := RecoverPanic("main.tf", FileAsOnDisk, func() { panic("on purpose") })
	if d == nil || d.Code != "internal" || d.Severity != hcl.DiagError || !strings.Contains(d.Detail, "on purpose") || d.Subject.Filename != "main.tf" {
		t.Errorf("got %+v", d)
	}
	if d := RecoverPanic("main.tf", FileAsOnDisk, func() {}); d != nil {
		t.Errorf("with no panic, got %+v", d)
	}
}
