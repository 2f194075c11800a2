package disk

import (
	"errors"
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

// A run holds the file lockName in its directory. It makes markName only once it has that lock,
// so a marked directory whose lock is free was left by a run that was killed.
const lockName, markName = "lock", "locked"

// WithTemp calls use with the real path of a private temporary directory, and then removes that.
// It also removes those that killed runs have left, since they may hold credentials.
func WithTemp(use func(temp string) error) (err error) {
	removeAbandoned()
	temp, err := os.MkdirTemp("", TempPrefix)
	if err != nil {
		return fmt.Errorf("cannot make a temporary directory: %w", err)
	}
	lock := flock.New(filepath.Join(temp, lockName))
	if lock.Lock() == nil {
		_ = os.WriteFile(filepath.Join(temp, markName), nil, 0o600) // Without it, no other run removes this.
	}
	defer func() {
		_ = lock.Close() // Windows removes no open file.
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

func removeAbandoned() {
	marks, _ := fs.Glob(os.DirFS(os.TempDir()), TempPrefix+"*/"+markName) // The pattern is valid.
	for _, mark := range marks {
		dir := filepath.Join(os.TempDir(), path.Dir(mark))
		lock := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))
		if isFree, _ := lock.TryLock(); isFree {
			_ = errors.Join(lock.Close(), Remove(dir)) // The next run tries again.
		}
	}
}

// Remove removes a tree, even if a command has made parts of it read-only. To remove what has reached
// the disk is mostly to wait, so it works on many directories at once, the inner ones first.
func Remove(top string) error {
	var dirs []string
	// What fails here, or in a worker, is left to the last step.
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
