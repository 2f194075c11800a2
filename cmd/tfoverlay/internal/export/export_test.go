package export

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// failing cannot open z.tf.
type failing struct{ fs.FS }

func (f failing) Open(name string) (fs.File, error) {
	if name == "z.tf" {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	}
	return f.FS.Open(name)
}

func planOf(t *testing.T, lenient bool, wrap func(fs.FS) fs.FS) *Plan {
	t.Helper()
	root, err := RealPath(t.TempDir())
	if err == nil {
		err = os.CopyFS(root, fstest.MapFS{"a.tf": {}, "d/b.tf": {}, "override.tf": {}, "z.tf": {}})
	}
	p := &Plan{View: overlayfs.New(wrap(os.DirFS(root))), Root: root, Skips: func(string) bool { return false }, Lenient: lenient}
	if err = cmp.Or(err, p.Add(".")); err != nil {
		t.Fatal(err)
	}
	return p
}

func whole(base fs.FS) fs.FS  { return base }
func broken(base fs.FS) fs.FS { return failing{base} }

func TestALenientPlanLeavesGaps(t *testing.T) {
	p := planOf(t, true, broken)
	var files atomic.Int32
	err := p.Copy(t.Context(), t.TempDir(), func(string, Stamp) { files.Add(1) })
	if gaps := p.TakeGaps(); err != nil || files.Load() != 2 || len(gaps) != 1 || gaps[0].Name != "z.tf" {
		t.Errorf("got %v and %d files, with the gaps %+v", err, files.Load(), gaps)
	}
}

func TestWhatVanishesIsPassedOver(t *testing.T) {
	p := planOf(t, false, whole)
	out := t.TempDir()
	err := errors.Join(os.RemoveAll(p.OnDisk("d")), p.addTree("gone"), p.Copy(t.Context(), out, func(string, Stamp) {}))
	if _, missing := os.Stat(filepath.Join(out, "z.tf")); err != nil || missing != nil {
		t.Error(err, missing)
	}
}

func TestAllOrNothing(t *testing.T) {
	for _, out := range []string{".", "new/deeper"} {
		for why, wrap := range map[string]func(fs.FS) fs.FS{"a file cannot be read": broken, "an interrupt": whole} {
			ctx, interrupt := context.WithCancel(t.Context())
			p, dir := planOf(t, false, wrap), t.TempDir()
			err := Atomically(filepath.Join(dir, out), func(stage string) error {
				return p.Copy(ctx, stage, func(string, Stamp) {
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

// The diagnostics call Reach while the twin is made from the same plan.
func TestReachChangesNothing(t *testing.T) {
	p := planOf(t, false, whole)
	if err := os.Symlink("d", p.OnDisk("link")); err != nil {
		t.Skip("needs links:", err)
	}
	own, _ := p.Reach("link")
	if !slices.Equal(own, []string{"d"}) || len(p.Passed()) > 0 {
		t.Errorf("it reaches %q, and the plan has now passed %q", own, p.Passed())
	}
}
