package export

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
)

func planOf(t *testing.T) *plan.Plan {
	t.Helper()
	root, err := disk.RealPath(t.TempDir())
	if err == nil {
		err = os.CopyFS(root, fstest.MapFS{"a.tf": {}, "d/b.txt": {}, "e/c.txt": {}, "override.tf": {}, "z.txt": {}})
	}
	p, failure := plan.NewExport(plan.Source{Root: root, Disk: os.DirFS(root)})
	if err = errors.Join(err, failure); err != nil {
		t.Fatal(err)
	}
	return p
}

// spoil makes z.txt unreadable, even for root.
func spoil(t *testing.T, e *plan.Plan) {
	t.Helper()
	if err := errors.Join(os.Remove(e.OnDisk("z.txt")), os.Symlink("z.txt", e.OnDisk("z.txt"))); err != nil {
		t.Skip("needs links:", err)
	}
}

func TestWhatCannotBeReadHasAWarningAndWhatVanishesHasNone(t *testing.T) {
	p, out := planOf(t), t.TempDir()
	p.Strict = false
	spoil(t, p)
	err := errors.Join(os.RemoveAll(p.OnDisk("d")), Copy(t.Context(), p, out))
	_, missing := os.Stat(filepath.Join(out, "e", "c.txt"))
	if diags := p.Diagnostics(p.View, nil); err != nil || missing != nil || len(diags) != 1 || diags[0].Subject.Filename != "z.txt" {
		t.Errorf("got %v and %v, with %v", err, missing, diags)
	}
}

func TestAllOrNothing(t *testing.T) {
	for _, out := range []string{".", "new/deeper"} {
		for _, why := range []string{"an interrupt", "a file cannot be read"} {
			ctx, interrupt := context.WithCancel(t.Context())
			e, dir := planOf(t), t.TempDir()
			if why == "an interrupt" {
				interrupt()
			} else {
				spoil(t, e)
			}
			err := Atomically(filepath.Join(dir, out), func(stage string) error { return Copy(ctx, e, stage) })
			if left, _ := os.ReadDir(dir); err == nil || len(left) > 0 {
				t.Errorf("%s, writing to %s: got %v, and %v is left", why, out, err, left)
			}
			interrupt()
		}
	}
}
