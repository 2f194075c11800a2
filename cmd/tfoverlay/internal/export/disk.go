package export

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// RealPath returns the absolute form of name with no links in it. Its last
// elements need not exist.
func RealPath(name string) (string, error) {
	if !filepath.IsAbs(name) {
		cwd, err := os.Getwd()
		if err != nil {
			return "", err
		}
		// The shell's name for it may have links, from which ".." leads astray.
		if cwd, err = filepath.EvalSymlinks(cwd); err != nil {
			return "", err
		}
		if name, err = filepath.Abs(filepath.Join(cwd, name)); err != nil {
			return "", err
		}
	}
	resolved, err := filepath.EvalSymlinks(name)
	if parent := filepath.Dir(filepath.Clean(name)); errors.Is(err, fs.ErrNotExist) && parent != name {
		resolved, err = RealPath(parent)
		resolved = filepath.Join(resolved, filepath.Base(name))
	}
	return resolved, err
}

// Within returns target as a path in the view of root, if it is in there.
func Within(root, target string) (name string, inside bool) {
	relative, err := filepath.Rel(root, target)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// Atomically has fill make a tree at a path of its own, and then moves that to
// out, which is new or empty. If anything fails, out is as it was.
func Atomically(out string, fill func(stage string) error) (err error) {
	// Stage on the file system that out is on, in the nearest place that exists.
	near := out
	for _, missing := os.Stat(near); missing != nil && near != filepath.Dir(near); _, missing = os.Stat(near) {
		near = filepath.Dir(near)
	}
	temp, err := os.MkdirTemp(near, ".tfoverlay-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, Remove(temp)) }()
	stage := filepath.Join(temp, "stage")
	if err := fill(stage); err != nil {
		return err
	}
	if near != out {
		if err := os.MkdirAll(filepath.Dir(out), 0o777); err != nil {
			return err
		}
		return os.Rename(stage, out)
	}
	// An existing out may be a mount point or someone's working directory.
	entries, err := os.ReadDir(stage)
	for i, e := range entries {
		if err = os.Rename(filepath.Join(stage, e.Name()), filepath.Join(out, e.Name())); err != nil {
			for _, moved := range entries[:i] {
				err = errors.Join(err, Remove(filepath.Join(out, moved.Name())))
			}
			break
		}
	}
	return err
}

// Remove removes a tree, even if a command has made parts of it read-only.
func Remove(dir string) error {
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
