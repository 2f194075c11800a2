//go:build !unix

package twin

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// This file is stamp_unix.go for systems that tell less about a file.

type stamp struct {
	inode         uint64 // always 0, so every change passes for a write in place
	size, modTime int64
	perm          fs.FileMode
}

func stampOf(file string) (stamp, error) {
	info, err := os.Lstat(file)
	if err != nil {
		return stamp{}, err
	}
	return stamp{0, info.Size(), info.ModTime().UnixNano(), info.Mode().Perm()}, nil
}

func hasOtherNames(fs.FileInfo) bool { return false }

func copyOwner(string, fs.FileInfo) bool { return true }

// lock makes a directory, which only one run can. It gives up after a while, since a run that
// was killed may have left one.
func lock(dir string) (unlock func()) {
	name := filepath.Join(dir, ".tfoverlay-lock")
	for i := 0; i < 100 && errors.Is(os.Mkdir(name, 0o700), fs.ErrExist); i++ {
		time.Sleep(50 * time.Millisecond)
	}
	return func() { _ = os.Remove(name) }
}
