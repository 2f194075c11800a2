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

// A Node is a JSON value that can be edited. The text that is not edited is kept byte for byte. An object or an
// array stays text until one of its members is asked for, which "opens" the node. So a large report is never
// parsed all at once.
//
// A nil node stands for a missing value. The methods accept a node of any kind, since a report may hold anything
// anywhere. For example, SetText does nothing to a node that is not a string.
type Node struct {
	raw string
	// Once the node is open, members and closing replace raw. closing is the text after the last member, with the
	// closing bracket, so it is empty only while the node is not open.
	members []member
	closing string
}

// A member is a property or an element.
type member struct {
	key  string
	lead string // the text between the previous comma or bracket and the value, including the key
	*Node
}

// Of returns the node for a valid JSON text, which must not start with white space.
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

// kind returns the first byte of the value, such as '{' or '"', or 0 for a missing value.
func (n *Node) kind() byte {
	if n == nil {
		return 0
	}
	return n.raw[0]
}

func (n *Node) isArray() bool { return n.kind() == '[' }

func (n *Node) isOpen() bool { return n.closing != "" }

// open splits n into its members and returns them, if n is of the given kind: '{' or '['. Otherwise it returns
// nil.
func (n *Node) open(kind byte) []member {
	if n.kind() != kind {
		return nil
	}
	if !n.isOpen() {
		n.closing = eachMember(n.raw, func(m member) { n.members = append(n.members, m) })
	}
	return n.members
}

// eachMember calls visit with each member of an object or an array, and returns the text after the last member.
func eachMember(raw string, visit func(member)) (closing string) {
	end := 1
	gjson.Parse(raw).ForEach(func(key, value gjson.Result) bool {
		lead := raw[end:value.Index]
		if end > 1 {
			_, lead, _ = strings.Cut(lead, ",")
		}
		end = value.Index + len(value.Raw)
		visit(member{key: key.Str, lead: lead, Node: &Node{raw: value.Raw}})
		return true
	})
	return raw[end:]
}

// ReplaceEach replaces each element of an array with the nodes that replace returns for the element. Only one
// element is parsed at a time, which suits a very long list of findings.
func (n *Node) ReplaceEach(replace func(element *Node) []*Node) {
	n.Pack()
	if !n.isArray() {
		return
	}
	var text strings.Builder
	// Leave room for added text, such as causes. Growing later would copy the whole array.
	text.Grow(len(n.raw) + len(n.raw)/2)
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

// EditEach is like [Node.ReplaceEach], but edits each element in place.
func (n *Node) EditEach(edit func(element *Node)) {
	n.ReplaceEach(func(element *Node) []*Node {
		edit(element)
		return []*Node{element}
	})
}

// IsEmpty reports whether n is missing, is not an array, or is an array with no elements.
func (n *Node) IsEmpty() bool {
	switch {
	case !n.isArray():
		return true
	case n.isOpen():
		return len(n.members) == 0
	}
	return strings.TrimSpace(n.raw[1:]) == "]"
}

// Write calls out with the text of n, in parts. No part ends within a string.
func (n *Node) Write(out func(part string)) {
	if !n.isOpen() {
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

// Pack turns n back into text, which takes far less memory, and returns n. The nodes that were within n must not
// be used afterwards.
func (n *Node) Pack() *Node {
	if n == nil || !n.isOpen() {
		return n
	}
	// Measure the text first. If nothing has changed, the old text is reused without a copy.
	size := 0
	same := true
	n.Write(func(part string) {
		same = same && strings.HasPrefix(n.raw[size:], part)
		size += len(part)
	})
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

// Get returns the value of a property, or nil if there is none. Several keys are a path: Get("a", "b") is the
// property "b" of the property "a".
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

// Elements returns the elements of an array.
func (n *Node) Elements() []*Node {
	members := n.open('[')
	nodes := make([]*Node, len(members))
	for i, m := range members {
		nodes[i] = m.Node
	}
	return nodes
}

// Each calls visit with each object in n that has the property key, including n itself. The function visit may
// change only what is within its object, and must not keep any node. Each does not search within the properties
// that except names.
func (n *Node) Each(key string, visit func(object *Node), except ...string) {
	n.eachWithin(key, visit, except, 0)
}

func (n *Node) eachWithin(key string, visit func(object *Node), except []string, depth int) {
	const deepest = 16 // No report has more levels, and each costs a pass over the text.
	hasMembers := n.kind() == '{' || n.isArray()
	if !hasMembers || depth > deepest || !strings.Contains(n.raw, `"`+key+`"`) {
		return
	}
	if n.Get(key) != nil {
		visit(n)
	}
	if !n.isOpen() && n.isArray() {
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

// Put sets a property of an object. A new property is indented like the last existing property.
func (n *Node) Put(key string, value *Node) {
	if old := n.Get(key); old != nil {
		*old = *value
	} else if n.kind() == '{' {
		n.members = append(n.members, member{key: key, lead: n.indent() + Encode(key).raw + ":", Node: value})
	}
}

// indent returns the white space before the last member of an open node.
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
		n.members = append(n.members, member{lead: indent, Node: element})
	}
}

// Push appends an element to the array in the property key. If the property is missing or is not an array, it
// becomes a new array.
func (n *Node) Push(key string, element *Node) {
	if !n.Get(key).isArray() {
		n.Put(key, &Node{raw: "[]"})
	}
	if array := n.Get(key); array != nil {
		array.open('[')
		array.members = append(array.members, member{lead: array.indent(), Node: element})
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
