package report

import (
	"bytes"
	"io"
	"time"
)

// An input is a stream in which one can look ahead.
type input struct {
	chunks        <-chan []byte // nil once it has ended
	pending       []byte
	beforeWaiting func()
}

// wait reports whether the input has more than n bytes, once they come.
func (in *input) wait(n int) bool { return in.waitUntil(n, nil) }

func (in *input) waitUntil(n int, deadline <-chan time.Time) bool {
	for len(in.pending) <= n && in.chunks != nil {
		in.beforeWaiting()
		select {
		case chunk, ok := <-in.chunks:
			in.pending = append(in.pending, chunk...)
			if !ok {
				in.chunks = nil
			}
		case <-deadline:
			return false
		}
	}
	return len(in.pending) > n
}

func (in *input) take(n int) []byte {
	taken := in.pending[:n:n]
	in.pending = in.pending[n:]
	return taken
}

// takeLine returns a line, or as much of it as has come in time.
func (in *input) takeLine() []byte {
	var deadline <-chan time.Time
	for searched := 0; ; {
		if i := bytes.IndexAny(in.pending[searched:], "\r\n"); i >= 0 {
			return in.take(searched + i + 1)
		}
		if deadline == nil {
			deadline = time.After(patience)
		}
		searched = len(in.pending)
		if !in.waitUntil(searched, deadline) {
			return in.take(searched)
		}
	}
}

// A peeker reads an input without taking from it. It waits for a report as long
// as it takes, but gives up soon on what only starts with a bracket.
type peeker struct {
	in         *input
	start, pos int
}

func (p *peeker) peek() (byte, error) {
	if p.pos >= len(p.in.pending) {
		const enough = 256 // bytes to tell a report by
		start := p.in.pending[p.start:min(p.pos, p.start+enough)]
		opened := bytes.HasSuffix(start, []byte("\n")) && len(bytes.Trim(start, "[{ \t\r\n")) == 0
		var deadline <-chan time.Time
		if !opened && !startsReport.Match(start) {
			deadline = time.After(patience)
		}
		if !p.in.waitUntil(p.pos, deadline) {
			return 0, io.EOF
		}
	}
	return p.in.pending[p.pos], nil
}

// ReadByte keeps an XML decoder from reading ahead.
func (p *peeker) ReadByte() (byte, error) {
	c, err := p.peek()
	if err == nil {
		p.pos++
	}
	return c, err
}

func (p *peeker) Read(into []byte) (int, error) {
	if _, err := p.peek(); err != nil {
		return 0, err
	}
	n := copy(into, p.in.pending[p.pos:])
	p.pos += n
	return n, nil
}
