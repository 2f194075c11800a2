package cause

import (
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// This file has the rules, as a kind of vertex each. docs/causes.md says the same
// in prose. A vertex that holds a block holds the first of its parts.

// A finding is an item that a range has picked.
type finding struct{ *item }

func (v finding) follow() (set, []vertex) {
	// Scanners report a bucket for what its access block sets.
	next := append(contents(v.referrers()), content(v))
	if v.parent == nil && v.Name == "module" { // The resources that it deploys inherit these.
		next = append(next, defaultsOf(v.file.module.providers)...)
	}
	return nil, next
}

// A content is an item with all that is within it.
type content struct{ *item }

func contents(items []*item) []vertex {
	vertices := make([]vertex, len(items))
	for i, it := range items {
		vertices[i] = content{it.first()}
	}
	return vertices
}

func (v content) follow() (own set, next []vertex) {
	if v.mark != nil {
		own = v.mark.cause
	}
	switch {
	case v.isUnused():
		next = []vertex{replacement{v.file.module, v.mark.change}}
	case v.Form == tree.Block:
		for _, part := range v.parts() {
			next = append(next, contents(part.children())...)
		}
		if v.parent == nil && (v.Name == "resource" || v.Name == "data") && len(v.Labels) == 2 {
			next = append(next, v.provider())
		}
	default:
		for _, ref := range v.references() {
			next = append(next, v.resolve(ref)...)
		}
	}
	return own, append(next, v.surroundings())
}

// A replacement is what the view has in place of the unused text of a change.
type replacement struct {
	*module
	change *Change
}

func (v replacement) follow() (_ set, next []vertex) {
	for _, r := range v.change.Used {
		next = append(next, contents(v.usedAt(r))...)
	}
	return nil, next
}

// surroundings returns what decides whether, and how often, an item exists.
func (it *item) surroundings() vertex {
	if it.parent == nil {
		return calls{it.file.module}
	}
	return instances{it.parent.first()}
}

// The instances of a block are what decides how many there are of it. So they
// also stand for each, count and the iterator of a dynamic block.
type instances struct{ *item }

func (v instances) follow() (set, []vertex) {
	var ways []*item
	if v.rule == lang.Dynamic {
		ways = v.members(tree.Group{Name: "for_each"})
	} else {
		ways = v.settings("count", "for_each")
		for _, lifecycle := range v.settings("lifecycle") {
			ways = append(ways, lifecycle.settings("enabled")...)
		}
	}
	return nil, append(contents(ways), v.surroundings())
}

// The calls of a module are what decides whether, and how often, it is deployed.
type calls struct{ *module }

func (v calls) follow() (_ set, next []vertex) {
	for _, block := range v.callers() {
		next = append(next, call{block})
	}
	return nil, next
}

// callers returns the module blocks that call m.
func (m *module) callers() (blocks []*item) {
	for _, l := range m.graph.callers[m.dir] {
		if block := m.graph.module(l.From).blocks[address{kind: "module", name: l.Name}]; block != nil {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// A call is a module block, but for its inputs.
type call struct{ *item }

func (v call) follow() (set, []vertex) {
	return nil, append(contents(v.settings("source", "version")), instances(v))
}

// A variable is the value of an input variable.
type variable struct {
	*module
	name string
}

func (v variable) follow() (_ set, next []vertex) {
	callers := v.callers()
	mayDefault := len(callers) == 0 || v.dir == v.graph.root
	for _, block := range callers {
		arguments := block.inputs(v.name)
		mayDefault = mayDefault || len(arguments) == 0
		next = append(next, contents(arguments)...)
	}
	block := v.blocks[address{kind: "variable", name: v.name}]
	if block == nil {
		return nil, next
	}
	// The type converts a caller's value too. And unless the variable is nullable,
	// the default takes the place of a caller's null.
	items := block.settings("type", "nullable")
	if mayDefault || slices.ContainsFunc(block.settings("nullable"), mayBeFalse) {
		items = append(items, block.settings("default")...)
	}
	return nil, append(next, contents(items)...)
}

func mayBeFalse(it *item) bool { return !it.isUnused() && string(it.Value.Bytes()) != "true" }

// An output is one of a module block, or all of them if it has no name.
type output struct {
	block *item
	name  string
}

func (v output) follow() (set, []vertex) {
	from := v.block.file.module
	dirs := from.graph.callees[callee{from.dir, v.block.Labels[0]}]
	next := []vertex{call{v.block}}
	isKnown := false
	for _, dir := range dirs {
		called := from.graph.module(dir)
		outputs := called.outputs
		if v.name != "" {
			outputs = called.declared(address{kind: "output", name: v.name})
		}
		isKnown, next = isKnown || len(outputs) > 0, append(next, contents(outputs)...)
	}
	if !isKnown {
		next = append(next, content{v.block}) // Any input may reach an output that we cannot read.
	}
	return nil, next
}

// declared returns the block of an address, if there is one.
func (m *module) declared(at address) []*item {
	if block := m.blocks[at]; block != nil {
		return []*item{block}
	}
	return nil
}

// An attribute is one of a resource or a data source. The provider computes those that the view does
// not set. Of a resource, only the number of instances is then a cause. A data source computes from
// all its arguments, as a policy document does its json.
type attribute struct {
	block *item
	name  string
}

func (v attribute) follow() (set, []vertex) {
	items := v.block.inputs(v.name)
	if len(items) == 0 && v.block.Name == "data" {
		for _, part := range v.block.parts() {
			items = append(items, part.children()...)
		}
	}
	return nil, append(contents(items), instances{v.block})
}

// A provider is one configuration of a provider, as a module has it.
type provider struct {
	*module
	name, alias string
}

// provider returns the one that a resource uses.
func (it *item) provider() provider {
	name, _, _ := strings.Cut(it.Labels[0], "_")
	p := provider{module: it.file.module, name: name}
	for _, argument := range slices.DeleteFunc(it.settings("provider"), (*item).isUnused) {
		p.name, p.alias, _ = strings.Cut(strings.Trim(string(argument.Value.Bytes()), `"`), ".")
	}
	return p
}

// follow also leads to each caller, since a module inherits the providers that it does not configure.
func (v provider) follow() (_ set, next []vertex) {
	own := v.declared(address{"provider", v.name, v.alias})
	for _, block := range v.callers() {
		from, passed := block.file.module, block.settings("providers")
		next = append(next, contents(passed)...)
		if len(passed) == 0 {
			next = append(next, provider{from, v.name, v.alias})
		}
		for _, argument := range passed {
			eachDottedName(argument.Value, func(names [][]byte, _ bool) {
				if ref := roughReference(names); ref.name(0) == v.name {
					next = append(next, provider{from, v.name, ref.name(1)})
				}
			})
		}
	}
	return nil, append(next, defaultsOf(own)...)
}

// defaultsOf returns the default tags and labels of some provider blocks. They are all that a provider
// adds to its resources. Its credentials, region and version explain no finding outside its own block.
func defaultsOf(providers []*item) (next []vertex) {
	for _, block := range providers {
		for _, name := range []string{"default_tags", "default_labels"} {
			next = append(next, contents(block.inputs(name))...)
		}
	}
	return next
}

// resolve returns what a reference in the argument it leads to.
func (it *item) resolve(ref reference) []vertex {
	m := it.file.module
	switch root := ref.name(0); root {
	case "local":
		return contents(m.locals[ref.name(1)])
	case "var":
		return []vertex{variable{m, ref.name(1)}}
	case "self":
		return attributeOf(it.top(), ref.name(1))
	case "module":
		if block := m.blocks[address{kind: root, name: ref.name(1)}]; block != nil {
			return []vertex{output{block, ref[2:].attributeIn(block)}}
		}
	default:
		at, rest := ref.resource()
		if block := m.blocks[at]; block != nil {
			return attributeOf(block, rest.attributeIn(block))
		}
	}
	return nil
}

// attributeOf returns one attribute of a resource, or all of it if name is empty.
func attributeOf(block *item, name string) []vertex {
	if name == "" {
		return []vertex{content{block}}
	}
	return []vertex{attribute{block, name}}
}
