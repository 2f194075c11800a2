package export

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// DirFS is [os.DirFS], but opens configuration files with fewer system calls.
func DirFS(root string) fs.FS { return quickFS{os.DirFS(root).(dirFS), root} }

// dirFS has the methods that os.DirFS promises.
type dirFS interface {
	fs.StatFS
	fs.ReadFileFS
	fs.ReadDirFS
	fs.ReadLinkFS
}

type quickFS struct {
	dirFS
	root string
}

func (q quickFS) Open(name string) (fs.File, error) {
	if local, err := filepath.Localize(name); err == nil && hclmerge.IsConfig(path.Base(name)) {
		if f, err := os.OpenFile(q.root+string(filepath.Separator)+local, os.O_RDONLY|quickOpen, 0); err == nil {
			return f, nil
		}
	}
	return q.dirFS.Open(name)
}

// RealPath returns the absolute form of name with no links in it. Its last
// elements need not exist.
func RealPath(name string) (string, error) {
	if !filepath.IsAbs(name) {
		cwd, err := os.Getwd()
		if err != nil {
			return "", err
		}
		name = Join(cwd, name)
	}
	resolved, err := filepath.EvalSymlinks(name)
	parent, last := filepath.Split(strings.TrimRight(filepath.FromSlash(name), string(filepath.Separator)))
	if errors.Is(err, fs.ErrNotExist) && parent != "" && last != "" {
		resolved, err = RealPath(parent)
		resolved = filepath.Join(resolved, last)
	}
	return resolved, err
}

// Join is like [filepath.Join], but keeps a ".." after a name. If that name is a
// link, the two do not cancel.
func Join(dir, name string) string {
	elements := strings.Split(filepath.ToSlash(dir+"/"+name), "/")
	firstName := slices.IndexFunc(elements, func(e string) bool { return e != ".." && e != "." })
	if runtime.GOOS == "windows" || firstName < 0 || !slices.Contains(elements[firstName:], "..") { // Windows itself cancels them.
		return filepath.Join(dir, name)
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// Within returns target as a path in the view of root, if it is in there.
func Within(root, target string) (name string, inside bool) {
	relative, err := filepath.Rel(root, target)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// Remove removes a tree, even if a command has made parts of it read-only.
func Remove(dir string) error {
	removeInParallel(dir)
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			_ = os.Chmod(name, 0o700) // If this fails, so will RemoveAll.
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// removeInParallel removes what it can of the first level of a tree that has
// several directories.
func removeInParallel(dir string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(dir)
	var subdirs []string
	for _, e := range entries {
		if e.IsDir() {
			subdirs = append(subdirs, filepath.Join(dir, e.Name()))
		}
	}
	if len(subdirs) == 1 {
		removeInParallel(subdirs[0])
		return
	}
	_ = inParallel(subdirs, func(_ int, subdir string) error { return os.RemoveAll(subdir) })
}

// WorkTree returns the top of the git work tree that holds dir, or "".
func WorkTree(dir string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}
