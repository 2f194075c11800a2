// Package source holds files, spans of them, and a buffer that remembers where
// each of its bytes came from.
package source

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"sync"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
)

// BOM is the UTF-8 byte order mark.
const BOM = "\xef\xbb\xbf"

// A Syntax is one of the two ways to write a configuration.
type Syntax uint8

// The syntaxes.
const (
	Native Syntax = iota
	JSON
)

// A File is a named text in one of the two syntaxes. It never changes once it
// is in use.
type File struct {
	Name     string
	Text     []byte
	Syntax   Syntax
	Override bool // the file is an override file, or was computed from an override file

	cause Span // what the text was computed from; zero for a file on disk

	once  sync.Once
	marks []hcl.Pos // built by index
}

// Computed returns native text that is in no file, and whose origin is cause.
func Computed(text string, cause Span) Span {
	f := &File{Text: []byte(text), Override: cause.File.Override, cause: cause.onDisk()}
	return f.All()
}

// JSON reports whether the file is in JSON syntax.
func (f *File) JSON() bool { return f.Syntax == JSON }

// All returns the span of the whole file.
func (f *File) All() Span { return Span{f, 0, len(f.Text)} }

// Span returns the span between two offsets.
func (f *File) Span(start, end int) Span { return Span{f, start, end} }

// A Span is the bytes of a file from Start up to End.
type Span struct {
	File       *File
	Start, End int
}

// Bytes returns the text of the span, which the caller must not change.
func (s Span) Bytes() []byte { return s.File.Text[s.Start:s.End:s.End] }

// Len returns the length of the span in bytes.
func (s Span) Len() int { return s.End - s.Start }

// Head returns the first n bytes of the span.
func (s Span) Head(n int) Span { return Span{s.File, s.Start, s.Start + n} }

// Tail returns the last n bytes of the span.
func (s Span) Tail(n int) Span { return Span{s.File, s.End - n, s.End} }

// Trim returns the span without the white space at its ends.
func (s Span) Trim() Span {
	s.Start = s.End - len(bytes.TrimLeft(s.Bytes(), " \t\r\n"))
	s.End = s.Start + len(bytes.TrimRight(s.Bytes(), " \t\r\n"))
	return s
}

// Range returns the place on disk that the span stands for.
func (s Span) Range() hcl.Range {
	s = s.onDisk()
	return hcl.Range{Filename: s.File.Name, Start: s.File.Pos(s.Start), End: s.File.Pos(s.End)}
}

// TextOnDisk returns the whole text of the file that [Span.Range] names.
func (s Span) TextOnDisk() []byte { return s.onDisk().File.Text }

// onDisk returns the origin of s if s is computed text, and otherwise s itself.
func (s Span) onDisk() Span {
	if s.File.cause.File != nil {
		return s.File.cause
	}
	return s
}

// Pos returns the line and column of an offset, as hcl counts them.
func (f *File) Pos(offset int) hcl.Pos {
	marks := f.index()
	i := sort.Search(len(marks), func(i int) bool { return marks[i].Byte > offset })
	pos := marks[max(i-1, 0)]
	if offset > pos.Byte {
		pos.Column += f.width(f.Text[pos.Byte:offset])
	}
	pos.Byte = offset
	return pos
}

// line returns the span of line n without its line end.
func (f *File) line(n int) (Span, bool) {
	marks := f.index()
	i, ok := slices.BinarySearchFunc(marks, n, func(p hcl.Pos, n int) int { return cmp.Compare(p.Line, n) })
	if !ok {
		return Span{}, false
	}
	text, _, _ := bytes.Cut(f.Text[marks[i].Byte:], []byte("\n"))
	text = bytes.TrimSuffix(text, []byte("\r"))
	return f.Span(marks[i].Byte, marks[i].Byte+len(text)), true
}

// index returns known positions in the file, in order: the start of every line, and regular
// stops along a long line. The stops make a position quick to find even in a file that is
// a single line, as generated JSON often is.
func (f *File) index() []hcl.Pos {
	f.once.Do(f.buildIndex)
	return f.marks
}

func (f *File) buildIndex() {
	const stride = 512 // the least number of bytes between two stops on a line
	at := hcl.InitialPos
	if bytes.HasPrefix(f.Text, []byte(BOM)) {
		at.Byte = len(BOM)
	}
	f.marks = append(f.marks, at)
	for i := at.Byte; i < len(f.Text); i++ {
		switch c := f.Text[i]; {
		case c == '\n':
			at = hcl.Pos{Line: at.Line + 1, Column: 1, Byte: i + 1}
		case i-at.Byte >= stride && c < utf8.RuneSelf && f.Text[i-1] < utf8.RuneSelf:
			// A stop goes between two ASCII bytes, so that it splits no grapheme cluster.
			at = hcl.Pos{Line: at.Line, Column: at.Column + f.width(f.Text[at.Byte:i]), Byte: i}
		default:
			continue
		}
		f.marks = append(f.marks, at)
	}
}

// width counts the columns of part of a line: one for each grapheme cluster,
// but two for a tab in JSON.
func (f *File) width(text []byte) int {
	n := len(text)
	if slices.ContainsFunc(text, func(c byte) bool { return c >= utf8.RuneSelf }) {
		// Let hcl count the clusters, by scanning all the text as one token. A CR becomes
		// a space, so that hcl does not take it for a line end.
		whole := func(data []byte, _ bool) (int, []byte, error) { return len(data), data, nil }
		sc := hcl.NewRangeScanner(bytes.ReplaceAll(text, []byte("\r"), []byte(" ")), "", whole)
		sc.Scan()
		n = sc.Range().End.Column - 1
	}
	if f.JSON() {
		n += bytes.Count(text, []byte("\t"))
	}
	return n
}
