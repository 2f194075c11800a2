package main

import (
	"runtime"
	"slices"
	"time"
)

// A cost is the median of some runs.
type cost struct {
	seconds   float64
	allocated float64 // bytes
}

// A trial is a side at work on a directory.
type trial struct {
	run side
	dir string
}

// measure runs the trials by turns, so that a change in the machine's load affects
// them all alike. In its turn, a quick trial runs as often as it can.
func measure(rounds int, trials ...trial) ([]cost, error) {
	const turn = 150 * time.Millisecond
	seconds, allocated := make([][]float64, len(trials)), make([][]float64, len(trials))
	for range rounds {
		for i, t := range trials {
			for spent := time.Duration(0); spent < turn; {
				var before, after runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&before)
				start := time.Now()
				if err := t.run(t.dir); err != nil {
					return nil, err
				}
				took := time.Since(start)
				runtime.ReadMemStats(&after)
				spent += took
				seconds[i] = append(seconds[i], took.Seconds())
				allocated[i] = append(allocated[i], float64(after.TotalAlloc-before.TotalAlloc))
			}
		}
	}
	costs := make([]cost, len(trials))
	for i := range costs {
		costs[i] = cost{median(seconds[i]), median(allocated[i])}
	}
	return costs, nil
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
