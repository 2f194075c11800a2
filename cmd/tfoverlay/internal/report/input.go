package report

import (
	"io"
	"strings"
	"time"
)

// patience is how long a partial line waits for its end.
const patience = 100 * time.Millisecond

// An input is a stream in which one can look ahead.
type input struct {
	chunks        <-chan []byte // nil once it has ended
	beforeWaiting func()
	pending       string          // what has come and is not yet taken
	taken         int             // how many bytes were before it
	buffer        strings.Builder // pending is its end
}

// wait reports whether more than n bytes are pending, once they have come. If patient is
// false, it gives up when nothing comes for a moment.
func (in *input) wait(n int, patient bool) bool {
	var deadline <-chan time.Time
	for len(in.pending) <= n && in.chunks != nil {
		if !patient && deadline == nil {
			deadline = time.After(patience)
		}
		in.beforeWaiting()
		select {
		case chunk, ok := <-in.chunks:
			if in.add(chunk); !ok {
				in.chunks = nil
			}
		case <-deadline:
			return false
		}
	}
	return len(in.pending) > n
}

func (in *input) add(chunk []byte) {
	size := len(in.pending) + len(chunk)
	if in.buffer.Len()+len(chunk) > in.buffer.Cap() { // Let go of what was taken.
		in.buffer.Reset()
		in.buffer.Grow(size + size/2)
		in.buffer.WriteString(in.pending)
	}
	in.buffer.Write(chunk)
	in.pending = in.buffer.String()[in.buffer.Len()-size:]
}

func (in *input) take(n int) string {
	taken := in.pending[:n]
	in.pending, in.taken = in.pending[n:], in.taken+n
	return taken
}

// takeLine returns a line, or as much of it as has come before a pause.
func (in *input) takeLine() string {
	for searched := 0; ; {
		if i := strings.IndexAny(in.pending[searched:], "\r\n"); i >= 0 {
			return in.take(searched + i + 1)
		}
		searched = len(in.pending)
		if !in.wait(searched, false) {
			return in.take(searched)
		}
	}
}

// A peeker reads an input without taking from it.
type peeker struct {
	in      *input
	pos     int
	patient bool
}

// ReadByte keeps an XML decoder from reading ahead.
func (p *peeker) ReadByte() (byte, error) {
	if p.pos >= len(p.in.pending) && !p.in.wait(p.pos, p.patient) {
		return 0, io.EOF
	}
	p.pos++
	return p.in.pending[p.pos-1], nil
}

func (p *peeker) Read(into []byte) (n int, err error) {
	if len(into) == 0 {
		return 0, nil
	}
	if into[0], err = p.ReadByte(); err != nil {
		return 0, err
	}
	return 1, nil
}
