package export

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

const stagePrefix = ".tfoverlay-"

var stageName = regexp.MustCompile(`^` + regexp.QuoteMeta(stagePrefix) + `[0-9a-f]+$`)

// Vacate reports whether dir is empty, but for the stages that killed exports
// have left. If so, it removes those.
func Vacate(dir string) (empty bool, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() || !stageName.MatchString(e.Name()) }) {
		return false, err
	}
	for _, e := range entries {
		err = errors.Join(err, disk.Remove(filepath.Join(dir, e.Name())))
	}
	return true, err
}

// Atomically has fill make a tree at a path of its own, and then moves that to
// out, which is new or empty. If anything fails, out is as it was.
func Atomically(out string, fill func(stage string) error) (err error) {
	// Stage on the file system that out is on, in the nearest place that exists.
	near := out
	for _, missing := os.Stat(near); missing != nil && near != filepath.Dir(near); _, missing = os.Stat(near) {
		near = filepath.Dir(near)
	}
	// The name depends on out alone, so a run that was killed leaves nothing that
	// the next does not clear away.
	temp := filepath.Join(near, fmt.Sprintf("%s%.8x", stagePrefix, sha256.Sum256([]byte(out))))
	if err := errors.Join(disk.Remove(temp), os.Mkdir(temp, 0o700)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, disk.Remove(temp)) }()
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
				err = errors.Join(err, disk.Remove(filepath.Join(out, moved.Name())))
			}
			break
		}
	}
	return err
}
