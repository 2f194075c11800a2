package skim

import (
	"bytes"
	"unicode/utf8"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// An Item is an argument or a block in native syntax. Its offsets ascend in the
// order of the fields.
type Item struct {
	Lead    int // the start of its line, or of the comment lines right above
	Start   int
	NameEnd int
	Labels  []source.Span // with their quotes; valid until the next item
	Value   int           // the start of the expression, or the opening brace
	End     int
	Stop    int // after its trailing comment and line end
	Block   bool
}

// Items calls visit with each item of body, which is a whole file or the text
// between a block's braces, and may be empty. It looks no deeper into the items
// than it must to find their ends. The Item is reused from call to call.
func Items(body source.Span, visit func(*Item)) *Error {
	s := newScanner(body)
	s.rough = true
	s.items(visit)
	return s.err
}

// Check returns the first reason not to give a native body to hcl.
func Check(body source.Span) *Error {
	s := newScanner(body)
	s.items(func(*Item) {})
	return s.verdict()
}

// Comments returns the comments in a run of whole items, at any depth and
// without their line ends.
func Comments(items source.Span) []source.Span {
	var found []source.Span
	s := newScanner(items)
	s.onComment = func(c source.Span) { found = append(found, c) }
	s.items(func(*Item) {})
	return found
}

// LeadingComments returns those that stand before all else in text.
func LeadingComments(text source.Span) (found []source.Span) {
	s := newScanner(text)
	s.onComment = func(c source.Span) { found = append(found, c) }
	for s.spaces(); s.newline(); {
		s.spaces()
	}
	return found
}

// LineEnd returns the offset after the first line end in span, provided that
// only spaces and comments stand before it.
func LineEnd(span source.Span) (int, bool) {
	s := newScanner(span)
	s.spaces()
	ok := s.newline()
	return s.pos, ok
}

// LastLine returns the start of the last line of span, which holds only spaces
// and comments. A line end within a comment starts no line.
func LastLine(span source.Span) int {
	s := newScanner(span)
	for {
		start := s.pos
		s.spaces()
		if !s.newline() {
			return start
		}
	}
}

func (s *scanner) items(visit func(*Item)) {
	var it Item
	for lead := s.pos; s.pos < len(s.src); {
		commented := s.spaces()
		if s.newline() {
			if !commented {
				lead = s.pos
			}
			continue
		}
		if s.pos == len(s.src) {
			return
		}
		it = Item{Lead: lead, Labels: it.Labels[:0]}
		s.item(&it)
		if s.err != nil {
			return
		}
		visit(&it)
		lead = s.pos
	}
}

func (s *scanner) item(it *Item) {
	it.Start = s.pos
	if !s.word() {
		s.fail(s.pos, "an argument or a block must start here")
		return
	}
	it.NameEnd = s.pos
	s.spaces()
	if s.peek(0) == '=' {
		s.pos++
		s.spaces()
		it.Value = s.pos
		it.End, _ = s.expression(it.Value, endOfLine, true)
	} else {
		s.block(it)
	}
	s.spaces()
	if !s.newline() && s.pos < len(s.src) {
		s.fail(s.pos, "a line must end here")
	}
	it.Stop = s.pos
}

func (s *scanner) block(it *Item) {
	for s.peek(0) != '{' {
		start := s.pos
		if s.peek(0) == '"' {
			s.quoted()
		} else if !s.word() {
			s.fail(it.Start, `this needs "=" to be an argument, or "{" on the same line to be a block`)
			return
		}
		it.Labels = append(it.Labels, s.file.Span(start, s.pos))
		s.spaces()
	}
	it.Block, it.Value = true, s.pos
	s.pos++
	if s.rough {
		s.matchBrace(it.Value)
	} else {
		s.nested(it.Value, '}', true)
	}
	it.End = s.pos
}

// matchBrace steps from just inside a brace to just past its closer. Nearly all
// of a primary goes through here, so it looks only at what can hide a brace.
func (s *scanner) matchBrace(opener int) {
	for open := 1; open > 0; {
		switch s.skipTo(&structural); s.peek(0) {
		case '{':
			s.pos, open = s.pos+1, open+1
		case '}':
			s.pos, open = s.pos+1, open-1
		case '"':
			s.quoted()
		case '#', '/':
			if !s.comment() {
				s.pos++
			}
		case '<':
			start := s.pos
			if marker := s.heredocMarker(); marker != nil {
				s.heredoc(start, marker)
			} else {
				s.pos++
			}
		default:
			s.fail(opener, `this is never closed by a "}"`)
			return
		}
	}
}

var structural = [256]bool{'{': true, '}': true, '"': true, '#': true, '/': true, '<': true}

// skipTo steps up to the next byte that is in a set, or to the end.
func (s *scanner) skipTo(set *[256]bool) {
	rest := s.src[s.pos:]
	for i, c := range rest {
		if set[c] {
			s.pos += i
			return
		}
	}
	s.pos += len(rest)
}

// spaces steps over spaces and comments up to a line end, and reports whether
// it met a comment.
func (s *scanner) spaces() (commented bool) {
	for {
		switch s.peek(0) {
		case ' ', '\t', '\r':
			s.pos++
		case '#', '/':
			if !s.comment() {
				return commented
			}
			commented = true
		default:
			return commented
		}
	}
}

func (s *scanner) newline() bool {
	if s.peek(0) != '\n' {
		return false
	}
	s.pos++
	return true
}

// comment steps over a comment, if one starts here, but not its line end.
func (s *scanner) comment() bool {
	start, rest := s.pos, s.src[s.pos:]
	switch {
	case rest[0] == '#' || s.peek(1) == '/':
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		s.pos += len(bytes.TrimSuffix(line, []byte("\r")))
	case s.peek(1) == '*':
		n := bytes.Index(rest[2:], []byte("*/"))
		if n < 0 {
			s.fail(start, "this comment is never closed")
			return true
		}
		s.pos += n + len("/**/")
	default:
		return false
	}
	if s.onComment != nil {
		s.onComment(s.file.Span(start, s.pos))
	}
	return true
}

// word steps over an identifier, if one starts here.
func (s *scanner) word() bool {
	src, i := s.src, s.pos
	if c := s.peek(0); !wordByte[c] || c == '-' || isDigit(c) {
		return false
	}
	var bits byte
	for ; i < len(src) && wordByte[src[i]]; i++ {
		bits |= src[i]
	}
	// hcl lets a broken character take in the next byte, even a quote, and would
	// then nest where we saw a string.
	if bits >= utf8.RuneSelf && !utf8.Valid(s.src[s.pos:i]) {
		s.fail(s.pos, "the bytes of this name are not UTF-8")
		return true
	}
	s.pos = i
	return true
}

// wordByte takes every byte past ASCII, and leaves it to hcl to refuse some.
var wordByte = func() (is [256]bool) {
	for c := range is {
		is[c] = c >= 0x80 || c == '_' || c == '-' || isDigit(byte(c)) || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return is
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
