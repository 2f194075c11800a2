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

// RealPath returns the absolute form of name with no symlinks in it. Its last
// elements need not exist.
func RealPath(name string) (string, error) {
	var unpatched *Patch
	return unpatched.RealPath(name)
}

// Join is like [filepath.Join], but keeps a ".." that follows a name. If link is a symlink, "link/.." is
// the parent of its target, so the two elements do not cancel out.
func Join(dir, name string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(dir, name) // Windows itself cancels a name against "..".
	}
	elements := strings.Split(filepath.ToSlash(dir+"/"+name), "/")
	firstName := slices.IndexFunc(elements, func(e string) bool { return e != ".." && e != "." })
	climbsAfterName := firstName >= 0 && slices.Contains(elements[firstName:], "..")
	if !climbsAfterName {
		return filepath.Join(dir, name)
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// Within returns target as a slash-separated path relative to root, and reports whether target is
// inside root.
func Within(root, target string) (name string, inside bool) {
	relative, err := filepath.Rel(root, target)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// IsWithin reports whether target is root, or is below it. Both paths must be clean.
func IsWithin(root, target string) bool {
	rest, hasPrefix := strings.CutPrefix(target, root)
	if root == "" || !hasPrefix {
		return false
	}
	// The prefix must end between two elements: "/a" holds "/a/b", but not "/ab".
	return rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(root[len(root)-1])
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

// From makes p absolute. A relative p starts at dir, which must be absolute.
func From(dir, p string) string {
	if filepath.IsAbs(p) {
		return p
	}
	return Join(dir, p)
}

// Find returns the name of the first file in a tree for whose last element wanted returns true, or "".
// It does not look in .git directories.
func Find(tree fs.FS, wanted func(file string) bool) (found string) {
	// WalkDir cannot fail, because the callback never returns a real error.
	_ = fs.WalkDir(tree, ".", func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fs.SkipDir
		case e.IsDir() && e.Name() == ".git":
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
	lastSeparator := strings.LastIndexAny(p, "/"+string(filepath.Separator))
	return p[:lastSeparator+1] + base
}

// Rebase returns the place of an absolute path in a tree that stands for the root of the disk.
func Rebase(root, absolute string) string {
	return root + strings.TrimPrefix(absolute, filepath.VolumeName(absolute))
}

// ReadRegular returns the contents of a regular file, or nil for anything else. Reading a pipe would
// empty it, or hang.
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
