package source

import (
	"fmt"
	"sort"

	"github.com/hashicorp/hcl/v2"
)

// A Trace leads from positions in a finished text back to their origins.
type Trace struct {
	view   *File
	pieces []piece
	whole  Span // the origin of a text that is empty
}

// Finish returns the trace of the buffer, which must not be written to again. The
// argument syntax is the syntax of the buffer's text. If the buffer is empty, its only
// position leads to the start of fallback.
func (b *Buffer) Finish(syntax Syntax, fallback *File) *Trace {
	view := &File{Text: b.text, Syntax: syntax}
	return &Trace{view: view, pieces: b.pieces, whole: fallback.Span(0, 0)}
}

// Origin returns the range on disk that r came from. A range without columns
// stands for the text on its lines, and its origin has no columns either.
func (t *Trace) Origin(r hcl.Range) (hcl.Range, error) {
	if r.End == (hcl.Pos{}) {
		r.End = r.Start
	}
	start, err := t.view.locate(r.Start)
	if err != nil {
		return hcl.Range{}, err
	}
	end, err := t.view.locate(r.End)
	if err != nil {
		return hcl.Range{}, err
	}
	if end.End < start.Start {
		return hcl.Range{}, fmt.Errorf("the range ends on line %d, before it starts", r.End.Line)
	}
	origin := t.trace(start.Start, end.End).Range()
	if wholeLine(r.Start) {
		origin.Start = hcl.Pos{Line: origin.Start.Line}
	}
	if wholeLine(r.End) {
		origin.End = hcl.Pos{Line: origin.End.Line}
	}
	return origin, nil
}

// trace returns the span that the bytes from start to end came from. If the bytes came
// from several files, the span is in the file of the first byte.
func (t *Trace) trace(start, end int) Span {
	if len(t.pieces) == 0 {
		return t.whole
	}
	first := sort.Search(len(t.pieces), func(i int) bool { return t.pieces[i].at > start }) - 1
	origin := t.pieces[first].slice(start, end)
	for _, p := range t.pieces[first+1:] {
		if p.at >= end {
			break
		}
		if p.from.File == origin.File {
			origin.End = max(origin.End, p.slice(p.at, end).End)
		}
	}
	return origin
}

// slice returns the origin of the part of p between two offsets in the buffer. Generated
// text has one origin for the whole piece.
func (p piece) slice(start, end int) Span {
	if !p.verbatim {
		return p.from
	}
	shift := p.from.Start - p.at
	return p.from.File.Span(start+shift, min(end+shift, p.from.End))
}
