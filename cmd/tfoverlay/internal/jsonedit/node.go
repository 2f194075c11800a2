// Package jsonedit edits a JSON document, and keeps all that is not edited byte for byte.
package jsonedit

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/sarif"
)

// A Node is a JSON value that can be edited, and keeps the rest of its text byte for byte.
// An object or an array stays text until something within it is asked for, so a large
// report is never all parsed at once.
//
// A nil node is one that is missing. The methods take a node of any kind, since a report
// may hold anything anywhere.
type Node struct {
	raw string
	// Once it is open, these stand for raw: its members, and the text after the last.
	members []member
	closing string
}

// A member is a property or an element.
type member struct {
	key  string
	lead string // its text before the value and after any comma, with the key
	*Node
}

// Of returns the node for a valid JSON text with no space before it.
func Of(text string) *Node { return &Node{raw: text} }

// JSON returns the text of n.
func (n *Node) JSON() string { return n.Clone().raw }

// Properties yields the keys and values of an object.
func (n *Node) Properties(yield func(key string, value *Node) bool) {
	for _, m := range n.open('{') {
		if !yield(m.key, m.Node) {
			return
		}
	}
}

// Without returns a copy of an object that lacks some properties.
func (n *Node) Without(keys ...string) *Node {
	copied := &Node{raw: n.raw, members: slices.Clone(n.members), closing: n.closing}
	copied.Remove(keys...)
	return copied.Pack()
}

func (n *Node) kind() byte {
	if n == nil {
		return 0
	}
	return n.raw[0]
}

func (n *Node) isArray() bool { return n.kind() == '[' }

// open returns the members of a node of some kind, and nil for any other.
func (n *Node) open(kind byte) []member {
	if n.kind() != kind {
		return nil
	}
	if n.closing == "" {
		n.closing = eachMember(n.raw, func(m member) { n.members = append(n.members, m) })
	}
	return n.members
}

// eachMember calls visit with each member of an object or an array, and returns the text after
// the last.
func eachMember(raw string, visit func(member)) (closing string) {
	end := 1
	gjson.Parse(raw).ForEach(func(key, value gjson.Result) bool {
		lead := raw[end:value.Index]
		if end > 1 {
			_, lead, _ = strings.Cut(lead, ",")
		}
		end = value.Index + len(value.Raw)
		visit(member{key.Str, lead, &Node{raw: value.Raw}})
		return true
	})
	return raw[end:]
}

// ReplaceEach puts in the place of each element of an array those that replace returns for it.
// It holds one at a time, so it is for lists of findings, which may be very long.
func (n *Node) ReplaceEach(replace func(element *Node) []*Node) {
	if !n.Pack().isArray() {
		return
	}
	var text strings.Builder
	text.Grow(len(n.raw) + len(n.raw)/2) // Causes add text, and to grow later would copy it all.
	text.WriteString("[")
	closing := eachMember(n.raw, func(m member) {
		for _, element := range replace(m.Node) {
			if text.Len() > 1 {
				text.WriteString(",")
			}
			text.WriteString(m.lead)
			element.Write(func(part string) { text.WriteString(part) })
		}
	})
	text.WriteString(closing)
	n.raw = text.String()
}

// EditEach is like [Node.ReplaceEach], for elements that all stay.
func (n *Node) EditEach(edit func(element *Node)) {
	n.ReplaceEach(func(element *Node) []*Node {
		edit(element)
		return []*Node{element}
	})
}

// IsEmpty reports whether n is missing, or is no array with elements.
func (n *Node) IsEmpty() bool {
	return !n.isArray() || len(n.members) == 0 && (n.closing != "" || strings.TrimSpace(n.raw[1:]) == "]")
}

// Write calls out with the text of n, in parts. No part ends within a string.
func (n *Node) Write(out func(part string)) {
	if n.closing == "" {
		out(n.raw)
		return
	}
	out(n.raw[:1])
	for i, m := range n.members {
		if i > 0 {
			out(",")
		}
		out(m.lead)
		m.Write(out)
	}
	out(n.closing)
}

// Pack turns n back into text, which takes far less memory. The nodes within it must not
// be used after that.
func (n *Node) Pack() *Node {
	if n == nil || n.closing == "" {
		return n
	}
	size, same := 0, true
	n.Write(func(part string) { size, same = size+len(part), same && strings.HasPrefix(n.raw[size:], part) })
	raw := n.raw
	if !same || size != len(raw) {
		var text strings.Builder
		text.Grow(size)
		n.Write(func(part string) { text.WriteString(part) })
		raw = text.String()
	}
	*n = Node{raw: raw}
	return n
}

