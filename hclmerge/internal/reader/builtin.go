package reader

import (
	"fmt"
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
	// doubt names the provider and version of the shapes, if the module asks for
	// another publisher's, or another major version.
	doubt string
}

func (p *providers) match(local string) match {
	if m, ok := p.matches[local]; ok {
		return m
	}
	r := p.required(local)
	namespace, name := r.provider(local)
	m := match{name: name, provider: schema.BuiltIn(name)}
	if own := m.provider; own != nil && (!own.IsFrom(namespace) || !own.Shapes().Suit(r.version)) {
		m.doubt = fmt.Sprintf("%s/%s %s", own.Namespace, own.Name, own.Shapes().Version)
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

// shapes returns those that the owner has if its type is from the built-in
// provider of that name. Only for a provider block does that read any file.
func (o *owner) shapes() (schema.Body, *schema.Provider) {
	if !o.isProvider() {
		if p := schema.BuiltIn(o.typePrefix()); p != nil {
			return p.Shapes().Body(o.block.Name, o.block.Labels[0]), p
		}
		return nil, nil
	}
	m := o.match(o.localName())
	if given := o.given.Body("provider", m.name); given != nil || m.provider == nil {
		return given, nil
	}
	return m.provider.Shapes().Body("provider", m.provider.Name), m.provider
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

// lookup returns the shape of a group, and any doubt about it.
func (b *builtIn) lookup(id tree.Group) (item schema.Item, doubt string) {
	return b.find(id, func(kind schema.Kind) bool { return kind != schema.Unknown })
}

// lookupEither is lookup for the kind Either alone. For any other it reads no file.
func (b *builtIn) lookupEither(id tree.Group) (item schema.Item) {
	if b != nil && !b.owner.isProvider() {
		item, _ = b.find(id, func(kind schema.Kind) bool { return kind == schema.Either })
	}
	return item
}

func (b *builtIn) find(id tree.Group, wanted func(schema.Kind) bool) (item schema.Item, doubt string) {
	if b == nil || id.Meta {
		return item, ""
	}
	body, provider := b.owner.shapes()
	for _, name := range b.path {
		body = body[name].Body
	}
	switch {
	case !wanted(body[id.Name].Kind):
		return item, ""
	case provider == nil: // These are from given schemas.
		return body[id.Name], ""
	}
	if m := b.owner.match(b.owner.localName()); m.provider == provider {
		return body[id.Name], m.doubt
	}
	return item, ""
}
