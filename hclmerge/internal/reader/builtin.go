package reader

import (
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// providers knows what a module's providers take as arguments, and what as
// blocks.
type providers struct {
	given schema.Set
	// required says what a local name stands for, and may read files to do so. If
	// it is nil, the built-in shapes are not used.
	required func(local string) requirement
	matches  map[string]match // by local name
}

// A match is the built-in provider for a local name.
type match struct {
	name     string           // of the provider that the module means
	provider *schema.Provider // nil if there is none
	choice   *schema.Choice   // of its releases
}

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

// ScopeOf returns the scope within a block whose first label may name a provider
// or one of its types. Overrides are those that will be folded into it.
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

// An owner is a resource, a data source, a provider or the like.
type owner struct {
	*providers
	block     *tree.Node
	overrides []*tree.Node
	local     string // the name of its provider, once it has been needed
}

func (o *owner) isProvider() bool { return o.block.Name == "provider" }

// typePrefix returns the first word of the type, which names its provider.
func (o *owner) typePrefix() string {
	prefix, _, _ := strings.Cut(o.block.Labels[0], "_")
	return prefix
}

// localName returns that of the owner's provider.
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
// first asked for. It may be nil, and then knows none.
type builtIn struct {
	owner *owner
	path  []string // from the owner to the block
}

func (b *builtIn) within(id tree.Group) *builtIn {
	if b == nil {
		return nil
	}
	return &builtIn{b.owner, append(slices.Clip(b.path), id.Name)}
}

// lookup returns the shape of a group, and any doubt about it. IsVacant says that
// its value is null or [].
func (b *builtIn) lookup(id tree.Group, isVacant bool) (schema.Item, schema.Doubt) {
	switch {
	case b == nil || id.Meta:
		return schema.Item{}, schema.Doubt{}
	case b.owner.isProvider():
		return b.findInProvider(id.Name, isVacant)
	}
	return b.findInType(id.Name, isVacant, func(kind schema.Kind) bool { return kind != schema.Unknown })
}

// lookupEither is lookup for the kind Either alone. For any other it reads no file.
func (b *builtIn) lookupEither(id tree.Group) schema.Item {
	if b == nil || id.Meta || b.owner.isProvider() {
		return schema.Item{}
	}
	isEither := func(kind schema.Kind) bool { return kind == schema.Either }
	if item, _ := b.findInType(id.Name, false, isEither); isEither(item.Kind) {
		return item
	}
	return schema.Item{}
}

// findInProvider is for a provider block, whose label tells nothing until the
// module's requirements are read.
func (b *builtIn) findInProvider(name string, isVacant bool) (schema.Item, schema.Doubt) {
	m := b.owner.match(b.owner.localName())
	body := b.owner.given.Body("provider", m.name)
	if body == nil && m.provider != nil {
		return m.choice.Find(schema.Place{Block: "provider", Label: m.provider.Name, Path: b.path}, name, isVacant)
	}
	for _, outer := range b.path {
		body = body[outer].Body
	}
	return body[name], schema.Doubt{}
}

// findInType is for a resource or the like. It reads the module's requirements only
// if the provider that the type is named for has the name, in a kind that is wanted.
func (b *builtIn) findInType(name string, isVacant bool, wanted func(schema.Kind) bool) (schema.Item, schema.Doubt) {
	at := schema.Place{Block: b.owner.block.Name, Label: b.owner.block.Labels[0], Path: b.path}
	if p := schema.BuiltIn(b.owner.typePrefix()); p != nil && p.Has(at, name, wanted) {
		if m := b.owner.match(b.owner.localName()); m.provider == p {
			return m.choice.Find(at, name, isVacant)
		}
	}
	return schema.Item{}, schema.Doubt{}
}
