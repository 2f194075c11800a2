package reader

import (
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
)

// A Scope is all that is known about the names in one block.
type Scope struct {
	Rule      *lang.Rule
	providers *providers
	Schema    schema.Body // from the schemas that the caller has given; nil if they lack this block
	builtIn   *builtIn
	Spelled   *Spelling // the blocks that this block replaces
	Element   bool      // the block is an element of a list, or is a dynamic block that makes elements
	Nested    bool      // the block is part of a nested block that goes into the view whole
}

// Within returns the scope within n, which is a block of this scope.
func (sc Scope) Within(n *tree.Node) Scope {
	rule, id := sc.Rule.Classify(n)
	switch {
	case len(n.Labels) > 0 && rule.ByLabel[n.Labels[0]] != nil:
		return Scope{Rule: rule.ByLabel[n.Labels[0]]}
	case rule.Transparent:
		return Scope{Rule: rule, Schema: sc.Schema, builtIn: sc.builtIn, Spelled: sc.Spelled}
	case rule == lang.ProviderItem || rule == lang.Dynamic:
		return Scope{Rule: rule, Schema: sc.SchemaOf(id).Body, builtIn: sc.builtIn.within(id)}
	case sc.providers != nil && n.Name == "data": // n is a data block within a check block.
		return sc.providers.scopeOf(n, rule, nil)
	}
	return Scope{Rule: rule}
}

// GroupOf returns the group of n, which is an item of this scope.
func (sc Scope) GroupOf(n *tree.Node) tree.Group {
	_, id := sc.Rule.Classify(n)
	return id
}

// SchemaOf returns how the provider takes a group. The item's Kind is Unknown if no given
// schema has the group.
func (sc Scope) SchemaOf(id tree.Group) schema.Item {
	if id.Meta {
		return schema.Item{}
	}
	return sc.Schema[id.Name]
}

// BuiltIn returns what the built-in shapes say of a group, in the version of its
// provider that the module asks for. Set isVacant if the group's value is null or [].
func (sc Scope) BuiltIn(id tree.Group, isVacant bool) (schema.Item, schema.Doubt) {
	return sc.builtIn.lookup(id, isVacant)
}

// BuiltInEither is like BuiltIn, but finds only a group of the kind Either. For any
// other group it does not need the module's requirements, and so reads no file.
func (sc Scope) BuiltInEither(id tree.Group) schema.Item { return sc.builtIn.lookupEither(id) }

// WithoutBuiltIn returns a scope that does not consult the built-in shapes.
func (sc Scope) WithoutBuiltIn() Scope {
	sc.builtIn = nil
	return sc
}

// Knows reports whether the block has a given schema, or the built-in shapes have the group.
func (sc Scope) Knows(id tree.Group) bool {
	if sc.Schema != nil {
		return true
	}
	item, _ := sc.builtIn.lookup(id, false)
	return item.Kind != schema.Unknown
}

// Either returns the schema item of a group, and whether the provider takes the group both
// as an argument and as blocks.
func (sc Scope) Either(id tree.Group) (schema.Item, bool) {
	item := sc.SchemaOf(id)
	if item.Kind == schema.Unknown {
		item = sc.builtIn.lookupEither(id)
	}
	return item, item.Kind == schema.Either
}

// TakesBlocks reports whether a JSON property is known to hold blocks, from the
// language, the given schemas or the built-in shapes, and how many labels they have.
// It does not guess.
func (sc Scope) TakesBlocks(n *tree.Node) (labels int, known bool) {
	rule, id := sc.Rule.Classify(n)
	if rule != lang.ProviderItem {
		return rule.Labels, rule.Block
	}
	if !skim.IsObject(n.Value) && !skim.IsArray(n.Value) {
		return 0, false
	}
	item := sc.SchemaOf(id)
	if item.Kind == schema.Unknown {
		item, _ = sc.BuiltIn(id, n.Vacant())
	}
	return item.Labels, item.Kind == schema.Block || item.Kind == schema.Either
}
