//go:build unix

package standin

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/need"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/settings"
)

func TestWhereLinksCannotBeMadeAStandInIsACopy(t *testing.T) {
	need.Program(t, "sh")
	symlink = func(string, string) error { return fs.ErrPermission }
	t.Cleanup(func() { symlink = os.Symlink })
	d, err := Make(filepath.Join(t.TempDir(), "bin"), []string{"sh", "not-installed"}, settings.New())
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Lstat(filepath.Join(string(d), "sh")); err != nil || info.Mode() != 0o700 || info.Size() == 0 {
		t.Errorf("got %v, %v", info, err)
	}
	if _, err := os.Lstat(filepath.Join(string(d), "not-installed")); err == nil {
		t.Error("a scanner that is not on PATH has a stand-in")
	}
}
