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
	End     int           // the end of the expression, or after the closing brace
	LineEnd int           // after its trailing comment and line end
	Block   bool
}

// Items calls visit with each item of body. The body is a whole file or the text between
// a block's braces, and may be empty. Items looks only as deep into an item as it must to
// find the item's end. The Item is reused from call to call.
func Items(body source.Span, visit func(*Item)) *Error {
	s := newScanner(body)
	s.skipsBlockBodies = true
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

// LeadingComments returns the comments that come before anything else in text.
func LeadingComments(text source.Span) (found []source.Span) {
	s := newScanner(text)
	s.onComment = func(c source.Span) { found = append(found, c) }
	s.blankLines()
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

// LastLine returns the start of the last line of span. The span must hold only spaces
// and comments. A line end within a /* */ comment does not start a line.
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
	lead := s.pos // where the comment lines right above the next item start
	for s.pos < len(s.src) {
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

// item steps over one argument or block with its line end, and records the offsets in it.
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
	endsLine := s.newline()
	if !endsLine && s.pos < len(s.src) {
		s.fail(s.pos, "a line must end here")
	}
	it.LineEnd = s.pos
}

// block steps over the labels and the body of a block.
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
	it.Block = true
	it.Value = s.pos
	s.pos++
	if s.skipsBlockBodies {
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
		s.skipTo(&structural)
		switch s.peek(0) {
		case '{':
			s.pos++
			open++
		case '}':
			s.pos++
			open--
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

// structural has the braces, and the bytes that can start a string, a comment or a heredoc.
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

// blankLines steps over spaces, comments and line ends, up to the next token.
func (s *scanner) blankLines() {
	s.spaces()
	for s.newline() {
		s.spaces()
	}
}

// newline steps over a line end, and reports whether there was one.
func (s *scanner) newline() bool {
	if s.peek(0) != '\n' {
		return false
	}
	s.pos++
	return true
}

// comment steps over a comment, but not its line end, and reports whether there was one.
// The current byte must be '#' or '/'.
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

// word steps over an identifier, and reports whether there was one.
func (s *scanner) word() bool {
	src, i := s.src, s.pos
	if c := s.peek(0); !wordByte[c] || c == '-' || isDigit(c) {
		return false
	}
	var bits byte // all the bytes ORed together, to tell whether any is beyond ASCII
	for ; i < len(src) && wordByte[src[i]]; i++ {
		bits |= src[i]
	}
	// hcl reads the byte after a broken UTF-8 sequence as part of the name, even if that
	// byte is a quote. hcl could then find deep nesting in text that was skimmed as a string.
	if bits >= utf8.RuneSelf && !utf8.Valid(s.src[s.pos:i]) {
		s.fail(s.pos, "the bytes of this name are not UTF-8")
		return true
	}
	s.pos = i
	return true
}

// wordByte has the bytes that can be in an identifier. It includes every byte beyond ASCII,
// and leaves it to hcl to refuse the invalid characters.
var wordByte = func() (is [256]bool) {
	for c := range is {
		isLower := 'a' <= c && c <= 'z'
		isUpper := 'A' <= c && c <= 'Z'
		is[c] = isLower || isUpper || isDigit(byte(c)) || c == '_' || c == '-' || c >= utf8.RuneSelf
	}
	return is
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
