package revision

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// A checkout is a request for some files of a repository, to be written with the git attributes of a commit.
type checkout struct {
	git     client
	top     string // where the repository's work tree is, or was
	commit  string
	entries []entry
}

// checkOut writes the files of a checkout to a patch, as git would write them to a work tree.
func (c *Change) checkOut(wanted checkout, patch *disk.Patch) error {
	if len(wanted.entries) == 0 {
		return nil
	}
	stage := patch.Staged(wanted.top)
	if err := os.MkdirAll(stage, 0o700); err != nil {
		return err
	}
	var objects, names strings.Builder
	for _, e := range wanted.entries {
		patch.Replace(filepath.Join(wanted.top, e.name))
		objects.WriteString(e.object + "\n")
		names.WriteString(e.name + "\x00")
	}
	// In a partial clone, checkout-index would fetch the missing objects one by one. pack-objects fetches them all
	// at once, so it runs first and its output is discarded. If it fails, the checkout reports the reason.
	_ = wanted.git.command(objects.String(), "pack-objects", "--stdout", "--window=0", "--compression=0", "--quiet").Run()

	private, err := c.newIndex()
	if err != nil {
		return err
	}
	x := index{git: wanted.git.with("GIT_INDEX_FILE=" + private)}
	if _, err := x.git.line("read-tree", wanted.commit); err != nil {
		return err
	}
	if err := x.add(wanted.entries); err != nil {
		return err
	}
	prefix := filepath.ToSlash(stage) + "/"
	if _, err := x.git.feed(names.String(), "checkout-index", "-z", "--stdin", "--prefix="+prefix); err != nil {
		return fmt.Errorf("cannot read the files of %.12s: %w", wanted.commit, err)
	}
	return nil
}
