package process

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Signals starts to catch the signals that end a program, so that there is time to clean up. It also
// catches SIGPIPE, so that a write to a closed pipe returns an error instead of ending the program.
func Signals() <-chan os.Signal {
	caught := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // Catching an ignored SIGHUP would undo nohup.
		caught = append(caught, syscall.SIGHUP)
	}
	signals := make(chan os.Signal, len(caught))
	signal.Notify(signals, caught...)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signals
}

// An Interrupt is the error of work that a signal has ended.
type Interrupt struct{ os.Signal }

func (Interrupt) Error() string { return "interrupted" }

// Status returns the exit code that a shell reports for a process which the signal has ended.
func (i Interrupt) Status() int {
	number, _ := i.Signal.(syscall.Signal)
	return 128 + int(number)
}

// Until runs work to its end, or until a signal comes. After a signal it cancels the context,
// gives the work a second to stop, and returns an [Interrupt]. Work that takes longer
// is left running, since a merge cannot be stopped.
func Until(signals <-chan os.Signal, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- work(ctx) }()
	select {
	case err := <-done:
		return err
	case s := <-signals:
		cancel()
		select {
		case <-done:
		case <-time.After(time.Second):
		}
		return Interrupt{s}
	}
}
