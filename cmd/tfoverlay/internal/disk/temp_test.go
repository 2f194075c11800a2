package disk

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
)

func TestARunRemovesOnlyWhatAKilledOneLeft(t *testing.T) {
	tmp := t.TempDir()
	t.Setenv("TMPDIR", tmp)
	t.Setenv("TMP", tmp)
	err := os.CopyFS(tmp, fstest.MapFS{TempPrefix + "killed/" + lockName: {}, TempPrefix + "killed/" + markName: {}, TempPrefix + "starting/" + lockName: {}})
	if err != nil {
		t.Fatal(err)
	}
	err = WithTemp(func(running string) error {
		return WithTemp(func(string) error {
			_, err := os.Stat(running)
			return err
		})
	})
	left, _ := filepath.Glob(filepath.Join(tmp, "*"))
	if err != nil || !slices.Equal(left, []string{filepath.Join(tmp, TempPrefix+"starting")}) {
		t.Errorf("got %v, and %q is left", err, left)
	}
}
