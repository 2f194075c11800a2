package process

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Signals catches the signals that end a program, from now on, so that there is
// time to clean up. A closed pipe becomes an error of the write.
func Signals() <-chan os.Signal {
	caught := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // To catch it would undo nohup.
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

// Status returns the exit status that a shell gives a process which the signal ends.
func (i Interrupt) Status() int {
	number, _ := i.Signal.(syscall.Signal)
	return 128 + int(number)
}

// Until runs work to its end, or until a signal comes. Then it cancels the context,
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
