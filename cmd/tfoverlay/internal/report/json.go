package report

import (
	"slices"
	"strconv"

	"github.com/tailscale/hujson"
)

// A jsonFormat is one kind of report in JSON.
type jsonFormat struct {
	is    func(root node) bool
	remap func(m *Mapper, root node)
}

var jsonFormats = []jsonFormat{
	{isSARIF, mapSARIF},
	{func(root node) bool { return root.get("SchemaVersion").exists() && root.get("ArtifactName").exists() }, mapTrivy},
	{func(root node) bool { return root.get("issues").isArray() && root.get("errors").isArray() }, mapTFLint},
	{func(root node) bool { return root.get("check_type").exists() || root.at(0).get("check_type").exists() }, mapCheckov},
	{func(root node) bool { return root.get("vulnerabilities").isArray() && root.get("version").exists() }, mapGitLabSAST},
	{func(root node) bool { return root.at(0).get("location").get("path").exists() }, mapCodeQuality},
}

// mapJSON maps a valid JSON document, and reports whether its format is known.
// All that it does not map stays as it is, byte for byte.
func (m *Mapper) mapJSON(text []byte) (mapped []byte, known bool, err error) {
	doc, err := hujson.Parse(text)
	if err != nil {
		return nil, false, err
	}
	root := node{&doc}
	if i := slices.IndexFunc(jsonFormats, func(f jsonFormat) bool { return f.is(root) }); i >= 0 {
		jsonFormats[i].remap(m, root)
		known = true
	}
	for v := range doc.All() {
		if n := (node{v}); n.kind() == '"' {
			n.setText(m.scrub(m.rename(n.text())))
		}
	}
	return doc.Pack(), known, nil
}

// A node is a JSON value, or is missing. Its methods take one of any kind, since
// a report may hold anything anywhere.
type node struct{ value *hujson.Value }

func (n node) exists() bool  { return n.value != nil }
func (n node) isArray() bool { return n.kind() == '[' }

func (n node) kind() hujson.Kind {
	if n.value == nil {
		return 0
	}
	return n.value.Value.Kind()
}

func (n node) object() *hujson.Object {
	if n.kind() != '{' {
		return &hujson.Object{}
	}
	object, _ := n.value.Value.(*hujson.Object)
	return object
}

func (n node) array() *hujson.Array {
	if !n.isArray() {
		return &hujson.Array{}
	}
	array, _ := n.value.Value.(*hujson.Array)
	return array
}

func (n node) literal() hujson.Literal {
	if n.value == nil {
		return nil
	}
	literal, _ := n.value.Value.(hujson.Literal)
	return literal
}

func (n node) get(key string) node {
	members := n.object().Members
	for i := range members {
		if name := (node{&members[i].Name}).literal(); len(name) == len(key)+2 && string(name[1:len(name)-1]) == key {
			return node{&members[i].Value}
		}
	}
	return node{}
}

func (n node) at(i int) node {
	if elements := n.array().Elements; 0 <= i && i < len(elements) {
		return node{&elements[i]}
	}
	return node{}
}

func (n node) elements() (nodes []node) {
	for i := range n.array().Elements {
		nodes = append(nodes, n.at(i))
	}
	return nodes
}

// objects returns n if it is one, and all the objects within it.
func (n node) objects() (nodes []node) {
	if n.value != nil {
		for v := range n.value.All() {
			if v.Value.Kind() == '{' {
				nodes = append(nodes, node{v})
			}
		}
	}
	return nodes
}

// text returns n if it is a string, and otherwise "".
func (n node) text() string {
	if n.kind() != '"' {
		return ""
	}
	return n.literal().String()
}

// number returns n if it is a whole number, and otherwise 0.
func (n node) number() int {
	i, _ := strconv.Atoi(string(n.literal()))
	return i
}

// setText changes a string.
func (n node) setText(text string) {
	if n.kind() == '"' && text != n.text() {
		n.value.Value = hujson.String(text)
	}
}

// setNumber changes a number.
func (n node) setNumber(i int) {
	if n.kind() == '0' && i != n.number() {
		n.value.Value = hujson.Int(int64(i))
	}
}

// put sets a property of an object. A new one is laid out like the last.
func (n node) put(key string, value hujson.ValueTrimmed) {
	if old := n.get(key); old.exists() {
		old.value.Value = value
		return
	}
	object := n.object()
	member := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(key)}, Value: hujson.Value{Value: value}}
	if last := len(object.Members) - 1; last >= 0 {
		member.Name.BeforeExtra, member.Value.BeforeExtra = object.Members[last].Name.BeforeExtra, object.Members[last].Value.BeforeExtra
	}
	object.Members = append(object.Members, member)
}

func (n node) remove(key string) {
	object := n.object()
	object.Members = slices.DeleteFunc(slices.Clone(object.Members), func(m hujson.ObjectMember) bool { return node{&m.Name}.text() == key })
	if last := len(object.Members) - 1; last >= 0 {
		object.Members[last].Value.AfterExtra = nil // To hujson, any here means a trailing comma.
	}
}

// setElements changes what an array holds.
func (n node) setElements(nodes []node) {
	elements := make([]hujson.Value, len(nodes))
	for i, element := range nodes {
		elements[i] = *element.value
		elements[i].AfterExtra = nil
	}
	n.array().Elements = elements
}

// without returns a copy of an object in which some arrays are empty.
func (n node) without(keys ...string) node {
	shallow := *n.object()
	shallow.Members = slices.Clone(shallow.Members)
	copied := hujson.Value{BeforeExtra: n.value.BeforeExtra, Value: &shallow}
	for _, key := range keys {
		if array := (node{&copied}).get(key); array.isArray() {
			array.value.Value = &hujson.Array{AfterExtra: array.array().AfterExtra}
		}
	}
	copied = copied.Clone()
	return node{&copied}
}

// moveLines maps a path and two line numbers, each of which may be missing.
func (m *Mapper) moveLines(file, start, end node, base string) (place, bool) {
	at := lines(file.text(), start.number(), end.number())
	at.base = base
	moved, ok := m.move(at)
	if ok {
		file.setText(moved.path)
		start.setNumber(moved.Start.Line)
		end.setNumber(moved.End.Line)
	}
	return moved, ok
}
