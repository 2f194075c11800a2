//go:build unix

package twin

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// A stamp tells whether an entry has changed. A command can set all of it back but changeTime.
type stamp struct {
	inode                     uint64
	size, modTime, changeTime int64
	perm                      fs.FileMode
}

func stampOf(file string) (stamp, error) {
	var s unix.Stat_t
	err := unix.Lstat(file, &s)
	return stamp{s.Ino, s.Size, s.Mtim.Nano(), s.Ctim.Nano(), fs.FileMode(s.Mode).Perm()}, err
}

// hasOtherNames reports whether a file has hard links.
func hasOtherNames(info fs.FileInfo) bool {
	s, ok := info.Sys().(*syscall.Stat_t)
	return ok && s.Nlink > 1
}

// copyOwner gives a file the owner of another, and reports whether it has that now.
func copyOwner(to string, from fs.FileInfo) bool {
	s, ok := from.Sys().(*syscall.Stat_t)
	return !ok || os.Chown(to, int(s.Uid), int(s.Gid)) == nil
}

// lock keeps other runs from writing to a directory, until unlock is called. It does nothing
// where the file system has no locks.
func lock(dir string) (unlock func()) {
	f, err := os.Open(dir)
	if err != nil {
		return func() {}
	}
	for unix.Flock(int(f.Fd()), unix.LOCK_EX) == unix.EINTR {
		continue
	}
	return func() { _ = f.Close() }
}
