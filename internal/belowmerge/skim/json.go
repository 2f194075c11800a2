package skim

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"unicode/utf8"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// Root returns the value that a JSON file holds. The other functions for JSON
// take only that value and values within it, and so need not check the syntax.
func Root(f *source.File) (source.Span, *Error) {
	root := f.All().Trim()
	if root.Len() == 0 {
		return root, &Error{At: root, Reason: `this file is empty, and JSON needs at least "{}"`}
	}
	if end, ok := valueEnd(f.Text, root.Start); !ok {
		return root, &Error{f.Span(end, end+1), tooDeep, true}
	}
	if !json.Valid(f.Text) {
		err := json.Unmarshal(f.Text, new(json.RawMessage))
		at := 0
		if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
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
	_ = json.Unmarshal(quoted, &text) // Root has found it valid.
	return text
}

// CheckJSON returns the first limit that a number or a string within v is past.
// Any string may be read as a template, and one under a key for which bare is
// true may be read as an expression.
func CheckJSON(v source.Span, bare func(key string) bool) *Error {
	c := jsonChecker{bare: bare}
	return c.value(v, false)
}

// CheckJSONFile is CheckJSON for all of a file that is to be converted. Its
// templates may take more work the larger it is, so that no number of ordinary
// ones is too many.
func CheckJSONFile(root source.Span, bare func(key string) bool) *Error {
	const workPerByte = 100
	c := jsonChecker{bare: bare, work: -workPerByte * int64(root.Len())}
	return c.value(root, false)
}

type jsonChecker struct {
	bare func(key string) bool
	work int64
}

func (c *jsonChecker) value(v source.Span, bare bool) *Error {
	switch {
	case IsString(v):
		return c.string(v, bare)
	case !IsObject(v) && !IsArray(v) && HugeNumber(v.Bytes()):
		return &Error{v.Head(1), tooLongNumber, true}
	}
	for m := range Members(v) {
		within := bare
		if m.Key.Len() > 0 {
			if err := c.string(m.Key, bare); err != nil {
				return err
			}
			within = bare || !isTame(m.Value.Bytes()) && c.bare(Unquote(m.Key))
		}
		if err := c.value(m.Value, within); err != nil {
			return err
		}
	}
	return nil
}

func (c *jsonChecker) string(v source.Span, bare bool) *Error {
	if !bare && !bytes.ContainsAny(v.Bytes(), `$%\`) || isTame(v.Bytes()) {
		return nil
	}
	text := source.Computed(Unquote(v), v.Head(1))
	s := newScanner(text)
	s.work = c.work
	s.bareTemplate()
	c.work = s.work
	err := s.verdict()
	if bare && (err == nil || !err.Limit) {
		err = CheckExpression(text)
	}
	// A malformed template is no fault in a string that is literal text.
	if err != nil && err.Limit {
		return err
	}
	return nil
}

// isTame reports whether a string is too short to be past any limit, and has no
// exponent, which is the one way for a short one to be.
func isTame(quoted []byte) bool {
	if len(quoted) > MaxNesting/2 || bytes.Contains(quoted, []byte(`\u`)) {
		return false
	}
	for i := 1; i < len(quoted); i++ {
		if quoted[i]|0x20 == 'e' && (isDigit(quoted[i-1]) || quoted[i-1] == '.' && i+1 < len(quoted) && quoted[i+1] <= '9') {
			return false
		}
	}
	return true
}

func skipSeparators(text []byte, i int) int {
	for i < len(text) && (text[i] <= ' ' || text[i] == ',' || text[i] == ':') {
		i++
	}
	return i
}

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

// valueEnd returns the end of the value at i, or false and the place where it
// nests too deep. It ends on any input.
func valueEnd(text []byte, i int) (int, bool) {
	switch text[i] {
	case '"':
		return stringEnd(text, i), true
	case '{', '[':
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
