package merge

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A scope is all that is known about the names in one block.
type scope struct {
	rule      *lang.Rule
	providers *providers
	schema    schema.Body // from given schemas; nil if there is none
	builtIn   *builtIn
	spelled   *spelling // of the blocks that this one replaces
	element   bool      // the block is, or makes, an element of a list
	nested    bool      // the block is within one that an override brings whole
}

// within returns the scope within n, which is a block of this scope.
func (sc scope) within(n *tree.Node) scope {
	rule, id := sc.rule.Classify(n)
	switch {
	case len(n.Labels) > 0 && rule.ByLabel[n.Labels[0]] != nil:
		return scope{rule: rule.ByLabel[n.Labels[0]]}
	case rule.Transparent:
		return scope{rule: rule, schema: sc.schema, builtIn: sc.builtIn, spelled: sc.spelled}
	case rule == lang.ProviderItem || rule == lang.Dynamic:
		return scope{rule: rule, schema: sc.schemaOf(id).Body, builtIn: sc.builtIn.within(id)}
	case sc.providers != nil && n.Name == "data": // It is within a check.
		return sc.providers.scopeOf(n, rule, nil)
	}
	return scope{rule: rule}
}

func (sc scope) groupOf(n *tree.Node) tree.Group {
	_, id := sc.rule.Classify(n)
	return id
}

// schemaOf returns how the provider takes a group. Its Kind is Unknown if no
// schema tells.
func (sc scope) schemaOf(id tree.Group) schema.Item {
	if id.Meta {
		return schema.Item{}
	}
	return sc.schema[id.Name]
}

// knows reports whether given schemas or the built-in shapes tell of a group.
func (sc scope) knows(id tree.Group) bool {
	if sc.schema != nil {
		return true
	}
	item, _ := sc.builtIn.lookup(id)
	return item.Kind != schema.Unknown
}

// either returns the item of a group that the provider takes both as an argument
// and as blocks, if it is one.
func (sc scope) either(id tree.Group) (schema.Item, bool) {
	item := sc.schemaOf(id)
	if item.Kind == schema.Unknown {
		item = sc.builtIn.lookupEither(id)
	}
	return item, item.Kind == schema.Either
}

// A group is the items of one block that replace, or are replaced, together.
type group struct {
	id    tree.Group
	rule  *lang.Rule
	nodes []*tree.Node
	// escape is the "_" block that the nodes must stay in, if any.
	escape *tree.Node
}

func (g group) clone() group {
	g.nodes = slices.Clone(g.nodes)
	for i, n := range g.nodes {
		g.nodes[i] = n.Clone()
	}
	return g
}

// A groupList sorts items into groups, in order of first mention.
type groupList struct {
	groups []group
	index  map[tree.Group]int
}

func (l *groupList) nodes(id tree.Group) []*tree.Node {
	if i, ok := l.find(id); ok {
		return l.groups[i].nodes
	}
	return nil
}

// find searches a short list, and indexes a longer one.
func (l *groupList) find(id tree.Group) (int, bool) {
	const short = 16
	if len(l.groups) <= short {
		i := slices.IndexFunc(l.groups, func(g group) bool { return g.id == id })
		return i, i >= 0
	}
	if l.index == nil {
		l.index = map[tree.Group]int{}
	}
	for i := len(l.index); i < len(l.groups); i++ {
		l.index[l.groups[i].id] = i
	}
	i, ok := l.index[id]
	return i, ok
}

func (l *groupList) add(n *tree.Node, sc scope) *group {
	rule, id := sc.rule.Classify(n)
	if rule == lang.Dynamic {
		rule = lang.ProviderItem
	}
	i, ok := l.find(id)
	if !ok {
		i, l.groups = len(l.groups), append(l.groups, group{id: id, rule: rule})
	}
	l.groups[i].nodes = append(l.groups[i].nodes, n)
	return &l.groups[i]
}
