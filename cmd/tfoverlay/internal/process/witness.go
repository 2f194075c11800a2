package process

import (
	"io"
	"os/exec"
	"slices"
	"time"
)

// A witness tells whether a signal came to us alone, or to the whole process
// group and so to the command too, as a terminal's Ctrl-C does. It is an idle
// process in the group, which any such signal ends.
//
// A group of its own for the command would need no witness, but would cut it off
// from the terminal and from job control.
type witness struct {
	stdin io.Closer
	ended chan struct{} // nil if there is no such process
}

// witnessArgv has a trap, which keeps SIGQUIT from dumping the core of the shell.
var witnessArgv = []string{"/bin/sh", "-c", "trap exit INT QUIT; read line"}

// IsWitness reports whether a command line is that of the idle process which [Run] starts beside its command.
func IsWitness(argv []string) bool { return slices.Equal(argv, witnessArgv) }

func startWitness() *witness {
	cmd := exec.Command(witnessArgv[0], witnessArgv[1:]...)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return &witness{}
	}
	if err := cmd.Start(); err != nil {
		return &witness{}
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // The exit code of the witness does not matter.
		close(ended)
	}()
	return &witness{stdin, ended}
}

// sawSignal reports whether the signal that we have just had ended the witness,
// and if so starts another.
func (w *witness) sawSignal() bool {
	const patience = 250 * time.Millisecond
	if w.ended == nil {
		return false
	}
	select {
	case <-w.ended:
		*w = *startWitness()
		return true
	case <-time.After(patience):
		return false
	}
}

func (w *witness) stop() {
	if w.stdin != nil {
		_ = w.stdin.Close() // Nothing was written to the pipe, so nothing can be lost.
	}
}
