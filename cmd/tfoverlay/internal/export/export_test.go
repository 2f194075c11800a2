package export

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
)

func planOf(t *testing.T, strict bool) plan.Export {
	t.Helper()
	root, err := disk.RealPath(t.TempDir())
	if err == nil {
		err = os.CopyFS(root, fstest.MapFS{"a.tf": {}, "d/b.txt": {}, "e/c.txt": {}, "override.tf": {}, "z.txt": {}})
	}
	e := plan.NewExport(plan.Source{Root: root, Disk: os.DirFS(root), Strict: strict})
	if err = errors.Join(err, e.Add(".")); err != nil {
		t.Fatal(err)
	}
	return e
}

// spoil makes z.txt unreadable, even for root.
func spoil(t *testing.T, e plan.Export) {
	t.Helper()
	if err := errors.Join(os.Remove(e.OnDisk("z.txt")), os.Symlink("z.txt", e.OnDisk("z.txt"))); err != nil {
		t.Skip("needs links:", err)
	}
}

func TestWhatCannotBeReadIsAGapAndWhatVanishesIsNot(t *testing.T) {
	e := planOf(t, false)
	spoil(t, e)
	var files atomic.Int32
	err := errors.Join(os.RemoveAll(e.OnDisk("d")), Copy(t.Context(), e.Plan, t.TempDir(), func(string, fs.FileInfo) { files.Add(1) }))
	if gaps := e.Gaps(); err != nil || files.Load() != 2 || len(gaps) != 1 || gaps[0].Name != "z.txt" {
		t.Errorf("got %v and %d files, with the gaps %+v", err, files.Load(), gaps)
	}
}

func TestAllOrNothing(t *testing.T) {
	for _, out := range []string{".", "new/deeper"} {
		for _, why := range []string{"an interrupt", "a file cannot be read"} {
			ctx, interrupt := context.WithCancel(t.Context())
			e, dir := planOf(t, true), t.TempDir()
			if why != "an interrupt" {
				spoil(t, e)
			}
			err := Atomically(filepath.Join(dir, out), func(stage string) error {
				return Copy(ctx, e.Plan, stage, func(string, fs.FileInfo) {
					if why == "an interrupt" {
						interrupt()
					}
				})
			})
			if left, _ := os.ReadDir(dir); err == nil || len(left) > 0 {
				t.Errorf("%s, writing to %s: got %v, and %v is left", why, out, err, left)
			}
			interrupt()
		}
	}
}
