package source

import "slices"

// A Buffer is text under construction, in which every byte has an origin.
type Buffer struct {
	text   []byte
	pieces []piece
	limit  int // the size at which Fill stops; 0 for no limit
}

// A piece is a run of the text with one origin. It ends where the next begins.
type piece struct {
	at       int  // the offset in the buffer where the run starts
	from     Span // the origin on disk
	verbatim bool // the run is a copy of the origin, and not text generated from it
}

// NewBuffer returns an empty buffer with room for size bytes.
func NewBuffer(size int) *Buffer { return &Buffer{text: make([]byte, 0, size)} }

// full is the value that a buffer panics with when it is past its limit. [Buffer.Fill] recovers it.
type full struct{}

// Fill calls write, which is to add text to the buffer. Once the buffer holds more than
// limit bytes, the next addition aborts write. Fill reports whether write ran to its end.
func (b *Buffer) Fill(limit int, write func()) (complete bool) {
	defer func() {
		if r := recover(); r != nil && r != (full{}) {
			panic(r)
		}
	}()
	b.limit = limit
	write()
	return true
}

// Bytes returns the text so far.
func (b *Buffer) Bytes() []byte { return b.text }

// Copy appends the text of s.
func (b *Buffer) Copy(s Span) {
	if s.Len() == 0 {
		return
	}
	from := s.onDisk()
	verbatim := from == s // Computed text is not on disk, and so is no copy of its origin.
	b.mark(from, verbatim)
	b.text = append(b.text, s.Bytes()...)
}

// Write appends generated text, whose origin is cause.
func (b *Buffer) Write(text string, cause Span) {
	if text == "" {
		return
	}
	b.mark(cause.onDisk(), false)
	b.text = append(b.text, text...)
}

// Join appends punctuation, whose origin is the end of the text before it. The
// buffer must not be empty.
func (b *Buffer) Join(text string) { b.Write(text, b.pieces[len(b.pieces)-1].from.Tail(0)) }

// mark records the origin of the text that is about to be appended. It extends the last
// piece where it can, and otherwise starts a new piece.
func (b *Buffer) mark(from Span, verbatim bool) {
	if b.limit > 0 && len(b.text) > b.limit {
		panic(full{})
	}
	if n := len(b.pieces); n > 0 {
		switch last := &b.pieces[n-1]; {
		case verbatim && last.verbatim && last.from.File == from.File && last.from.End == from.Start:
			last.from.End = from.End
			return
		case !verbatim && !last.verbatim && last.from == from:
			return
		}
	}
	if len(b.pieces) == cap(b.pieces) {
		b.pieces = slices.Grow(b.pieces, len(b.pieces)) // Append would grow a long list by only a quarter.
	}
	b.pieces = append(b.pieces, piece{at: len(b.text), from: from, verbatim: verbatim})
}
