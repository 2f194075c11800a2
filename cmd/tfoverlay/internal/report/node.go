package report

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/sarif"
)

// A node is a JSON value that can be edited, and keeps the rest of its text byte for byte.
// An object or an array stays text until something within it is asked for, so a large
// report is never all parsed at once.
//
// A nil node is one that is missing. The methods take a node of any kind, since a report
// may hold anything anywhere.
type node struct {
	raw string
	// Once it is open, these stand for raw: its members, and the text after the last.
	members []member
	closing string
}

// A member is a property or an element.
type member struct {
	key  string
	lead string // its text before the value and after any comma, with the key
	*node
}

func (n *node) kind() byte {
	if n == nil {
		return 0
	}
	return n.raw[0]
}

func (n *node) isArray() bool { return n.kind() == '[' }

// open returns the members of a node of some kind, and nil for any other.
func (n *node) open(kind byte) []member {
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
		visit(member{key.Str, lead, &node{raw: value.Raw}})
		return true
	})
	return raw[end:]
}

// replaceEach puts in the place of each element of an array those that replace returns for it.
// It holds one at a time, so it is for lists of findings, which may be very long.
func (n *node) replaceEach(replace func(element *node) []*node) {
	if !n.pack().isArray() {
		return
	}
	var text strings.Builder
	text.Grow(len(n.raw) + len(n.raw)/2) // Causes add text, and to grow later would copy it all.
	text.WriteString("[")
	closing := eachMember(n.raw, func(m member) {
		for _, element := range replace(m.node) {
			if text.Len() > 1 {
				text.WriteString(",")
			}
			text.WriteString(m.lead)
			element.write(func(part string) { text.WriteString(part) })
		}
	})
	text.WriteString(closing)
	n.raw = text.String()
}

// editEach is replaceEach for elements that all stay.
func (n *node) editEach(edit func(element *node)) {
	n.replaceEach(func(element *node) []*node {
		edit(element)
		return []*node{element}
	})
}

// isEmpty reports whether n is missing, or is no array with elements.
func (n *node) isEmpty() bool {
	return !n.isArray() || len(n.members) == 0 && (n.closing != "" || strings.TrimSpace(n.raw[1:]) == "]")
}

// write calls out with the text of n, in parts. No part ends within a string.
func (n *node) write(out func(part string)) {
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
		m.write(out)
	}
	out(n.closing)
}

// pack turns n back into text, which takes far less memory. The nodes within it must not
// be used after that.
func (n *node) pack() *node {
	if n == nil || n.closing == "" {
		return n
	}
	size, same := 0, true
	n.write(func(part string) { size, same = size+len(part), same && strings.HasPrefix(n.raw[size:], part) })
	raw := n.raw
	if !same || size != len(raw) {
		var text strings.Builder
		text.Grow(size)
		n.write(func(part string) { text.WriteString(part) })
		raw = text.String()
	}
	*n = node{raw: raw}
	return n
}

// clone returns a copy of n.
func (n *node) clone() *node {
	copied := *n
	return copied.pack()
}

// get returns a property, or with several keys a property of that, and so on.
func (n *node) get(keys ...string) *node {
	for _, key := range keys {
		members := n.open('{')
		i := slices.IndexFunc(members, func(m member) bool { return m.key == key })
		if i < 0 {
			return nil
		}
		n = members[i].node
	}
	return n
}

func (n *node) at(i int) *node {
	if members := n.open('['); 0 <= i && i < len(members) {
		return members[i].node
	}
	return nil
}

func (n *node) elements() []*node {
	members := n.open('[')
	nodes := make([]*node, len(members))
	for i, m := range members {
		nodes[i] = m.node
	}
	return nodes
}

// each calls visit with each object in n, n included, that has a property. Visit may change
// only what is within its object, and must keep no node. The properties named in except are
// passed over.
func (n *node) each(key string, visit func(object *node), except ...string) {
	n.eachWithin(key, visit, except, 0)
}

func (n *node) eachWithin(key string, visit func(object *node), except []string, depth int) {
	const deepest = 16 // No report has more levels, and each costs a pass over the text.
	if n.kind() != '{' && n.kind() != '[' || depth > deepest || !strings.Contains(n.raw, `"`+key+`"`) {
		return
	}
	if n.get(key) != nil {
		visit(n)
	}
	if n.closing == "" && n.isArray() {
		n.editEach(func(element *node) { element.eachWithin(key, visit, except, depth+1) })
		return
	}
	for _, m := range n.open(n.kind()) {
		if !slices.Contains(except, m.key) {
			m.eachWithin(key, visit, except, depth+1)
		}
	}
}

// text returns n if it is a string, and otherwise "".
func (n *node) text() string {
	if n.kind() != '"' {
		return ""
	}
	return gjson.Parse(n.raw).Str
}

// number returns n if it is a whole number, and otherwise 0.
func (n *node) number() int {
	if !n.isNumber() {
		return 0
	}
	i, _ := strconv.Atoi(n.raw)
	return i
}

func (n *node) isNumber() bool { return '0' <= n.kind() && n.kind() <= '9' }

// setText changes a string.
func (n *node) setText(text string) {
	if n.kind() == '"' && text != n.text() {
		*n = *encode(text)
	}
}

// setNumber changes a number.
func (n *node) setNumber(i int) {
	if n.isNumber() && i != n.number() {
		n.raw = strconv.Itoa(i)
	}
}

// put sets a property of an object. A new one is indented like the last.
func (n *node) put(key string, value *node) {
	if old := n.get(key); old != nil {
		*old = *value
	} else if n.kind() == '{' {
		n.members = append(n.members, member{key, n.indent() + encode(key).raw + ":", value})
	}
}

func (n *node) indent() string {
	if len(n.members) == 0 {
		return ""
	}
	lead := n.members[len(n.members)-1].lead
	return lead[:len(lead)-len(strings.TrimLeft(lead, " \t\r\n"))]
}

func (n *node) remove(keys ...string) {
	if n.open('{') != nil {
		n.members = slices.DeleteFunc(n.members, func(m member) bool { return slices.Contains(keys, m.key) })
	}
}

// setElements changes what an array holds.
func (n *node) setElements(nodes []*node) {
	if !n.isArray() || slices.Equal(nodes, n.elements()) {
		return
	}
	indent := n.indent()
	n.members = nil
	for _, element := range nodes {
		n.members = append(n.members, member{"", indent, element})
	}
}

// push adds an element to the array that is a property of n, and makes that if need be.
func (n *node) push(key string, element *node) {
	if !n.get(key).isArray() {
		n.put(key, &node{raw: "[]"})
	}
	if array := n.get(key); array != nil {
		array.members = append(array.open('['), member{"", array.indent(), element})
	}
}

// encode returns a value as a node.
func encode[T string | int | sarif.Location](value T) *node {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // Each of these types always encodes.
	return &node{raw: strings.TrimSuffix(text.String(), "\n")}
}
