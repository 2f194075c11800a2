package main

import (
	"bytes"
	"fmt"
	"log"
	"os/exec"
	"time"
)

// A usage is what a command cost.
type usage struct {
	seconds, processor float64
	peak, output       float64 // bytes
}

// A call is a command line in a directory.
type call struct {
	dir  string
	argv []string
}

// usages runs the calls by turns, and returns the medians for each.
func (b *bench) usages(rounds int, calls ...call) []usage {
	figures := make([][4][]float64, len(calls))
	for range rounds {
		for i, c := range calls {
			u := b.inNewProcess(c.dir, usageFlag, c.argv...)
			for j, figure := range []float64{u.seconds, u.processor, u.peak, u.output} {
				figures[i][j] = append(figures[i][j], figure)
			}
		}
	}
	medians := make([]usage, len(calls))
	for i, f := range figures {
		medians[i] = usage{median(f[0]), median(f[1]), median(f[2]), median(f[3])}
	}
	return medians
}

// usageFlag makes the program print the usage of a command. A child starts with the peak memory of
// its parent, so it needs a parent that has done nothing else.
const usageFlag = "-usage"

// A counter counts the bytes that are written to it.
type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// printUsage runs a command and prints its usage. The command may have findings, for which tflint exits
// with code 2. Any other failure, or a warning, ends the benchmark.
func printUsage(argv []string) {
	var stdout counter
	var stderr bytes.Buffer
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	hasFailed := err != nil && cmd.ProcessState.ExitCode() != 2
	if hasFailed || bytes.Contains(stderr.Bytes(), []byte(": Warning: ")) {
		log.Fatalf("%s: %v: %.1000s", argv, err, &stderr)
	}
	state := cmd.ProcessState
	fmt.Print(took.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peakMemory(state), int(stdout)+stderr.Len())
}
