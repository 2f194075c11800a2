//go:build !unix

package main

import (
	"math"
	"os"
)

// peakMemory is known only on Unix.
func peakMemory(*os.ProcessState) float64 { return math.NaN() }
