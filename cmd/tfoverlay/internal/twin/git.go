package twin

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// reserveGit gives each repository in the twin an index of its own, which never goes back to
// disk. So git can read the repository there, and cannot stage the view. The rest of a
// repository is linked, but for HEAD, which git does not accept as a link.
func (t *Twin) reserveGit() {
	tops := []string{disk.WorkTree(t.Plan.OnDisk(t.Dir))}
	for _, d := range t.Plan.Dirs() {
		tops = append(tops, t.Plan.OnDisk(d.Name))
	}
	for _, top := range slices.DeleteFunc(tops, func(top string) bool { return top == "" }) {
		gitDir := filepath.Join(top, ".git")
		// In a linked work tree or a submodule, .git is a file that names the directory.
		if name, info := t.stat(gitDir); info == nil {
			continue
		} else if text, err := os.ReadFile(gitDir); err == nil {
			gitDir = fromDirectory(top, strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:")))
			t.reserveRepository(gitDir)
			t.Plan.Reserve(name)
			t.edit(name, func([]byte) []byte { return []byte("gitdir: " + t.redirect(gitDir) + "\n") })
		} else {
			t.reserveRepository(gitDir)
		}
	}
	// Git sets these for its hooks.
	if dir := os.Getenv("GIT_DIR"); dir != "" {
		t.reserveRepository(dir)
	}
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		t.reserveIndex(fromDirectory(tops[0], index))
	}
	for _, variable := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"} {
		if value := os.Getenv(variable); filepath.IsAbs(value) {
			t.env = append(t.env, variable+"="+t.redirect(value))
		}
	}
}

func (t *Twin) reserveRepository(gitDir string) {
	if name, info := t.stat(gitDir); info != nil && info.IsDir() {
		t.Plan.Reserve(path.Join(name, "HEAD"))
		t.reserveIndex(filepath.Join(gitDir, "index"))
		name, _ = t.Plan.NameOf(gitDir) // It may be a link.
		t.repositories = appendNew(t.repositories, name)
	}
}

// shareRepositories has each repository in the twin name the one on disk as its common
// directory, as a linked work tree does. Git refuses to clone one whose objects are a link.
// It also locks each HEAD, since a commit would put the view on the user's branch.
func (t *Twin) shareRepositories() error {
	root, err := os.OpenRoot(t.root()) // It follows no link to disk.
	if err != nil {
		return err
	}
	for _, name := range t.repositories {
		file := path.Join(name, "commondir")
		common, _ := os.ReadFile(t.Plan.OnDisk(file)) // Only a linked work tree has one.
		_ = root.Remove(file)                         // That was a link to disk.
		lock := path.Join(name, "HEAD.lock")
		t.private[file], t.private[lock] = true, true
		_ = root.WriteFile(lock, nil, 0o600) // If that is a link to disk, HEAD is locked already.
		text := fromDirectory(t.Plan.OnDisk(name), strings.TrimSpace(string(common))) + "\n"
		err = errors.Join(err, root.WriteFile(file, []byte(text), 0o600))
	}
	return errors.Join(err, root.Close())
}

func (t *Twin) reserveIndex(file string) {
	if name, ok := t.Plan.NameOf(file); ok {
		t.Plan.Reserve(name)
		t.private[name] = true
	}
}

// fromDirectory returns a path that is absolute, or relative to dir.
func fromDirectory(dir, p string) string {
	if filepath.IsAbs(p) {
		return p
	}
	return disk.Join(dir, p)
}
