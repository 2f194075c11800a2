package reader

import (
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// providers knows which names a module's providers take as arguments, and which as blocks.
type providers struct {
	given schema.Set // the schemas that the caller has given
	// required returns the provider that a local name stands for, and may read files to
	// find out. If required is nil, the built-in shapes are not used.
	required func(local string) requirement
	matches  map[string]match // the results of match, by local name
}

// A match is the built-in provider that a local name stands for.
type match struct {
	name     string           // the provider's real name: the last part of its source
	provider *schema.Provider // nil if the provider's shapes are not built in
	choice   *schema.Choice   // the provider's releases, ranked by the module's constraint
}

// match returns the built-in provider for a local name, and caches the result.
func (p *providers) match(local string) match {
	if m, ok := p.matches[local]; ok {
		return m
	}
	r := p.required(local)
	namespace, name := r.provider(local)
	m := match{name: name, provider: schema.BuiltIn(name)}
	if m.provider != nil {
		m.choice = m.provider.Choose(namespace, r.version)
	}
	if p.matches == nil {
		p.matches = map[string]match{}
	}
	p.matches[local] = m
	return m
}

// scopeOf returns the scope within a block whose first label may name a provider or one of
// its types. The overrides are the blocks that will be folded into block.
func (p *providers) scopeOf(block *tree.Node, rule *lang.Rule, overrides []*tree.Node) Scope {
	sc := Scope{Rule: rule, providers: p}
	if len(block.Labels) > 0 {
		sc.Schema = p.given.Body(block.Name, block.Labels[0])
		if p.required != nil {
			sc.builtIn = &builtIn{owner: &owner{providers: p, block: block, overrides: overrides}}
		}
	}
	return sc
}

// An owner is the block whose provider defines the names within it: a resource, a data
// source, a provider block or the like.
type owner struct {
	*providers
	block     *tree.Node
	overrides []*tree.Node
	local     string // the result of localName, once it has been needed
}

func (o *owner) isProvider() bool { return o.block.Name == "provider" }

// typePrefix returns the first word of the owner's type, such as "aws" for aws_instance.
// That word is the default name of the provider.
func (o *owner) typePrefix() string {
	prefix, _, _ := strings.Cut(o.block.Labels[0], "_")
	return prefix
}

// localName returns the local name of the owner's provider. The last provider argument in
// the block or its overrides decides, so "provider = aws.west" gives "aws". With no such
// argument, the name is the prefix of the type.
func (o *owner) localName() string {
	if o.isProvider() {
		return o.block.Labels[0]
	}
	if o.local != "" {
		return o.local
	}
	o.local = o.typePrefix()
	for _, block := range append([]*tree.Node{o.block}, o.overrides...) {
		arguments, _ := block.Select(func(name []byte) bool { return string(name) == "provider" })
		for _, n := range arguments {
			reference := strings.Trim(string(n.Value.Bytes()), `"`)
			o.local, _, _ = strings.Cut(reference, ".")
		}
	}
	return o.local
}

// A builtIn finds the built-in shapes of the names in one block, when they are
// first asked for. A nil builtIn is valid, and knows no shapes.
type builtIn struct {
	owner *owner
	path  []string // the names of the nested blocks that lead from the owner to this block
}

func (b *builtIn) within(id tree.Group) *builtIn {
	if b == nil {
		return nil
	}
	return &builtIn{owner: b.owner, path: append(slices.Clip(b.path), id.Name)}
}

// lookup returns the shape of a group, and any doubt about the shape. Set isVacant if the
// group's value is null or [].
func (b *builtIn) lookup(id tree.Group, isVacant bool) (schema.Item, schema.Doubt) {
	switch {
	case b == nil || id.Meta:
		return schema.Item{}, schema.Doubt{}
	case b.owner.isProvider():
		return b.findInProvider(id.Name, isVacant)
	}
	return b.findInType(id.Name, isVacant, func(kind schema.Kind) bool { return kind != schema.Unknown })
}

// lookupEither is like lookup, but finds only a group of the kind Either. For a group of any
// other kind it reads no file.
func (b *builtIn) lookupEither(id tree.Group) schema.Item {
	if b == nil || id.Meta || b.owner.isProvider() {
		return schema.Item{}
	}
	isEither := func(kind schema.Kind) bool { return kind == schema.Either }
	item, _ := b.findInType(id.Name, false, isEither)
	if isEither(item.Kind) {
		return item
	}
	return schema.Item{}
}

// findInProvider looks up a name within a provider block. The block's label is only a local
// name, so the module's requirements must always be read.
func (b *builtIn) findInProvider(name string, isVacant bool) (schema.Item, schema.Doubt) {
	m := b.owner.match(b.owner.localName())
	body := b.owner.given.Body("provider", m.name)
	if body == nil && m.provider != nil {
		at := schema.Place{Block: "provider", Label: m.provider.Name, Path: b.path}
		return m.choice.Find(at, name, isVacant)
	}
	for _, outer := range b.path {
		body = body[outer].Body
	}
	return body[name], schema.Doubt{}
}

// findInType looks up a name within a resource or a similar block. Reading the module's
// requirements may open other files, so findInType first asks the provider that the type's
// prefix suggests. It goes on only if that provider has the name, in a wanted kind.
func (b *builtIn) findInType(name string, isVacant bool, wanted func(schema.Kind) bool) (schema.Item, schema.Doubt) {
	at := schema.Place{Block: b.owner.block.Name, Label: b.owner.block.Labels[0], Path: b.path}
	suggested := schema.BuiltIn(b.owner.typePrefix())
	if suggested == nil || !suggested.Has(at, name, wanted) {
		return schema.Item{}, schema.Doubt{}
	}
	m := b.owner.match(b.owner.localName())
	if m.provider != suggested {
		return schema.Item{}, schema.Doubt{}
	}
	return m.choice.Find(at, name, isVacant)
}
