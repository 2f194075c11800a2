//go:build unix

package main

import (
	"math"
	"os"
	"runtime"
	"syscall"
)

// peakMemory returns the most bytes that a process held.
func peakMemory(state *os.ProcessState) float64 {
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok && runtime.GOOS == "darwin" {
		return float64(usage.Maxrss)
	} else if ok {
		return float64(usage.Maxrss) * 1024
	}
	return math.NaN()
}
