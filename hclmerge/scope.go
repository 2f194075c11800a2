package hclmerge

import (
	"fmt"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A scope is all that is known about the names in one block.
type scope struct {
	rule    *rule
	schema  schema.Body // nil if there is none
	spelled *spelling   // of the blocks that this one replaces
	nested  bool        // the block is within one that an override brings whole
}

// scopeOf returns the scope within a top-level block.
func (m *merger) scopeOf(block *tree.Node) scope {
	sc := scope{rule: m.language.items[block.Name]}
	if len(block.Labels) > 0 {
		sc.schema = m.opts.Schemas.all().Body(block.Name, block.Labels[0])
	}
	return sc
}

// within returns the scope within n, which is a block of this scope.
func (sc scope) within(n *tree.Node) scope {
	r, name := sc.classify(n)
	switch {
	case len(n.Labels) > 0 && r.byLabel[n.Labels[0]] != nil:
		return scope{rule: r.byLabel[n.Labels[0]]}
	case r.transparent:
		return scope{rule: r, schema: sc.schema, spelled: sc.spelled}
	case r == providerItem || r == dynamic:
		return scope{rule: r, schema: sc.schema[name].Body}
	}
	return scope{rule: r}
}

// meta returns the group for a name that the language itself defines. It is
// apart from a provider's item of that name, as written in a "_" block.
func meta(name string) string { return "=" + name }

// classify returns the rule for an item of this scope, and its group.
func (sc scope) classify(n *tree.Node) (r *rule, group string) {
	if r := sc.rule.items[n.Name]; r != nil && (n.Form == tree.Property || r.block == (n.Form == tree.Block)) {
		switch {
		case r.keyed:
			return r, meta(n.Key())
		case r.group != "":
			return r, meta(r.group)
		}
		return r, meta(n.Name)
	}
	switch {
	case sc.rule.others != nil:
		return sc.rule.others, n.Name
	case n.Name == "dynamic" && n.Form == tree.Property:
		return dynamic, n.Name
	case isDynamic(n):
		return dynamic, n.Labels[0]
	}
	return providerItem, n.Name
}

func isDynamic(n *tree.Node) bool {
	return n.Name == "dynamic" && n.Form == tree.Block && len(n.Labels) == 1
}

// items returns new nodes for the items in the text of a block. A JSON property
// becomes an argument or blocks if the language defines it, and is otherwise
// left for settle.
func (m *merger) items(block *tree.Node, sc scope) (nodes []*tree.Node) {
	found, err := block.Items()
	m.fail(err)
	nodes = make([]*tree.Node, 0, len(found))
	for _, n := range found {
		r, _ := sc.classify(n)
		n.Mode = r.mode
		switch {
		case n.Form != tree.Property || r == providerItem:
			nodes = append(nodes, n)
		case r.block:
			nodes = append(nodes, m.withoutVacant(m.asBlocks(n, r.labels))...)
		default:
			n.Form = tree.Argument
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// asBlocks reads a JSON property as blocks. If it has the wrong shape for that,
// it stays in view as an argument.
func (m *merger) asBlocks(n *tree.Node, labels int) []*tree.Node {
	blocks, err := n.Blocks(labels, nil)
	if err != nil {
		m.report(invalidValue, err.At, fmt.Sprintf("%s is a block, so %s.", n, err.Reason))
		n.Form = tree.Argument
		return []*tree.Node{n}
	}
	return blocks
}

// withoutVacant drops the nulls and empty arrays that stand where blocks could.
func (m *merger) withoutVacant(blocks []*tree.Node) []*tree.Node {
	return slices.DeleteFunc(blocks, func(n *tree.Node) bool {
		if n.Form == tree.Property && n.File() != m.primary {
			m.reportVacant(n)
		}
		return n.Form == tree.Property
	})
}

func (m *merger) reportVacant(n *tree.Node) {
	m.report(noEffect, n.Span(), "Where a block belongs, null and [] mean that the override has none, so those of the base stay. "+
		"An override cannot remove a block: remove it from the base.")
}

// open returns the body of a block, ready to be changed.
func (m *merger) open(block *tree.Node, sc scope) *tree.Body {
	if block.Body == nil {
		block.Body = tree.NewBody(m.items(block, sc), func(n *tree.Node) string {
			_, group := sc.classify(n)
			return group
		})
	}
	return block.Body
}

// A group is the items of one block that replace, or are replaced, together.
type group struct {
	name  string
	rule  *rule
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

// groups returns the items in the text of a block, in order of first mention.
func (m *merger) groups(block *tree.Node, sc scope) []group {
	var list groupList
	for _, n := range m.items(block, sc) {
		list.add(n, sc)
	}
	return list.groups
}

type groupList struct {
	groups []group
	index  map[string]int
}

func (l *groupList) nodes(group string) []*tree.Node {
	if i, ok := l.index[group]; ok {
		return l.groups[i].nodes
	}
	return nil
}

func (l *groupList) add(n *tree.Node, sc scope) *group {
	r, name := sc.classify(n)
	if r == dynamic {
		r = providerItem
	}
	i, ok := l.index[name]
	if !ok {
		if i = len(l.groups); l.index == nil {
			l.index = map[string]int{}
		}
		l.index[name], l.groups = i, append(l.groups, group{name: name, rule: r})
	}
	l.groups[i].nodes = append(l.groups[i].nodes, n)
	return &l.groups[i]
}
