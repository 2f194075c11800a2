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

// A stream carries the command's output to our stdout or stderr, through a pipe or a pseudo-terminal.
type stream struct {
	out    *os.File // our stdout or stderr
	ours   *os.File // the end that we read
	theirs *os.File // the end that the command writes to
}

// attach gives cmd a stream for stdout and another for stderr. If our stdout and stderr are the same
// file, cmd gets a single stream for both, which keeps its output in order.
func attach(cmd *exec.Cmd) ([]*stream, error) {
	stdout, err := newStream(os.Stdout)
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = stdout.theirs, stdout.theirs
	stdoutInfo, _ := os.Stdout.Stat()
	stderrInfo, _ := os.Stderr.Stat()
	if os.SameFile(stdoutInfo, stderrInfo) {
		return []*stream{stdout}, nil
	}
	stderr, err := newStream(os.Stderr)
	if err != nil {
		return nil, err
	}
	cmd.Stderr = stderr.theirs
	return []*stream{stdout, stderr}, nil
}

// newStream makes a pseudo-terminal if out is a terminal, so that the command uses colour. Otherwise,
// or if that fails, it makes a pipe.
func newStream(out *os.File) (*stream, error) {
	if term.IsTerminal(int(out.Fd())) {
		if ours, theirs, err := pty.Open(); err == nil {
			// If either call fails, only the layout of the text suffers.
			_ = pty.InheritSize(out, ours)
			_, _ = term.MakeRaw(int(theirs.Fd()))
			return &stream{out: out, ours: ours, theirs: theirs}, nil
		}
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	return &stream{out: out, ours: ours, theirs: theirs}, nil
}

// pump copies the stream through filter. It must be called after the command has started, because it
// closes our copy of the command's end.
func (s *stream) pump(filter Filter, exited <-chan struct{}) error {
	_ = s.theirs.Close() // We wrote nothing to this end, so nothing can be lost.
	// If a write to s.out has failed, closing our end makes the command's writes fail too.
	defer func() { _ = s.ours.Close() }()

	done := make(chan struct{})
	defer close(done)
	read := make(chan []byte)
	go s.readChunks(read, done)
	chunks := make(chan []byte)
	go relay(chunks, read, exited, done)
	return filter(s.out, chunks)
}

// readChunks sends what the command writes, until the stream ends or done is closed.
func (s *stream) readChunks(to chan<- []byte, done <-chan struct{}) {
	defer close(to)
	buffer := make([]byte, 64<<10)
	for {
		n, err := s.ours.Read(buffer)
		if n > 0 {
			if sent := send(to, bytes.Clone(buffer[:n]), done); !sent {
				return
			}
		}
		if err != nil {
			return // Any error counts as the end, because a terminal ends with an error and not with EOF.
		}
	}
}

// relay passes chunks on, and gives up when the command has exited and the stream stays silent.
// readChunks cannot give up by itself: its Read blocks while a child of the command keeps the stream open.
func relay(to chan<- []byte, from <-chan []byte, exited, done <-chan struct{}) {
	defer close(to)
	for {
		chunk, ok := receive(from, exited)
		if !ok {
			return
		}
		if sent := send(to, chunk, done); !sent {
			return
		}
	}
}

// send sends a chunk, unless done is closed first. It reports whether the chunk was sent.
func send(to chan<- []byte, chunk []byte, done <-chan struct{}) bool {
	select {
	case to <- chunk:
		return true
	case <-done:
		return false
	}
}

// receive returns the next chunk. It returns false if the stream has ended, or if the command has
// exited and no chunk comes within the quiet period.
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
