package export

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

const stagePrefix = ".tfoverlay-"

var stageName = regexp.MustCompile(`^` + regexp.QuoteMeta(stagePrefix) + `[0-9a-f]+$`)

// isStage reports whether an entry is a staging directory that [Atomically] has made.
func isStage(e fs.DirEntry) bool { return e.IsDir() && stageName.MatchString(e.Name()) }

// Vacate reports whether dir is empty, apart from staging directories that killed exports have left.
// If so, it removes the staging directories.
func Vacate(dir string) (empty bool, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return false, err
	}
	for _, e := range entries {
		if !isStage(e) {
			return false, nil
		}
	}
	return true, removeEntries(dir, entries)
}

// Atomically calls fill to make a tree at a staging path, and then moves the tree to out, which must be
// new or empty. If anything fails, out is left as it was.
func Atomically(out string, fill func(stage string) error) (err error) {
	// A rename works only within one file system, so the stage is as near to out as possible.
	near := nearestExisting(out)
	// The name depends only on out, so the next run clears away what a killed run has left.
	temp := filepath.Join(near, fmt.Sprintf("%s%.8x", stagePrefix, sha256.Sum256([]byte(out))))
	removeErr := disk.Remove(temp)
	mkdirErr := os.Mkdir(temp, 0o700)
	if err := errors.Join(removeErr, mkdirErr); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, disk.Remove(temp)) }()

	stage := filepath.Join(temp, "stage")
	if err := fill(stage); err != nil {
		return err
	}
	if near == out {
		// An existing out is not replaced, because it may be a mount point or someone's working directory.
		return moveEntries(stage, out)
	}
	if err := os.MkdirAll(filepath.Dir(out), 0o777); err != nil {
		return err
	}
	return os.Rename(stage, out)
}

// nearestExisting returns path if it exists, and otherwise its nearest parent that exists.
func nearestExisting(path string) string {
	for {
		parent := filepath.Dir(path)
		if _, err := os.Stat(path); err == nil || parent == path {
			return path
		}
		path = parent
	}
}

// moveEntries moves the entries of one directory into another. If a move fails, it removes the entries
// that it has already moved.
func moveEntries(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for i, e := range entries {
		if err := os.Rename(filepath.Join(from, e.Name()), filepath.Join(to, e.Name())); err != nil {
			undoErr := removeEntries(to, entries[:i])
			return errors.Join(err, undoErr)
		}
	}
	return nil
}

// removeEntries removes some entries of dir, and goes on after a failure.
func removeEntries(dir string, entries []fs.DirEntry) (err error) {
	for _, e := range entries {
		err = errors.Join(err, disk.Remove(filepath.Join(dir, e.Name())))
	}
	return err
}
