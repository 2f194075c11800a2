package disk

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

// TempPrefix starts the name of each directory that [WithTemp] makes.
const TempPrefix = "tfoverlay-"

// A run locks the file lockName in its temporary directory, and makes the file markName only after it has
// the lock. So a marked directory whose lock is free was left by a run that was killed.
const (
	lockName = "lock"
	markName = "locked"
)

// WithTemp calls use with the real path of a private temporary directory, and then removes the directory.
// It also removes the directories that killed runs have left, since they may hold credentials.
func WithTemp(use func(temp string) error) (err error) {
	removeAbandoned()
	temp, err := os.MkdirTemp("", TempPrefix)
	if err != nil {
		return fmt.Errorf("cannot make a temporary directory: %w", err)
	}
	lock := flock.New(filepath.Join(temp, lockName))
	if err := lock.Lock(); err == nil {
		// If the mark cannot be written, the only loss is that no later run cleans up after a kill.
		_ = os.WriteFile(filepath.Join(temp, markName), nil, 0o600)
	}
	defer func() {
		_ = lock.Close() // Windows cannot remove an open file.
		if failure := Remove(temp); failure != nil {
			err = fmt.Errorf("a temporary copy is left behind, and may hold credentials: %w", failure)
		}
	}()
	resolved, err := RealPath(temp)
	if err != nil {
		return err
	}
	return use(resolved)
}

// removeAbandoned removes the temporary directories that killed runs have left.
func removeAbandoned() {
	marks, _ := fs.Glob(os.DirFS(os.TempDir()), TempPrefix+"*/"+markName) // The pattern is valid.
	for _, mark := range marks {
		dir := filepath.Join(os.TempDir(), path.Dir(mark))
		lock := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))
		if isFree, _ := lock.TryLock(); isFree {
			// After a failure, the next run tries again.
			_ = lock.Close()
			_ = Remove(dir)
		}
	}
}

// Remove removes a tree, even if a command has made parts of it read-only. Removing files that have been
// flushed to disk is mostly waiting, so Remove works on many directories at once, the inner ones first.
func Remove(top string) error {
	var dirs []string
	// Errors in the walk and in the workers are ignored. The final RemoveAll tries again and reports them.
	_ = filepath.WalkDir(top, func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			_ = os.Chmod(name, 0o700)
			dirs = append(dirs, name)
		}
		return nil
	})
	var workers errgroup.Group
	workers.SetLimit(32)
	for _, dir := range slices.Backward(dirs) {
		workers.Go(func() error { return os.RemoveAll(dir) })
	}
	_ = workers.Wait()
	return os.RemoveAll(top)
}
