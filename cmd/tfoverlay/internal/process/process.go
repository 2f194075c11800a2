// Package process runs a command as if the user had started it: its streams, its colours,
// its signals and its exit code pass through.
package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// A Filter copies output to a writer, as it comes in chunks.
type Filter func(out io.Writer, chunks <-chan []byte) error

// Run runs cmd to its end, and returns its exit code. If filter is not nil, the command's stdout and
// stderr both go through the filter. Otherwise the command writes straight to our stderr, and to our
// stdout unless cmd.Stdout is set.
func Run(cmd *exec.Cmd, signals <-chan os.Signal, filter Filter) (status int, err error) {
	cmd.Stdin = os.Stdin
	if cmd.Stdout == nil {
		cmd.Stdout = os.Stdout
	}
	cmd.Stderr = os.Stderr
	cmd.WaitDelay = quiet
	var streams []*stream
	if filter != nil {
		streams, err = attach(cmd)
		if err != nil {
			return 0, err
		}
	}
	w := startWitness()
	defer w.stop()

	err = cmd.Start()
	// The pumps run even if the command did not start, because they close the streams.
	exited := make(chan struct{})
	var pumps errgroup.Group
	for _, s := range streams {
		pumps.Go(func() error { return s.pump(filter, exited) })
	}
	if err == nil {
		err = wait(cmd, signals, w)
	}
	close(exited)

	drained := make(chan error, 1)
	go func() { drained <- pumps.Wait() }()
	select {
	case pumpErr := <-drained:
		// A closed pipe is not our error to report, because the command has had SIGPIPE for it.
		if err == nil && !errors.Is(pumpErr, syscall.EPIPE) {
			err = pumpErr
		}
		return exitCode(cmd.ProcessState), err
	case s := <-signals:
		return Interrupt{s}.Status(), err
	}
}

// exitCode returns the exit code that a shell would report, or 0 for a process that never started.
func exitCode(state *os.ProcessState) int {
	if state == nil {
		return 0
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Interrupt{status.Signal()}.Status()
	}
	return state.ExitCode()
}

// wait waits for the command to end. Meanwhile it passes on each signal that the command has not had.
func wait(cmd *exec.Cmd, signals <-chan os.Signal, w *witness) error {
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case s := <-signals:
			if !w.sawSignal() {
				// Signal fails if the command has just ended, and on Windows, where the command has had
				// the signal too.
				_ = cmd.Process.Signal(s)
			}
		case err := <-ended:
			if cmd.ProcessState != nil {
				return nil // The command ran, and its exit code tells how it went.
			}
			return err
		}
	}
}
