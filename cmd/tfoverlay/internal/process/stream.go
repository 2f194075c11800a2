package process

import (
	"bytes"
	"os"
	"os/exec"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// quiet is how long a child of the command may keep a stream open and silent,
// once the command has ended.
const quiet = time.Second

// A stream leads from the command to one of our own.
type stream struct {
	out          *os.File
	ours, theirs *os.File // the two ends
}

// attach gives cmd a stream for each of ours, or one for both if ours are one,
// which keeps their order.
func attach(cmd *exec.Cmd) ([]*stream, error) {
	stdout, err := newStream(os.Stdout)
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = stdout.theirs, stdout.theirs
	a, _ := os.Stdout.Stat()
	b, _ := os.Stderr.Stat()
	if os.SameFile(a, b) {
		return []*stream{stdout}, nil
	}
	stderr, err := newStream(os.Stderr)
	if err != nil {
		return nil, err
	}
	cmd.Stderr = stderr.theirs
	return []*stream{stdout, stderr}, nil
}

// newStream makes a terminal if out is one, so that the command uses colour, and
// otherwise a pipe.
func newStream(out *os.File) (s *stream, err error) {
	s = &stream{out: out}
	if term.IsTerminal(int(out.Fd())) {
		if s.ours, s.theirs, err = pty.Open(); err == nil {
			// Without these, the text is only less well laid out.
			_ = pty.InheritSize(out, s.ours)
			_, _ = term.MakeRaw(int(s.theirs.Fd()))
			return s, nil
		}
	}
	s.ours, s.theirs, err = os.Pipe()
	return s, err
}

// pump has filter copy the stream, once the command has its end of it.
func (s *stream) pump(filter Filter, exited <-chan struct{}) error {
	_ = s.theirs.Close()                  // Nothing was written to it here.
	defer func() { _ = s.ours.Close() }() // If our own stream has failed, now the command's does.
	read, chunks, done := make(chan []byte), make(chan []byte), make(chan struct{})
	defer close(done)
	go func() {
		defer close(read)
		for buffer := make([]byte, 64<<10); ; {
			n, err := s.ours.Read(buffer) // A terminal ends with an error, and not with EOF.
			if n > 0 && !send(read, bytes.Clone(buffer[:n]), done) || err != nil {
				return
			}
		}
	}()
	go func() {
		defer close(chunks)
		for {
			if chunk, ok := receive(read, exited); !ok || !send(chunks, chunk, done) {
				return
			}
		}
	}()
	return filter(s.out, chunks)
}

func send(to chan<- []byte, chunk []byte, done <-chan struct{}) bool {
	select {
	case to <- chunk:
		return true
	case <-done:
		return false
	}
}

// receive returns the next chunk, unless the command has ended and none comes.
func receive(from <-chan []byte, exited <-chan struct{}) ([]byte, bool) {
	select {
	case chunk, ok := <-from:
		return chunk, ok
	case <-exited:
	}
	select {
	case chunk, ok := <-from:
		return chunk, ok
	case <-time.After(quiet):
		return nil, false
	}
}
