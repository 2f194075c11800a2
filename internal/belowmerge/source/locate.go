package source

import (
	"fmt"
	"sort"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
)

// Locate returns the span that a range names, or false if the range does not start within
// the file. Positions are read as by [Trace.Origin]. If the range has no end, or ends before
// it starts, the span is only the start. If the range ends past the end of the file, the
// span ends with the file.
func (f *File) Locate(r hcl.Range) (Span, bool) {
	span, err := f.locate(r.Start)
	if err != nil {
		return Span{}, false
	}
	if end, err := f.locate(r.End); err == nil {
		span.End = max(span.End, end.End)
	} else if r.End.Line > r.Start.Line || r.End.Byte > len(f.Text) {
		span.End = len(f.Text)
	}
	return span, true
}

// wholeLine reports whether p has a line but no column, and so stands for the whole line.
func wholeLine(p hcl.Pos) bool { return p.Line > 0 && p.Column == 0 }

// locate returns the empty span at p. If p has a line but no column, locate returns the
// text of that line, without the white space at its ends.
func (f *File) locate(p hcl.Pos) (Span, error) {
	if p.Line == 0 {
		if p.Byte < 0 || p.Byte > len(f.Text) {
			return Span{}, fmt.Errorf("there is no byte %d", p.Byte)
		}
		return f.Span(p.Byte, p.Byte), nil
	}
	line, ok := f.line(p.Line)
	switch {
	case !ok:
		return Span{}, fmt.Errorf("there is no line %d", p.Line)
	case p.Column < 0:
		return Span{}, fmt.Errorf("there is no column %d", p.Column)
	case wholeLine(p):
		return line.Trim(), nil
	case p.Byte > line.Start && p.Byte <= line.End:
		return f.Span(p.Byte, p.Byte), nil
	}
	// Search for the last offset whose column is not past p.Column. That offset is the end
	// of the grapheme cluster before the column. An offset within a character counts as
	// the start of that character.
	n := sort.Search(line.Len()+1, func(i int) bool {
		return f.Pos(f.runeStart(line.Start+i)).Column > p.Column
	})
	at := f.runeStart(line.Start + n - 1)
	return f.Span(at, at), nil
}

// runeStart returns the offset of the first byte of the character that offset i is in.
func (f *File) runeStart(i int) int {
	for i > 0 && i < len(f.Text) && !utf8.RuneStart(f.Text[i]) {
		i--
	}
	return i
}
