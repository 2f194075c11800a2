package skim

import (
	"fmt"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// Closers of an expression other than a bracket.
const (
	endOfLine = '\n'
	endOfText = 0
)

// CheckExpression returns the first reason not to give text to hcl as an
// expression.
func CheckExpression(text source.Span) *Error {
	s := newScanner(text)
	s.expression(s.pos, endOfText, false)
	return s.verdict()
}

// expression steps over tokens up to closer, which it does not take. If lines
// is set, a line end separates expressions as a comma does.
//
// It returns the end of the last token, and the longest chain of operators. A
// chain includes the longest one nested in it, since hcl's stack holds both.
func (s *scanner) expression(opener int, closer byte, lines bool) (end, longest int) {
	end = s.pos
	var chain, inner int
	for s.pos < len(s.src) {
		start, c := s.pos, s.src[s.pos]
		switch c {
		case ' ', '\t', '\r':
			s.pos++
			continue
		case '\n':
			if closer == endOfLine {
				return end, longest
			}
			s.pos++
			if lines {
				chain, inner = 0, 0
			}
			continue
		case ',':
			s.pos++
			chain, inner = 0, 0
		case '#', '/':
			if s.comment() {
				continue
			}
			s.pos++
			chain++
		case '"':
			inner = max(inner, s.quoted())
		case '(':
			s.pos++
			inner = max(inner, s.nested(start, ')', false))
		case '[':
			s.pos++
			inner = max(inner, s.nested(start, ']', false))
			chain++
		case '{':
			s.pos++
			inner = max(inner, s.nested(start, '}', string(s.nextWord()) != "for"))
		case ')', ']', '}':
			if c != closer {
				s.fail(start, fmt.Sprintf("this %q closes nothing that is open", string(c)))
			}
			return end, longest
		case '<':
			if marker := s.heredocMarker(); marker != nil {
				inner = max(inner, s.heredoc(start, marker))
				break
			}
			fallthrough
		case '!', '-', '+', '*', '%', '>', '&', '|', '?', '.', '=':
			chain += s.operator()
		case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
			s.number()
		default:
			if !s.word() {
				s.pos++
			}
		}
		end = s.pos
		longest = max(longest, chain+inner)
		if longest > MaxChain {
			s.exceed(start, tooLongChain)
		}
	}
	if closer != endOfLine && closer != endOfText {
		s.fail(opener, fmt.Sprintf("this is never closed by a %q", string(closer)))
	}
	return end, longest
}

// nested steps from just inside a bracket to just past its closer.
func (s *scanner) nested(opener int, closer byte, lines bool) (chain int) {
	s.descend(opener)
	_, chain = s.expression(opener, closer, lines)
	s.depth--
	s.pos = min(s.pos+1, len(s.src))
	return chain
}

// nextWord returns the identifier that comes next, without moving.
func (s *scanner) nextWord() []byte {
	ahead := scanner{file: s.file, src: s.src, pos: s.pos}
	for ahead.spaces(); ahead.newline(); {
		ahead.spaces()
	}
	start := ahead.pos
	ahead.word()
	return s.src[start:ahead.pos]
}

// operator steps over an operator and returns 1, or over an "=" and returns 0.
func (s *scanner) operator() int {
	c, next := s.peek(0), s.peek(1)
	s.pos++
	switch {
	case next == '=' && (c == '=' || c == '!' || c == '<' || c == '>'), next == c && (c == '&' || c == '|'):
		s.pos++
	case c == '=':
		return 0
	}
	return 1
}

func (s *scanner) number() {
	start := s.pos
	for {
		c, next := s.peek(0), s.peek(1)
		switch {
		case isDigit(c), c == '.' && (isDigit(next) || next|0x20 == 'e'):
			s.pos++
		case c|0x20 == 'e' && isDigit(next):
			s.pos += 2
		case c|0x20 == 'e' && (next == '+' || next == '-') && isDigit(s.peek(2)):
			s.pos += 3
		default:
			if HugeNumber(s.src[start:s.pos]) {
				s.exceed(start, tooLongNumber)
			}
			return
		}
	}
}
