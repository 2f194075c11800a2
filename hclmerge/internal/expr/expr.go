// Package expr parses the values of arguments, and writes them in the other
// syntax without changing what they mean.
package expr

import (
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Mode is how the engine reads the strings in an argument written in JSON.
type Mode uint8

const (
	// Template strings may interpolate. Most arguments have this mode.
	Template Mode = iota
	// Literal strings are only text.
	Literal
	// Bare strings hold a reference, a keyword or a type, with no "${}".
	Bare
	// BareOrTemplate strings are Bare if they hold such an expression, and Template otherwise.
	BareOrTemplate
	// Requirement is for an entry of required_providers. Its strings are Literal,
	// except that the strings in configuration_aliases are Bare.
	Requirement
)

// within returns the mode of the value under a key of an object.
func (m Mode) within(key string) Mode {
	switch {
	case m != Requirement:
		return m
	case key == "configuration_aliases":
		return Bare
	}
	return Literal
}

// An Error says why a value cannot be read or converted.
type Error struct {
	At     source.Span
	Reason string // a clause or a sentence
	Budget bool   // the value may be valid, but costs too much to work out
}

// Error returns the reason.
func (e *Error) Error() string { return e.Reason }

// Diagnostic returns the error as users see it.
func (e *Error) Diagnostic() *diag.Diagnostic {
	if e.Budget {
		return diag.OverBudget(e.At, e.Reason)
	}
	return diag.InvalidValue(e.At, e.Reason)
}

// FirstError returns the first of hcl's errors as an [Error] at the given place, or nil if there is none.
func FirstError(at source.Span, diags hcl.Diagnostics) *Error {
	for _, d := range diags {
		if d.Severity == hcl.DiagError {
			return &Error{At: at, Reason: d.Summary + ": " + d.Detail}
		}
	}
	return nil
}

// A Parsed value is an expression and the native text that its ranges refer to.
type Parsed struct {
	hclsyntax.Expression
	Text source.Span
}

// Source returns the text of e, which is a part of the expression.
func (p Parsed) Source(e hcl.Expression) source.Span {
	r := e.Range()
	return p.Text.File.Span(p.Text.Start+r.Start.Byte, p.Text.Start+r.End.Byte)
}

// Parse has hcl parse a value of either syntax, after checking that the value is within
// the limits. A JSON value is converted to native syntax first.
func Parse(v source.Span, mode Mode) (Parsed, *Error) {
	text := v
	if v.File.JSON() {
		out := source.NewBuffer(v.Len())
		if errs := ToNative(out, v, mode, Layout{EOL: "\n"}); len(errs) > 0 {
			return Parsed{}, errs[0]
		}
		text = source.Computed(string(out.Bytes()), v)
	}
	// A heredoc needs the line end after its marker.
	line := source.Computed(string(text.Bytes())+"\n", v)
	if err := skim.CheckExpression(line); err != nil {
		return Parsed{}, &Error{At: v, Reason: err.Reason, Budget: err.Limit}
	}
	e, diags := hclsyntax.ParseExpression(line.Bytes(), "", hcl.InitialPos)
	if err := FirstError(v, diags); err != nil {
		return Parsed{}, err
	}
	return Parsed{e, text}, nil
}

// IsName reports whether s can stand unquoted as the name of an item.
func IsName(s string) bool {
	for i, r := range s {
		switch {
		case r > unicode.MaxASCII:
			// hcl's test overlooks a byte order mark at the start.
			return !strings.HasPrefix(s, source.BOM) && hclsyntax.ValidIdentifier(s)
		case r == '_', unicode.IsLetter(r): // These are valid anywhere.
		case r == '-', unicode.IsDigit(r):
			if i == 0 {
				return false
			}
		default:
			return false
		}
	}
	return s != ""
}
