//go:build unix

package main

import (
	"math"
	"os"
	"syscall"
)

// peakMemory returns the most that a process held, in a unit of the system's.
func peakMemory(state *os.ProcessState) float64 {
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		return float64(usage.Maxrss)
	}
	return math.NaN()
}
