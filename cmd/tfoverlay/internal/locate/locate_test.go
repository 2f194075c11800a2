package locate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// newPlan returns that of a module with an example that calls it. Line 2 of main.tf is
// overridden in the example alone.
func newPlan(t *testing.T) *plan.Plan {
	t.Helper()
	return planOf(t, fstest.MapFS{
		"main.tf":             {Data: []byte("output \"o\" {\n  value = var.v\n}\nvariable \"v\" {}\n")},
		"example/main.tf":     {Data: []byte("module \"m\" {\n  v      = 1\n  source = \"../\"\n}\n")},
		"example/override.tf": {Data: []byte("\nmodule \"m\" {\n  v = 2\n}\n")},
	})
}

func planOf(t *testing.T, files fstest.MapFS) *plan.Plan {
	t.Helper()
	root, err := disk.RealPath(filepath.Join(t.TempDir(), "repo"))
	if err == nil {
		err = os.CopyFS(root, files)
	}
	p, failure := plan.NewExport(plan.Source{Root: root, Disk: os.DirFS(root)})
	if err != nil || failure != nil {
		t.Fatal(err, failure)
	}
	return p
}

// locate spells the origin of line 2 of a place, its causes, and whether there was a warning.
func locate(l *Locator, at Reported) (answer string) {
	at.Start.Line, at.End.Line = 2, 2
	origin, _ := l.Locate(at)
	if l.Diagnostics() != nil {
		answer = "warning "
	}
	answer += fmt.Sprintf("%s:%d", l.Scrub(origin.Path), origin.Start.Line)
	for _, c := range l.Causes(origin) {
		answer += fmt.Sprintf(" < %s:%d", l.Scrub(c.Path), c.Start.Line)
	}
	return answer
}

func TestAPathStartsWhereTheToolStartsIt(t *testing.T) {
	p := newPlan(t)
	for _, c := range []struct {
		dir, scanned string
		from         scanner.Base
		at           Reported
		want         string
	}{
		{".", "example", scanner.FromScan, Reported{Path: "/main.tf"}, "/override.tf:3"},
		{".", "example", scanner.FromScan, Reported{Path: "../main.tf"}, "../main.tf:2 < override.tf:3"},
		{".", "example", scanner.FromStart, Reported{Path: "main.tf"}, "main.tf:2 < example/override.tf:3"},
		{".", "example", scanner.FromScan, Reported{Path: "main.tf", From: scanner.FromStartOrAbove}, "main.tf:2 < example/override.tf:3"},
		{".", ". example", scanner.FromScan, Reported{Path: "main.tf"}, "warning main.tf:2"},
		{".", ". example", scanner.FromScan, Reported{Path: "main.tf", Base: "/t/private/copy/example"}, "override.tf:3"},
		{"example", "example", scanner.FromScan, Reported{Path: "main.tf", From: scanner.FromStartOrAbove}, "warning main.tf:2"},
		{"example", "example", scanner.FromScan, Reported{Path: "main.tf", From: scanner.FromStartOrAbove, Snippet: "  value = var.v\n"}, "main.tf:2 < override.tf:3"},
		{".", "example", scanner.Unknown, Reported{Path: "main.tf"}, "warning main.tf:2"},
		{"other", "", scanner.Unknown, Reported{Path: "main.tf"}, "warning main.tf:2"},
		{".", "", scanner.Unknown, Reported{Path: "elsewhere/main.tf"}, "elsewhere/main.tf:2"},
	} {
		l := &Locator{Plan: p, Copy: "/t/private/copy", Dir: c.dir, Scanned: strings.Fields(c.scanned), From: c.from, Trees: []string{"example"}}
		if got := locate(l, c.at); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAPathIntoAnExport(t *testing.T) {
	p := newPlan(t)
	out := filepath.Join(filepath.Dir(p.Root), "view")
	for _, c := range []struct {
		at   Reported
		want string
	}{
		{Reported{Path: "example/main.tf"}, "example/override.tf:3"},
		{Reported{Path: "main.tf", Base: "../view/example"}, "override.tf:3"},
		{Reported{Path: "../view/example/main.tf"}, "example/override.tf:3"},
		{Reported{Path: "view/main.tf"}, "main.tf:2 < example/override.tf:3"},
		{Reported{Path: filepath.ToSlash(out) + "/example/main.tf"}, filepath.ToSlash(p.Root) + "/example/override.tf:3"},
		{Reported{Path: "/container/example/main.tf"}, "/container/example/override.tf:3"},
	} {
		if got := locate(OfExport(p, out, p.Root), c.at); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	const prose = "an overview/summary of the view"
	if got := OfExport(p, out, p.Root).Scrub(prose); got != prose {
		t.Errorf("got %q", got)
	}
}

// Two stacks have a finding at main.tf:2, and the report does not say which it means.
func TestAPlaceThatMayBeInTwoFilesHasTheCausesOfBoth(t *testing.T) {
	const main = "output \"o\" {\n  value = var.v\n}\nvariable \"v\" {}\n"
	p := planOf(t, fstest.MapFS{
		"a/main.tf": {Data: []byte(main)}, "a/a_override.tf": {Data: []byte("variable \"v\" { default = 1 }\n")},
		"b/main.tf": {Data: []byte(main)}, "b/b_override.tf": {Data: []byte("variable \"v\" { default = 2 }\n")},
	})
	l := &Locator{Plan: p, Copy: "/t/private/copy", Dir: ".", Scanned: []string{"a", "b"}, From: scanner.FromScan, Trees: []string{"a", "b"}}
	if got := locate(l, Reported{Path: "main.tf"}); got != "main.tf:2 < a_override.tf:1 < b_override.tf:1" {
		t.Errorf("got %q", got)
	}
}
