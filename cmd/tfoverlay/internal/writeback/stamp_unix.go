//go:build unix

package writeback

import "golang.org/x/sys/unix"

// changeTime returns when an entry last changed in any way: its ctime. A program can set the
// modification time back, but not the ctime.
func changeTime(file string) int64 {
	var s unix.Stat_t
	_ = unix.Lstat(file, &s) // If the entry has gone, the result is 0.
	return s.Ctim.Nano()
}
