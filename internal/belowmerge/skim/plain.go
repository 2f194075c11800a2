package skim

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// PlainExpression returns the length of the plain expression that text starts
// with, spaces around it included, or 0 if there is none.
//
// A plain expression is valid, on one line and in ASCII, and has only
// references, calls, operators, decimals, simple strings, tuples and objects.
// Most generated expressions are plain. They need no parse by hcl, and every
// scanner reads them as they are.
func PlainExpression(text string) int {
	p := plain{text: text}
	if !p.expression() {
		return 0
	}
	return p.pos
}

type plain struct {
	text     string
	pos      int
	depth    int
	inString bool
}

func (p *plain) peek() byte {
	if p.pos < len(p.text) {
		return p.text[p.pos]
	}
	return 0
}

// take steps over spaces, and then over token if it comes next.
func (p *plain) take(token string) bool {
	for p.peek() == ' ' {
		p.pos++
	}
	found := strings.HasPrefix(p.text[p.pos:], token)
	if found {
		p.pos += len(token)
	}
	return found
}

var binaryOperators = []string{"==", "!=", "<=", ">=", "&&", "||", "<", ">", "+", "-", "*", "/", "%"}

func (p *plain) expression() bool {
	const deepest = 64
	p.depth++
	defer func() { p.depth-- }()
	for p.depth <= deepest && p.operand() {
		if p.take("?") {
			return p.expression() && p.take(":") && p.expression()
		}
		if !slices.ContainsFunc(binaryOperators, p.take) {
			return true
		}
	}
	return false
}

func (p *plain) operand() bool {
	_ = p.take("!") || p.take("-")
	ok := false
	switch {
	case p.take(`"`):
		return p.string()
	case isDigit(p.peek()):
		return p.number()
	case p.take("("):
		ok = p.expression() && p.take(")")
	case p.take("["):
		ok = p.list("]", p.expression)
	case p.take("{"):
		ok = !p.inString && p.list("}", p.member)
	default:
		ok = p.name() && (!p.take("(") || p.list(")", p.expression))
	}
	return ok && p.steps()
}

// steps takes the attributes, indexes and splats after a term.
func (p *plain) steps() bool {
	for ok := true; ok; {
		switch {
		case p.take("."):
			ok = p.name()
		case p.take("[*]"):
		case p.take("["):
			ok = p.expression() && p.take("]")
		default:
			return true
		}
	}
	return false
}

func (p *plain) list(closer string, element func() bool) bool {
	for first := true; !p.take(closer); first = false {
		if !first && !p.take(",") || !element() {
			return false
		}
	}
	return true
}

func (p *plain) member() bool {
	var key bool
	if p.take(`"`) {
		key = p.string()
	} else {
		key = p.name()
	}
	return key && (p.take("=") || p.take(":")) && p.expression()
}

func (p *plain) name() bool {
	start := p.pos
	for c := p.peek(); c < utf8.RuneSelf && wordByte[c]; c = p.peek() {
		p.pos++
	}
	switch name := p.text[start:p.pos]; name {
	case "", "for", "if", "in":
		return false
	default:
		return name[0] != '-' && !isDigit(name[0])
	}
}

func (p *plain) number() bool {
	digits := func() bool {
		start := p.pos
		for isDigit(p.peek()) {
			p.pos++
		}
		return p.pos > start
	}
	digits()
	if p.peek() != '.' {
		return true
	}
	p.pos++
	return digits()
}

// string takes the rest of a string, whose interpolations may hold no string or
// object.
func (p *plain) string() bool {
	for !p.inString {
		rest := p.text[p.pos:]
		switch c := p.peek(); {
		case c == '"':
			p.pos++
			return true
		case c == '\\' && len(rest) > 1 && strings.IndexByte(`"\nrt`, rest[1]) >= 0:
			p.pos += 2
		case strings.HasPrefix(rest, "${"):
			p.pos, p.inString = p.pos+2, true
			if !p.expression() || !p.take("}") {
				return false
			}
			p.inString = false
		case c < ' ', c > '~', strings.IndexByte(`\$%<`, c) >= 0:
			return false
		default:
			p.pos++
		}
	}
	return false
}
