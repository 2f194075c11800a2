package cause

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// An item is an argument or a block, as one file on disk has it. A JSON property
// that is not known to be a block is an argument.
type item struct {
	*tree.Node
	file   *file
	parent *item // nil at the top level
	rule   *lang.Rule
	group  tree.Group
	mark   *mark // nil unless a change lists this item or a block around it

	// A base and its overrides are the parts of one block in the view, and the first
	// part stands for the whole block. The first part lists the other parts in later.
	// Each other part points to the first in base.
	base  *item
	later []*item

	scope  *reader.Scope          // the scope within the block; nil until its children are read
	inner  []*item                // cached by children
	groups map[tree.Group][]*item // built by index, and read by members

	refersTo map[address]bool // cached by targets
}

// newItems returns the items for the nodes of a body. The argument within is the scope inside that body.
func (f *file) newItems(nodes []*tree.Node, within reader.Scope, parent *item) (items []*item) {
	for _, node := range nodes {
		for _, n := range withForm(node, within) {
			it := &item{Node: n, file: f, parent: parent, mark: f.markOf(n)}
			it.rule, it.group = within.Rule.Classify(n)
			n.Mode = it.rule.Mode
			items = append(items, it)
		}
	}
	return items
}

// withForm decides whether a JSON property is an argument or blocks, and returns the
// resulting nodes. Any other node already has a form, and is returned unchanged.
func withForm(n *tree.Node, within reader.Scope) []*tree.Node {
	if n.Form != tree.Property {
		return []*tree.Node{n}
	}
	if labels, known := within.TakesBlocks(n); known {
		if blocks, err := n.Blocks(labels, nil); err == nil {
			return blocks
		}
	}
	n.Form = tree.Argument
	return []*tree.Node{n}
}

// children returns the items in the text of a block, in order.
func (it *item) children() []*item {
	if it.scope == nil && it.Form == tree.Block {
		nodes, _ := it.Items() // What comes before an error is still worth following.
		scope := it.openScope()
		it.inner = it.file.newItems(nodes, scope, it)
		it.scope = &scope
	}
	return it.inner
}

// openScope returns the scope within a block.
func (it *item) openScope() reader.Scope {
	switch {
	case it.parent != nil:
		return it.parent.scope.Within(it.Node)
	case it.group.Meta:
		return it.file.module.read.ScopeOf(it.Node)
	}
	return reader.Scope{Rule: it.rule} // The language has no such block.
}

// isUnused reports whether the view lacks the item.
func (it *item) isUnused() bool { return it.mark != nil && it.mark.unused }

// isResourceOrData reports whether the item has the header of a resource or a data source.
func (it *item) isResourceOrData() bool {
	return (it.Name == "resource" || it.Name == "data") && len(it.Labels) == 2
}

// isMerged reports whether the item is a nested block that merges with the base's
// block of the same type, as lifecycle does, instead of replacing that block.
func (it *item) isMerged() bool {
	if it.Form != tree.Block || it.parent == nil || it.mark != nil {
		return false
	}
	return it.rule.Action == lang.Merge || it.Name == lang.Escape
}

// join adds a later part to the block whose first part is the receiver.
func (it *item) join(later *item) {
	later.base = it
	it.later = append(it.later, later)
}

// first returns the first part of the block that the item is a part of. That part stands
// for the whole block in the view. An item that merges with no other is its own first part.
func (it *item) first() *item {
	if it.isMerged() {
		it.parent.first().index() // Nested blocks are joined only when their parent is indexed.
	}
	if it.base != nil {
		return it.base
	}
	return it
}

// parts returns the blocks on disk that make up a block of the view. The receiver must be the first part.
func (it *item) parts() []*item { return append([]*item{it}, it.later...) }

// index sorts the items of all the parts of a block into groups, and joins the
// nested blocks that merge.
func (it *item) index() {
	if it.groups != nil {
		return
	}
	it.groups = map[tree.Group][]*item{}
	for _, part := range it.parts() {
		for _, child := range part.children() {
			if group := it.groups[child.group]; child.isMerged() && len(group) > 0 {
				group[0].join(child)
			} else {
				it.groups[child.group] = append(group, child)
			}
		}
	}
}

// members returns the items of one group in a block of the view. Unused items are
// included, since each leads to the item that replaced it.
func (it *item) members(group tree.Group) []*item {
	first := it.first()
	first.index()
	return slices.Clip(first.groups[group])
}

// settings returns the items that the language defines under the given names.
func (it *item) settings(names ...string) (items []*item) {
	for _, name := range names {
		items = append(items, it.members(tree.Meta(name))...)
	}
	return items
}

// has reports whether the view sets an item that the language defines.
func (it *item) has(name string) bool {
	return slices.ContainsFunc(it.settings(name), func(s *item) bool { return !s.isUnused() })
}

// inputs returns the items that give a value to a name which a provider or a called
// module defines. The items may be in a "_" block.
func (it *item) inputs(name string) []*item {
	items := it.members(tree.Group{Name: name})
	for _, escape := range it.settings(lang.Escape) {
		items = append(items, escape.members(tree.Group{Name: name})...)
	}
	return items
}

// top returns the resource, or other top-level block, that an item is in.
func (it *item) top() *item {
	for it.parent != nil {
		it = it.parent
	}
	return it.first()
}
