// Package process runs a command as if the user had: its streams, its colours,
// its signals and its exit status pass through.
package process

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// A Filter copies output to a writer, as it comes in chunks.
type Filter func(out io.Writer, chunks <-chan []byte) error

// Run runs cmd to its end, and returns its exit status. If filter is not nil, both
// its output streams go through that. Otherwise any that cmd lacks is ours.
func Run(cmd *exec.Cmd, signals <-chan os.Signal, filter Filter) (status int, err error) {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, cmp.Or[io.Writer](cmd.Stdout, os.Stdout), os.Stderr
	cmd.WaitDelay = quiet
	var streams []*stream
	if filter != nil {
		if streams, err = attach(cmd); err != nil {
			return 0, err
		}
	}
	w := startWitness()
	defer w.stop()
	err = cmd.Start()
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
	case failure := <-drained:
		if !errors.Is(failure, syscall.EPIPE) { // The command has had SIGPIPE for that.
			err = cmp.Or(err, failure)
		}
	case s := <-signals:
		return Interrupt{s}.Status(), err
	}
	if cmd.ProcessState == nil {
		return 0, err
	}
	if state, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && state.Signaled() {
		return Interrupt{state.Signal()}.Status(), err
	}
	return cmd.ProcessState.ExitCode(), err
}

// wait passes on each signal that the command has not had, until it ends.
func wait(cmd *exec.Cmd, signals <-chan os.Signal, w *witness) error {
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case s := <-signals:
			if !w.sawSignal() {
				_ = cmd.Process.Signal(s) // It has just ended, or on Windows has had the signal too.
			}
		case err := <-ended:
			if cmd.ProcessState != nil {
				return nil
			}
			return err
		}
	}
}
