package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Remove removes a tree, even if a command has made parts of it read-only.
func Remove(dir string) error {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, subdir := range firstFork(dir) {
		workers.Go(func() error { return os.RemoveAll(subdir) })
	}
	_ = workers.Wait() // That was only for speed. What is left is tried again.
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

// firstFork returns the directories at the first level of a tree that has more than one.
func firstFork(dir string) (subdirs []string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if e.IsDir() {
			subdirs = append(subdirs, filepath.Join(dir, e.Name()))
		}
	}
	if len(subdirs) == 1 {
		return firstFork(subdirs[0])
	}
	return subdirs
}
