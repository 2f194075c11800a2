package skim

import (
	"fmt"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// An expression ends at a closing bracket, or at one of these.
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

// expression steps over tokens, and stops in front of closer. The offset opener is where
// a missing closer is reported. If lines is set, a line end separates expressions as a
// comma does.
//
// It returns the end of the last token, and the length of the longest chain of operators.
// The length of a chain includes the longest chain nested in it, since hcl's stack holds
// both at once.
func (s *scanner) expression(opener int, closer byte, lines bool) (end, longest int) {
	end = s.pos
	chain := 0 // the operators in the current expression so far
	inner := 0 // the longest chain nested in the current expression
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
			isLoop := string(s.nextWord()) == "for" // Line ends separate the items of an object, but not a loop's parts.
			inner = max(inner, s.nested(start, '}', !isLoop))
		case ')', ']', '}':
			if c != closer {
				s.fail(start, fmt.Sprintf("this %q closes nothing that is open", string(c)))
			}
			return end, longest
		case '<':
			if marker := s.heredocMarker(); marker != nil {
				inner = max(inner, s.heredoc(start, marker))
			} else {
				chain += s.operator()
			}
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

// nested steps from just inside a bracket to just past its closer. It returns the length
// of the longest chain of operators between the two.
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
	ahead.blankLines()
	start := ahead.pos
	ahead.word()
	return s.src[start:ahead.pos]
}

// operator steps over an operator or a lone "=". It returns what that adds to a chain:
// 1 for an operator, and 0 for "=".
func (s *scanner) operator() int {
	c, next := s.peek(0), s.peek(1)
	s.pos++
	switch {
	case next == '=' && (c == '=' || c == '!' || c == '<' || c == '>'): // ==, !=, <= or >=
		s.pos++
	case next == c && (c == '&' || c == '|'): // && or ||
		s.pos++
	case c == '=':
		return 0
	}
	return 1
}

// isExponentMark reports whether c is the e or E that starts the exponent of a number.
func isExponentMark(c byte) bool { return c == 'e' || c == 'E' }

// number steps over a number, and checks it against MaxNumber.
func (s *scanner) number() {
	start := s.pos
	for {
		c, next := s.peek(0), s.peek(1)
		switch {
		case isDigit(c):
			s.pos++
		case c == '.' && (isDigit(next) || isExponentMark(next)):
			s.pos++
		case isExponentMark(c) && isDigit(next):
			s.pos += 2
		case isExponentMark(c) && (next == '+' || next == '-') && isDigit(s.peek(2)):
			s.pos += 3
		default:
			if HugeNumber(s.src[start:s.pos]) {
				s.exceed(start, tooLongNumber)
			}
			return
		}
	}
}
