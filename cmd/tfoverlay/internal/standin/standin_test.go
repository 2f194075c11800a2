//go:build unix

package standin

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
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

// A directory that a repository has put on PATH must not set our flags.
func TestLeaveTakesOnlyADirectoryInOneOfOurTemporaryTrees(t *testing.T) {
	var dirs []string
	for _, parent := range []string{"repository", disk.TempPrefix + "1"} {
		parent = filepath.Join(t.TempDir(), parent)
		if err := os.Mkdir(parent, 0o700); err != nil {
			t.Fatal(err)
		}
		d, err := Make(filepath.Join(parent, "bin"), nil, settings.New())
		if err != nil {
			t.Fatal(err)
		}
		dirs = append(dirs, string(d))
	}
	t.Setenv("PATH", strings.Join(dirs, ":"))
	if got := Leave("tfoverlay"); string(got) != dirs[1] || os.Getenv("PATH") != dirs[0] {
		t.Errorf("got %q, and the PATH %q", got, os.Getenv("PATH"))
	}
}

func TestAnOuterRunLearnsOfScansAndFailures(t *testing.T) {
	given := settings.New()
	given.Scanners = []string{"kics"}
	d, err := Make(filepath.Join(t.TempDir(), "bin"), nil, given)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := d.Settings(); err != nil || !slices.Equal(got.Scanners, given.Scanners) {
		t.Errorf("got the settings %+v, %v", got, err)
	}
	if scanned, failure := d.Outcome(); scanned || failure != nil {
		t.Errorf("got %v, %v before any scan", scanned, failure)
	}
	if err := errors.Join(d.NoteScan(), d.NoteFailure("first"), d.NoteFailure("second")); err != nil {
		t.Fatal(err)
	}
	if scanned, failure := d.Outcome(); !scanned || failure == nil || !strings.HasSuffix(failure.Error(), ": first") {
		t.Errorf("got %v, %v", scanned, failure)
	}
}
