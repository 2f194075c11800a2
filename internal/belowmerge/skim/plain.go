package skim

import (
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

// A plain is a recursive-descent recogniser of plain expressions. Each method that is
// named for a construct steps over that construct, and reports whether it is plain.
type plain struct {
	text     string
	pos      int
	depth    int
	inString bool // the position is within an interpolation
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

// takeBinaryOperator steps over a binary operator, if one comes next.
func (p *plain) takeBinaryOperator() bool {
	for _, operator := range binaryOperators {
		if p.take(operator) {
			return true
		}
	}
	return false
}

func (p *plain) expression() bool {
	const deepest = 64
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > deepest {
		return false
	}
	for p.operand() {
		if p.take("?") {
			return p.expression() && p.take(":") && p.expression()
		}
		if !p.takeBinaryOperator() {
			return true
		}
	}
	return false
}

func (p *plain) operand() bool {
	// An operand may have one unary operator, and no more.
	if !p.take("!") {
		p.take("-")
	}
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
		ok = p.name()
		if ok && p.take("(") { // The name is a function's.
			ok = p.list(")", p.expression)
		}
	}
	return ok && p.steps()
}

// steps takes the attributes, indexes and splats after a term.
func (p *plain) steps() bool {
	for {
		switch {
		case p.take("."):
			if !p.name() {
				return false
			}
		case p.take("[*]"): // A splat has nothing more to check.
		case p.take("["):
			if !p.expression() || !p.take("]") {
				return false
			}
		default:
			return true
		}
	}
}

// list takes elements with commas between them, and then closer.
func (p *plain) list(closer string, element func() bool) bool {
	for first := true; !p.take(closer); first = false {
		if !first && !p.take(",") {
			return false
		}
		if !element() {
			return false
		}
	}
	return true
}

// member takes one key and value of an object.
func (p *plain) member() bool {
	var hasKey bool
	if p.take(`"`) {
		hasKey = p.string()
	} else {
		hasKey = p.name()
	}
	if !hasKey {
		return false
	}
	hasSeparator := p.take("=") || p.take(":")
	return hasSeparator && p.expression()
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
	p.digits()
	if p.peek() != '.' {
		return true
	}
	p.pos++
	return p.digits()
}

// digits steps over digits, and reports whether there were any.
func (p *plain) digits() bool {
	start := p.pos
	for isDigit(p.peek()) {
		p.pos++
	}
	return p.pos > start
}

// string takes the rest of a string, after its opening quote. The string's interpolations
// must hold no string or object.
func (p *plain) string() bool {
	if p.inString {
		return false
	}
	for {
		rest := p.text[p.pos:]
		switch c := p.peek(); {
		case c == '"':
			p.pos++
			return true
		case c == '\\' && len(rest) > 1 && strings.IndexByte(`"\nrt`, rest[1]) >= 0: // \", \\, \n, \r or \t
			p.pos += 2
		case strings.HasPrefix(rest, "${"):
			p.pos += len("${")
			p.inString = true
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
}
