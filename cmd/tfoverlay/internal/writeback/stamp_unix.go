//go:build unix

package writeback

import "golang.org/x/sys/unix"

// changeTime returns when an entry last changed in any way. Unlike its time of modification, a
// program cannot set that back.
func changeTime(file string) int64 {
	var s unix.Stat_t
	_ = unix.Lstat(file, &s) // If it has gone, the rest of its stamp says so.
	return s.Ctim.Nano()
}
