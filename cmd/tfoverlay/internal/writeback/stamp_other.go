//go:build !unix

package writeback

// changeTime returns 0, because this system does not record change times.
func changeTime(string) int64 { return 0 }
