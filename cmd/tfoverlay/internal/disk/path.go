// Package disk has what the command needs of the real file system: its paths, temporary
// directories, and a way to see it with some files replaced. It knows nothing of Terraform.
package disk

import (
	"errors"
	"fmt"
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
	var unpatched *Patch
	return unpatched.RealPath(name)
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

// IsWithin reports whether target is root, or is below it. Both paths must be clean.
func IsWithin(root, target string) bool {
	rest, hasPrefix := strings.CutPrefix(target, root)
	return root != "" && hasPrefix && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(root[len(root)-1]))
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

// WithoutRepository returns an environment without the variables that tie git to one repository.
func WithoutRepository(env []string) []string {
	names := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(names, name)
	})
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

// Find returns the name of the first file in a tree whose own name is wanted, or "".
func Find(tree fs.FS, wanted func(file string) bool) (found string) {
	_ = fs.WalkDir(tree, ".", func(name string, e fs.DirEntry, err error) error { // It returns no error.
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

// Rebase returns the place of an absolute path in a tree that stands for the root of the disk.
func Rebase(root, absolute string) string {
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

// About returns err as "name: reason", without the operation or a second path.
func About(name string, err error) error {
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
