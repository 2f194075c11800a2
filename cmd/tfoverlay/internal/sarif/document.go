package sarif

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
)

// A value is any JSON value. Unlike a struct or a map it keeps every property,
// their order, and the text of every number.
type value struct {
	open    json.Delim // '{' or '[', or 0 for a scalar
	members []member
	raw     []byte // the text of a scalar
}

// A member of an array has no key.
type member struct {
	key string
	*value
}

// parse reads text, which must be valid JSON.
func parse(text []byte) *value {
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	var next func() *value
	next = func() *value {
		start := dec.InputOffset()
		token, _ := dec.Token()
		open, nested := token.(json.Delim)
		if !nested {
			return &value{raw: bytes.TrimLeft(text[start:dec.InputOffset()], " \t\r\n,:")}
		}
		v := &value{open: open}
		for dec.More() {
			var key string
			if open == '{' {
				key = next().text()
			}
			v.members = append(v.members, member{key, next()})
		}
		_, _ = dec.Token() // The closer.
		return v
	}
	return next()
}

// get returns a property of v, or nil. It and the other readers take a nil v.
func (v *value) get(key string) *value {
	if v != nil && v.open == '{' {
		for _, m := range v.members {
			if m.key == key {
				return m.value
			}
		}
	}
	return nil
}

// at returns an element of v, or nil.
func (v *value) at(index *value) *value {
	if i, ok := index.number(); ok && v != nil && i >= 0 && i < len(v.members) {
		return v.members[i].value
	}
	return nil
}

// text returns v if it is a string, and otherwise "".
func (v *value) text() (s string) {
	if v != nil {
		_ = json.Unmarshal(v.raw, &s)
	}
	return s
}

func (v *value) number() (int, bool) {
	if v == nil {
		return 0, false
	}
	n, err := strconv.Atoi(string(v.raw))
	return n, err == nil
}

func (v *value) set(key string, raw []byte) {
	if old := v.get(key); old != nil {
		*old = value{raw: raw}
	} else {
		v.members = append(v.members, member{key, &value{raw: raw}})
	}
}

func (v *value) setNumber(key string, n int) { v.set(key, strconv.AppendInt(nil, int64(n), 10)) }

func (v *value) remove(keys ...string) {
	v.members = slices.DeleteFunc(v.members, func(m member) bool { return slices.Contains(keys, m.key) })
}

// walk visits v and then all within it.
func (v *value) walk(visit func(*value)) {
	visit(v)
	for _, m := range v.members {
		m.walk(visit)
	}
}

func quote(s string) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // A string always encodes.
	return bytes.TrimSpace(b.Bytes())
}

func (v *value) appendTo(text []byte) []byte {
	if v.open == 0 {
		return append(text, v.raw...)
	}
	text = append(text, byte(v.open))
	for i, m := range v.members {
		if i > 0 {
			text = append(text, ',')
		}
		if v.open == '{' {
			text = append(append(text, quote(m.key)...), ':')
		}
		text = m.appendTo(text)
	}
	if v.open == '{' {
		return append(text, '}')
	}
	return append(text, ']')
}
