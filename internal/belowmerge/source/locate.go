package source

import (
	"fmt"
	"sort"

	"github.com/hashicorp/hcl/v2"
)

// Locate returns the span that a range names, if it starts within the file. Its
// positions are as for [Trace.Origin]. A range that has no end, or that ends before
// it starts, is only its start, and one that ends past the file ends with the file.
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

func wholeLine(p hcl.Pos) bool { return p.Line > 0 && p.Column == 0 }

// locate returns the point that p names, or the text of its line if it has no
// column.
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
	// The last offset in the column is the end of the cluster before it, once
	// offsets within a character are passed over.
	n := sort.Search(line.Len()+1, func(i int) bool {
		return f.Pos(f.runeStart(line.Start+i)).Column > p.Column
	})
	at := f.runeStart(line.Start + n - 1)
	return f.Span(at, at), nil
}

func (f *File) runeStart(i int) int {
	for i > 0 && i < len(f.Text) && f.Text[i]&0xc0 == 0x80 {
		i--
	}
	return i
}
