package twin

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
)

// The twin's .git is a link to the real one. With an index of its own, git can
// read the repository there, and cannot stage the view.

func (t *Twin) gitIndex() string { return filepath.Join(t.Temp, "index") }

func (t *Twin) copyGitIndex() error {
	from, err := os.Open(findGitIndex(t.Plan.OnDisk(t.Dir)))
	if err != nil {
		return nil // To git, a missing index is an empty one.
	}
	defer func() { _ = from.Close() }() // Nothing read is lost if this fails.
	to, err := os.Create(t.gitIndex())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// findGitIndex returns the index that git would use in dir, or "".
func findGitIndex(dir string) string {
	top := export.WorkTree(dir)
	from := func(dir, p string) string {
		if filepath.IsAbs(p) {
			return p
		}
		return export.Join(dir, p)
	}
	switch index, gitDir := os.Getenv("GIT_INDEX_FILE"), os.Getenv("GIT_DIR"); {
	case index != "":
		return from(top, index)
	case gitDir != "":
		return filepath.Join(gitDir, "index")
	case top == "":
		return ""
	}
	// In a linked work tree or a submodule, .git is a file that names the directory.
	text, _ := os.ReadFile(filepath.Join(top, ".git"))
	gitDir := cmp.Or(strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:")), ".git")
	return export.Join(from(top, gitDir), "index")
}
