package expr

import "github.com/tfoverlay/tfoverlay/internal/belowmerge/source"

// A Layout is how generated lines are laid out. With no EOL, JSON stays on one
// line.
type Layout struct {
	EOL    string
	Unit   string // one level of indentation
	Indent string // the indentation of the current line
}

// Deeper returns the layout one level further in.
func (l Layout) Deeper() Layout {
	l.Indent += l.Unit
	return l
}

// Newline returns a line end and the indentation that follows it.
func (l Layout) Newline() string {
	if l.EOL == "" {
		return ""
	}
	return l.EOL + l.Indent
}

// A List writes the brackets and commas of a JSON object or array.
type List struct {
	out    *source.Buffer
	layout Layout
	closer string
	cause  source.Span
	filled bool // the list has at least one member
}

// List starts a JSON array or object by writing its opening bracket. The argument brackets
// is "[]" or "{}", and cause is the origin of the whole list.
func (l Layout) List(out *source.Buffer, brackets string, cause source.Span) *List {
	out.Write(brackets[:1], cause.Head(min(1, cause.Len())))
	return &List{out: out, layout: l, closer: brackets[1:], cause: cause}
}

// Next writes the comma, line end and indentation that come before a member. The origin
// of the member is cause.
func (l *List) Next(cause source.Span) {
	if l.filled {
		l.out.Join(l.layout.Comma())
	}
	l.out.Write(l.layout.Deeper().Newline(), cause.Head(0))
	l.filled = true
}

// End writes the closing bracket.
func (l *List) End() {
	end := l.cause.Tail(min(1, l.cause.Len()))
	if l.filled {
		l.out.Write(l.layout.Newline(), end)
	}
	l.out.Write(l.closer, end)
}

// Comma returns what follows a member of a JSON list that is not the last.
func (l Layout) Comma() string {
	if l.EOL == "" {
		return ", "
	}
	return ","
}
