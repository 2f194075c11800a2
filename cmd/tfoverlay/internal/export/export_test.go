package export

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

type failing struct{ fs.FS }

func (f failing) Open(name string) (fs.File, error) {
	if name == "z.tf" {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	}
	return f.FS.Open(name)
}

func TestLenientJobLeavesGaps(t *testing.T) {
	job := &Job{View: overlayfs.New(failing{fstest.MapFS{"a.tf": {}, "caf\xe9": {}, "z.tf": {}}}), Lenient: true}
	if err := job.Run(t.Context(), t.TempDir()); err != nil || !job.Wrote("a.tf") || len(job.Gaps) != 2 {
		t.Errorf("got %v, with the gaps %+v", err, job.Gaps)
	}
}

func TestAllOrNothing(t *testing.T) {
	base := fstest.MapFS{"a.tf": {}, "d/b.tf": {}, "z.tf": {}}
	for _, out := range []string{".", "new/deeper"} {
		ctx, interrupt := context.WithCancel(t.Context())
		for why, job := range map[string]*Job{
			"a file cannot be read": {View: overlayfs.New(failing{base})},
			"an interrupt":          {View: overlayfs.New(base), Progress: interrupt},
		} {
			dir, ctx := t.TempDir(), ctx
			if job.Progress == nil {
				ctx = t.Context()
			}
			err := Atomically(filepath.Join(dir, out), func(stage string) error { return job.Run(ctx, stage) })
			if left, _ := os.ReadDir(dir); err == nil || len(left) > 0 || !job.Wrote("a.tf") {
				t.Errorf("%s, writing to %s: got %v, and %v is left", why, out, err, left)
			}
		}
		interrupt()
	}
}
