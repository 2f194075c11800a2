package skim

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"unicode/utf8"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// Root checks the syntax of a JSON file, and returns the value that the file holds. The
// other functions for JSON do not check the syntax, so they must be given only that value
// or a value within it.
func Root(f *source.File) (source.Span, *Error) {
	root := f.All().Trim()
	if root.Len() == 0 {
		return root, &Error{At: root, Reason: `this file is empty, and JSON needs at least "{}"`}
	}
	if end, ok := valueEnd(f.Text, root.Start); !ok {
		return root, &Error{At: f.Span(end, end+1), Reason: tooDeep, Limit: true}
	}
	if !json.Valid(f.Text) {
		err := json.Unmarshal(f.Text, new(json.RawMessage)) // Unlike Valid, Unmarshal says what is wrong.
		at := 0
		var syntax *json.SyntaxError
		if errors.As(err, &syntax) {
			at = max(int(syntax.Offset)-1, 0)
		}
		return root, &Error{At: f.Span(at, at+1), Reason: "this is not valid JSON: " + err.Error()}
	}
	if !IsObject(root) && !IsArray(root) {
		return root, &Error{At: root.Head(1), Reason: "the file must hold a JSON object, or an array of them"}
	}
	return root, nil
}

// IsObject reports whether v is a JSON object.
func IsObject(v source.Span) bool { return v.File.Text[v.Start] == '{' }

// IsArray reports whether v is a JSON array.
func IsArray(v source.Span) bool { return v.File.Text[v.Start] == '[' }

// IsString reports whether v is a JSON string.
func IsString(v source.Span) bool { return v.File.Text[v.Start] == '"' }

// IsNull reports whether v is the JSON null.
func IsNull(v source.Span) bool { return v.File.Text[v.Start] == 'n' }

// IsEmpty reports whether v is an object or an array with nothing in it.
func IsEmpty(v source.Span) bool {
	return (IsObject(v) || IsArray(v)) && skipSeparators(v.File.Text, v.Start+1) == v.End-1
}

// A Member is a property of an object, or an element of an array. The Key of an
// element is the empty span at its start.
type Member struct{ Key, Value source.Span }

// Members yields the members of v in order, repeated keys included. A scalar
// has none.
func Members(v source.Span) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		if !IsObject(v) && !IsArray(v) {
			return
		}
		text := v.File.Text
		for i := skipSeparators(text, v.Start+1); i < v.End-1; {
			key := v.File.Span(i, i)
			if IsObject(v) {
				key.End = stringEnd(text, i)
			}
			start := skipSeparators(text, key.End)
			end, _ := valueEnd(text, start)
			if !yield(Member{key, v.File.Span(start, end)}) {
				return
			}
			i = skipSeparators(text, end)
		}
	}
}

// Unquote returns the text of a JSON string.
func Unquote(v source.Span) string {
	quoted := v.Bytes()
	if bytes.IndexByte(quoted, '\\') < 0 && utf8.Valid(quoted) {
		return string(quoted[1 : len(quoted)-1])
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // Root has checked the syntax.
	return text
}

// CheckJSON returns an error for the first number or string within v that is past a limit.
// Every string is checked as a template. A string under a key for which bare returns true
// is also checked as an expression.
func CheckJSON(v source.Span, bare func(key string) bool) *Error {
	c := jsonChecker{bare: bare}
	return c.value(v, false)
}

// CheckJSONFile is [CheckJSON] for a whole file that is to be converted. The work that
// all the templates together may take grows with the size of the file, so that any
// number of ordinary templates stays within the limit.
func CheckJSONFile(root source.Span, bare func(key string) bool) *Error {
	const workPerByte = 100
	c := jsonChecker{bare: bare, work: -workPerByte * int64(root.Len())}
	return c.value(root, false)
}

type jsonChecker struct {
	bare func(key string) bool
	work int64 // scanner.work, carried over from string to string
}

// value checks v and everything within v. If bare is set, the strings may be read as expressions.
func (c *jsonChecker) value(v source.Span, bare bool) *Error {
	switch {
	case IsString(v):
		return c.string(v, bare)
	case !IsObject(v) && !IsArray(v) && HugeNumber(v.Bytes()):
		return &Error{At: v.Head(1), Reason: tooLongNumber, Limit: true}
	}
	for m := range Members(v) {
		valueIsBare := bare
		if m.Key.Len() > 0 {
			if err := c.string(m.Key, bare); err != nil {
				return err
			}
			// A tame value passes either way, so its key need not be decoded.
			if !bare && !isTame(m.Value.Bytes()) {
				valueIsBare = c.bare(Unquote(m.Key))
			}
		}
		if err := c.value(m.Value, valueIsBare); err != nil {
			return err
		}
	}
	return nil
}

func (c *jsonChecker) string(v source.Span, bare bool) *Error {
	isOnlyText := !bare && !bytes.ContainsAny(v.Bytes(), `$%\`)
	if isOnlyText || isTame(v.Bytes()) {
		return nil
	}
	text := source.Computed(Unquote(v), v.Head(1))
	s := newScanner(text)
	s.work = c.work
	s.bareTemplate()
	c.work = s.work
	// Only limits count here. The string may be literal text, which need not be well formed.
	if err := s.verdict(); err != nil && err.Limit {
		return err
	}
	if bare {
		if err := CheckExpression(text); err != nil && err.Limit {
			return err
		}
	}
	return nil
}

// isTame reports whether JSON text is sure to be within every limit. Short text can exceed
// a limit only through an exponent, as in 1e9999. So text is tame if it is short, has
// nothing that looks like an exponent, and has no \u escape that could hide an exponent.
func isTame(quoted []byte) bool {
	if len(quoted) > MaxNesting/2 || bytes.Contains(quoted, []byte(`\u`)) {
		return false
	}
	for i := 1; i < len(quoted); i++ {
		if !isExponentMark(quoted[i]) {
			continue
		}
		if isDigit(quoted[i-1]) {
			return false
		}
		// 1.e9 is a number, but var.env is not. The digits and both signs are all at most '9'.
		if quoted[i-1] == '.' && i+1 < len(quoted) && quoted[i+1] <= '9' {
			return false
		}
	}
	return true
}

// skipSeparators returns the first offset from i on that is not white space, a comma or a colon.
func skipSeparators(text []byte, i int) int {
	for i < len(text) && (text[i] <= ' ' || text[i] == ',' || text[i] == ':') {
		i++
	}
	return i
}

// stringEnd returns the offset after the string whose opening quote is at i.
func stringEnd(text []byte, i int) int {
	for i++; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

// valueEnd returns the offset after the value that starts at i. If the value nests too
// deep, valueEnd returns that place and false. It terminates even on invalid JSON.
func valueEnd(text []byte, i int) (int, bool) {
	switch text[i] {
	case '"':
		return stringEnd(text, i), true
	case '{', '[': // The loop below finds the matching bracket.
	default:
		for i < len(text) && text[i] > ' ' && text[i] != ',' && text[i] != '}' && text[i] != ']' {
			i++
		}
		return i, true
	}
	for depth := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '{', '[':
			depth++
			if depth > MaxNesting {
				return i, false
			}
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(text), true
}
