package diag

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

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
