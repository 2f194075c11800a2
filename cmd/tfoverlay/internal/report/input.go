package report

import (
	"io"
	"strings"
	"time"
)

// patience is how long to wait for the rest of a partial line.
const patience = 100 * time.Millisecond

// An input is a stream that allows looking ahead.
type input struct {
	chunks        <-chan []byte   // nil once the stream has ended
	beforeWaiting func()          // called before each receive from chunks
	pending       string          // the text that has arrived and has not been taken
	taken         int             // the offset of pending in the stream
	buffer        strings.Builder // holds the bytes of pending at its end
}

// wait blocks until more than n bytes are pending, and reports false if the stream ends first. If patient is
// false, wait also gives up once [patience] has passed.
func (in *input) wait(n int, patient bool) bool {
	var deadline <-chan time.Time
	for len(in.pending) <= n && in.chunks != nil {
		if !patient && deadline == nil {
			deadline = time.After(patience)
		}
		in.beforeWaiting()
		select {
		case chunk, ok := <-in.chunks:
			in.add(chunk)
			if !ok {
				in.chunks = nil
			}
		case <-deadline:
			return false
		}
	}
	return len(in.pending) > n
}

// add appends a chunk to the pending text.
func (in *input) add(chunk []byte) {
	size := len(in.pending) + len(chunk)
	if in.buffer.Len()+len(chunk) > in.buffer.Cap() {
		// The buffer must grow. Copy only the pending text, so that the text already taken can be freed.
		in.buffer.Reset()
		in.buffer.Grow(size + size/2)
		in.buffer.WriteString(in.pending)
	}
	in.buffer.Write(chunk)
	in.pending = in.buffer.String()[in.buffer.Len()-size:]
}

// take removes the first n pending bytes, and returns them.
func (in *input) take(n int) string {
	taken := in.pending[:n]
	in.pending = in.pending[n:]
	in.taken += n
	return taken
}

// takeLine takes a line with its "\r" or "\n". If the stream pauses or ends first, takeLine takes the part of the
// line that has arrived.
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

// lastNewline returns the offset in the pending text of the last "\n" that p has read, or -1.
func (p *peeker) lastNewline() int { return strings.LastIndexByte(p.in.pending[:p.pos], '\n') }

// ReadByte implements [io.ByteReader]. Without this method, an XML decoder would add a buffer and read beyond the
// end of its document.
func (p *peeker) ReadByte() (byte, error) {
	if p.pos >= len(p.in.pending) && !p.in.wait(p.pos, p.patient) {
		return 0, io.EOF
	}
	p.pos++
	return p.in.pending[p.pos-1], nil
}

// Read reads at most one byte.
func (p *peeker) Read(into []byte) (n int, err error) {
	if len(into) == 0 {
		return 0, nil
	}
	into[0], err = p.ReadByte()
	if err != nil {
		return 0, err
	}
	return 1, nil
}
