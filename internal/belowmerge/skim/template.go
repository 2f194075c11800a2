package skim

import (
	"bytes"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A template counts what hcl would meet in one string or heredoc.
type template struct {
	start  int // the offset where the template opens
	depth  int // the scanner's depth at that offset
	pieces int // what counts toward MaxPieces
	chain  int // the longest chain of operators in any interpolation or directive
}

// CheckTemplate returns the first reason not to give text to hcl as a template.
func CheckTemplate(text source.Span) *Error {
	s := newScanner(text)
	s.bareTemplate()
	return s.verdict()
}

// bareTemplate steps over all the remaining text as a template that has no quotes around it.
func (s *scanner) bareTemplate() {
	t := template{start: s.pos, depth: s.depth}
	for s.pos < len(s.src) {
		s.templateLine(&t)
	}
	s.finish(&t)
}

// quoted steps over a string, and returns its longest chain of operators.
func (s *scanner) quoted() int {
	t := template{start: s.pos, depth: s.depth}
	s.pos++ // the opening quote
	for s.pos < len(s.src) && s.src[s.pos] != '\n' {
		switch s.src[s.pos] {
		case '"':
			s.pos++
			return s.finish(&t)
		case '\\':
			s.pos += 2
		case '$', '%':
			s.sign(&t)
		default:
			s.pos++
			s.skipTo(&templateByte)
		}
	}
	s.fail(t.start, "this string is not closed on its line")
	return 0
}

// heredocMarker steps over the first line of a heredoc, and returns the marker, such as EOT.
// If no heredoc starts here, it returns nil and does not move.
func (s *scanner) heredocMarker() []byte {
	if s.peek(1) != '<' {
		return nil
	}
	back := s.pos
	s.pos += 2
	if s.peek(0) == '-' {
		s.pos++
	}
	start := s.pos
	if s.word() {
		marker := s.src[start:s.pos]
		if s.peek(0) == '\r' {
			s.pos++
		}
		if s.newline() {
			return marker
		}
	}
	s.pos = back
	return nil
}

// heredoc steps to the line end after the closing marker, and returns the heredoc's longest
// chain of operators.
func (s *scanner) heredoc(start int, marker []byte) int {
	t := template{start: start, depth: s.depth}
	for s.pos < len(s.src) {
		line, _, ended := bytes.Cut(s.src[s.pos:], []byte("\n"))
		if ended && bytes.Equal(bytes.TrimSpace(line), marker) {
			s.pos += len(bytes.TrimSuffix(line, []byte("\r")))
			return s.finish(&t)
		}
		s.templateLine(&t)
	}
	s.fail(start, "this heredoc is never closed by its marker on a line of its own")
	return 0
}

// templateLine steps past the next line end that is literal text.
func (s *scanner) templateLine(t *template) {
	t.pieces++
	for s.pos < len(s.src) {
		switch s.src[s.pos] {
		case '\n':
			s.pos++
			return
		case '$', '%':
			s.sign(t)
		default:
			s.pos++
			s.skipTo(&templateByte)
		}
	}
}

// templateByte has the bytes that can mean something in a template.
var templateByte = [256]bool{'"': true, '\\': true, '$': true, '%': true, '\n': true}

// sign steps over a $ or %, and the escape or the sequence that it starts.
func (s *scanner) sign(t *template) {
	start, c := s.pos, s.peek(0)
	t.pieces++
	switch {
	case s.peek(1) == '{':
		s.pos += 2
		if s.peek(0) == '~' {
			s.pos++
		}
		var keyword []byte
		if c == '%' {
			keyword = s.nextWord()
		}
		t.chain = max(t.chain, s.nested(start, '}', false))
		switch string(keyword) {
		case "if", "for":
			s.descend(start)
		case "endif", "endfor":
			s.depth = max(s.depth-1, t.depth)
		}
	case s.peek(1) == c && s.peek(2) == '{': // the escape $${ or %%{
		s.pos += 3
	default:
		s.pos++
	}
	// To hcl, the literal text that follows is a piece as well.
	if next := s.peek(0); next != '$' && next != '%' && next != '"' && next != '\n' && next != '\r' {
		t.pieces++
	}
}

// finish checks a complete template against the limits, and returns its longest chain of operators.
func (s *scanner) finish(t *template) int {
	s.depth = t.depth
	if t.pieces > MaxPieces {
		s.exceed(t.start, tooManyPieces)
		return t.chain
	}
	s.work += int64(t.pieces * t.pieces)
	if s.work > maxTemplateWork {
		s.exceed(t.start, tooMuchWork)
		s.work = 0
	}
	return t.chain
}
