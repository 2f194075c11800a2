//go:build !unix

package writeback

// changeTime is not known on this system.
func changeTime(string) int64 { return 0 }