// Clone returns a copy of n.
func (n *Node) Clone() *Node {
	copied := *n
	return copied.Pack()
}

// Get returns a property, or with several keys a property of that, and so on.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		members := n.open('{')
		i := slices.IndexFunc(members, func(m member) bool { return m.key == key })
		if i < 0 {
			return nil
		}
		n = members[i].Node
	}
	return n
}

// At returns an element of an array.
func (n *Node) At(i int) *Node {
	if members := n.open('['); 0 <= i && i < len(members) {
		return members[i].Node
	}
	return nil
}

// Elements returns those of an array.
func (n *Node) Elements() []*Node {
	members := n.open('[')
	nodes := make([]*Node, len(members))
	for i, m := range members {
		nodes[i] = m.Node
	}
	return nodes
}

// Each calls visit with each object in n, n included, that has a property. Visit may change
// only what is within its object, and must keep no node. The properties named in except are
// passed over.
func (n *Node) Each(key string, visit func(object *Node), except ...string) {
	n.eachWithin(key, visit, except, 0)
}

func (n *Node) eachWithin(key string, visit func(object *Node), except []string, depth int) {
	const deepest = 16 // No report has more levels, and each costs a pass over the text.
	if n.kind() != '{' && n.kind() != '[' || depth > deepest || !strings.Contains(n.raw, `"`+key+`"`) {
		return
	}
	if n.Get(key) != nil {
		visit(n)
	}
	if n.closing == "" && n.isArray() {
		n.EditEach(func(element *Node) { element.eachWithin(key, visit, except, depth+1) })
		return
	}
	for _, m := range n.open(n.kind()) {
		if !slices.Contains(except, m.key) {
			m.eachWithin(key, visit, except, depth+1)
		}
	}
}

// Text returns n if it is a string, and otherwise "".
func (n *Node) Text() string {
	if n.kind() != '"' {
		return ""
	}
	return gjson.Parse(n.raw).Str
}

// Number returns n if it is a whole number, and otherwise 0.
func (n *Node) Number() int {
	if !n.IsNumber() {
		return 0
	}
	i, _ := strconv.Atoi(n.raw)
	return i
}

// IsNumber reports whether n is a number that is not negative.
func (n *Node) IsNumber() bool { return '0' <= n.kind() && n.kind() <= '9' }

// SetText changes a string.
func (n *Node) SetText(text string) {
	if n.kind() == '"' && text != n.Text() {
		*n = *Encode(text)
	}
}

// SetNumber changes a number.
func (n *Node) SetNumber(i int) {
	if n.IsNumber() && i != n.Number() {
		n.raw = strconv.Itoa(i)
	}
}

// Put sets a property of an object. A new one is indented like the last.
func (n *Node) Put(key string, value *Node) {
	if old := n.Get(key); old != nil {
		*old = *value
	} else if n.kind() == '{' {
		n.members = append(n.members, member{key, n.indent() + Encode(key).raw + ":", value})
	}
}

func (n *Node) indent() string {
	if len(n.members) == 0 {
		return ""
	}
	lead := n.members[len(n.members)-1].lead
	return lead[:len(lead)-len(strings.TrimLeft(lead, " \t\r\n"))]
}

// Remove removes some properties of an object.
func (n *Node) Remove(keys ...string) {
	if n.open('{') != nil {
		n.members = slices.DeleteFunc(n.members, func(m member) bool { return slices.Contains(keys, m.key) })
	}
}

// SetElements changes what an array holds.
func (n *Node) SetElements(nodes []*Node) {
	if !n.isArray() || slices.Equal(nodes, n.Elements()) {
		return
	}
	indent := n.indent()
	n.members = nil
	for _, element := range nodes {
		n.members = append(n.members, member{"", indent, element})
	}
}

// Push adds an element to the array that is a property of n, and makes that if need be.
func (n *Node) Push(key string, element *Node) {
	if !n.Get(key).isArray() {
		n.Put(key, &Node{raw: "[]"})
	}
	if array := n.Get(key); array != nil {
		array.members = append(array.open('['), member{"", array.indent(), element})
	}
}

// Encode returns a value as a node.
func Encode[T string | int | sarif.Location](value T) *Node {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // Each of these types always encodes.
	return &Node{raw: strings.TrimSuffix(text.String(), "\n")}
}
