// Package disk has what the command needs of the real file system: its paths, and temporary
// directories. It knows nothing of Terraform.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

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

// Root returns the root of the disk that a real path is on.
func Root(p string) string { return filepath.VolumeName(p) + string(filepath.Separator) }

// From returns a path that is absolute, or relative to the absolute path dir, as an absolute one.
func From(dir, p string) string {
	if filepath.IsAbs(p) {
		return p
	}
	return Join(dir, p)
}

// Find returns the path, from dir, of the first file in its tree whose own name is wanted, or "".
func Find(dir string, wanted func(file string) bool) (found string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error { // It returns no error.
		switch {
		case err != nil || e.IsDir() && e.Name() == ".git":
			return fs.SkipDir
		case !e.IsDir() && wanted(e.Name()):
			found = name
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// WithBase returns a path with another last element.
func WithBase(p, base string) string {
	return p[:strings.LastIndexAny(p, "/"+string(filepath.Separator))+1] + base
}

// Mirrored returns what stands for an absolute path in a mirror of the disk. With no root, that is the path itself.
func Mirrored(root, absolute string) string {
	if root == "" {
		return absolute
	}
	return root + strings.TrimPrefix(absolute, filepath.VolumeName(absolute))
}

// ReadRegular returns what a regular file holds, or nil. To read a pipe would empty it, or hang.
func ReadRegular(file string) []byte {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := os.ReadFile(file)
	return text
}
