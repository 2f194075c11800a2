package cause

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// This file has the rules for following references. Each rule is a type that
// implements vertex. docs/causes.md gives the same rules in prose.
//
// A block of the view may be made of several blocks on disk: a base and its
// overrides. A vertex always holds the first of these parts (see item.first), so
// that one block of the view gives one vertex.

// A finding is where a search starts: the item at the range that a scanner reported.
type finding struct{ *item }

func (v finding) follow() (set, []vertex) {
	// A scanner reports a finding on a bucket even if the setting at fault is in
	// another resource that refers to the bucket, such as its public access block.
	next := append(contents(v.referrers()), content(v))
	if v.parent == nil && v.Name == "module" {
		// The resources in the called module inherit the caller's default tags and labels.
		next = append(next, defaultsOf(v.file.module.providers)...)
	}
	return nil, next
}

// A content is an item together with everything nested in it.
type content struct{ *item }

// contents returns the content vertex of each item.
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
		if v.parent == nil && v.isResourceOrData() {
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

// An instances vertex stands for whatever decides how many instances a block has.
// It therefore also covers references to each, to count, and to the iterator of a
// dynamic block.
type instances struct{ *item }

func (v instances) follow() (set, []vertex) {
	var repetition []*item
	if v.rule == lang.Dynamic {
		repetition = v.members(tree.Group{Name: "for_each"})
	} else {
		repetition = v.settings("count", "for_each")
		for _, lifecycle := range v.settings("lifecycle") {
			repetition = append(repetition, lifecycle.settings("enabled")...)
		}
	}
	return nil, append(contents(repetition), v.surroundings())
}

// A calls vertex stands for all the calls of a module. They decide whether, and how
// often, the module is deployed.
type calls struct{ *module }

func (v calls) follow() (_ set, next []vertex) {
	for _, block := range v.callers() {
		next = append(next, call{block})
	}
	return nil, next
}

// callers returns the module blocks that call m.
func (m *module) callers() (blocks []*item) {
	for _, link := range m.graph.callers[m.dir] {
		caller := m.graph.module(link.From)
		if block := caller.blocks[address{kind: "module", name: link.Name}]; block != nil {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// A call is a module block without its inputs: its source, its version, and its
// number of instances.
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
	mayUseDefault := len(callers) == 0 || v.dir == v.graph.root
	for _, block := range callers {
		arguments := block.inputs(v.name)
		if len(arguments) == 0 {
			mayUseDefault = true
		}
		next = append(next, contents(arguments)...)
	}
	block := v.blocks[address{kind: "variable", name: v.name}]
	if block == nil {
		return nil, next
	}
	// The type converts a caller's value too. And unless the variable is nullable,
	// the default takes the place of a caller's null.
	items := block.settings("type", "nullable")
	if mayUseDefault || slices.ContainsFunc(block.settings("nullable"), mayBeFalse) {
		items = append(items, block.settings("default")...)
	}
	return nil, append(next, contents(items)...)
}

// mayBeFalse reports whether an argument is in the view and is anything but the literal true.
func mayBeFalse(it *item) bool { return !it.isUnused() && string(it.Value.Bytes()) != "true" }

// An output is the named output of a module block. An empty name means all its outputs.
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
		if len(outputs) > 0 {
			isKnown = true
		}
		next = append(next, contents(outputs)...)
	}
	if !isKnown {
		next = append(next, content{v.block}) // Any input may reach an output that we cannot read.
	}
	return nil, next
}

// declared returns a list that holds the block at an address, or nil if there is no such block.
func (m *module) declared(at address) []*item {
	if block := m.blocks[at]; block != nil {
		return []*item{block}
	}
	return nil
}

// An attribute is the named attribute of a resource or a data source.
//
// If the view does not set the attribute, the provider computes it. For a resource,
// only the number of instances is then a cause. A data source computes attributes
// from all its arguments, as aws_iam_policy_document does for json.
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

// provider returns the provider configuration that a resource uses. Without a provider
// argument, that is the default configuration for the type's prefix: aws for aws_instance.
func (it *item) provider() provider {
	name, _, _ := strings.Cut(it.Labels[0], "_")
	p := provider{module: it.file.module, name: name}
	for _, argument := range slices.DeleteFunc(it.settings("provider"), (*item).isUnused) {
		p = it.file.module.providerNamed(argument.Value)
	}
	return p
}

// follow also leads to each caller, since a module inherits the providers that it does not configure.
func (v provider) follow() (_ set, next []vertex) {
	own := v.declared(address{kind: "provider", typ: v.name, name: v.alias})
	for _, block := range v.callers() {
		from := block.file.module
		passed := block.settings("providers")
		next = append(next, contents(passed)...)
		if len(passed) == 0 {
			next = append(next, provider{from, v.name, v.alias})
		}
		for _, argument := range passed {
			if inCaller, ok := v.passedBy(argument); ok {
				next = append(next, inCaller)
			}
		}
	}
	return nil, append(next, defaultsOf(own)...)
}

// passedBy returns the caller's provider that the providers argument of a call passes as v. For
// providers = { aws = aws.west }, the module's default aws provider is the caller's aws.west.
func (v provider) passedBy(argument *item) (inCaller provider, ok bool) {
	parsed, _ := expr.Parse(argument.Value, argument.Mode) // The engine refuses a value that does not parse.
	pairs, isMap := parsed.Expression.(*hclsyntax.ObjectConsExpr)
	if !isMap {
		return provider{}, false
	}
	for _, pair := range pairs.Items {
		if v.providerNamed(parsed.Source(pair.KeyExpr)) == v {
			return argument.file.module.providerNamed(parsed.Source(pair.ValueExpr)), true
		}
	}
	return provider{}, false
}

// providerNamed returns the provider of m that a text such as aws.west or "aws.west" names. OpenTofu
// allows an instance key after the alias, which is left out.
func (m *module) providerNamed(text source.Span) provider {
	reference, _, _ := strings.Cut(strings.Trim(string(text.Bytes()), `"`), "[")
	name, alias, _ := strings.Cut(reference, ".")
	return provider{m, name, alias}
}

// defaultsOf returns the default tags and labels of some provider blocks. A provider adds nothing
// else to its resources: its credentials, region and version explain no finding outside its own block.
func defaultsOf(providers []*item) (next []vertex) {
	for _, block := range providers {
		for _, name := range []string{"default_tags", "default_labels"} {
			next = append(next, contents(block.inputs(name))...)
		}
	}
	return next
}

// resolve returns the vertices that ref leads to. The receiver is the argument that contains ref.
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
			afterAddress := ref[2:]
			return []vertex{output{block, afterAddress.attributeIn(block)}}
		}
	default:
		at, rest := ref.resource()
		if block := m.blocks[at]; block != nil {
			return attributeOf(block, rest.attributeIn(block))
		}
	}
	return nil
}

// attributeOf returns the vertex for one attribute of a resource, or for the whole resource if name is empty.
func attributeOf(block *item, name string) []vertex {
	if name == "" {
		return []vertex{content{block}}
	}
	return []vertex{attribute{block, name}}
}
