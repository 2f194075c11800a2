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
	mark   *mark // nil if no change lists it, or a block around it

	// A base and its overrides are one block in the view. The first of them stands
	// for all: it has the others in later, and each of those has it in base.
	base  *item
	later []*item

	scope  *reader.Scope          // within the block, once its children have been read
	inner  []*item                // see children
	groups map[tree.Group][]*item // see members

	refersTo map[address]bool // see targets
}

// newItems returns the items for the nodes of a body, given the scope within it.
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

// withForm returns the blocks or the argument that a JSON property stands for, and
// any other node as it is.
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
		it.scope, it.inner = &scope, it.file.newItems(nodes, scope, it)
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

// isMerged reports whether it is a nested block whose items join those of the
// base's, as with lifecycle.
func (it *item) isMerged() bool {
	return it.Form == tree.Block && it.parent != nil && it.mark == nil && (it.rule.Action == lang.Merge || it.Name == lang.Escape)
}

func (it *item) join(later *item) { later.base, it.later = it, append(it.later, later) }

// first returns the item that stands for it in the view.
func (it *item) first() *item {
	if it.isMerged() {
		it.parent.first().index()
	}
	if it.base != nil {
		return it.base
	}
	return it
}

// parts returns the blocks on disk that make up a block of the view, given the first.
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

// members returns the items of one group in a block of the view. The unused ones
// are among them, since they lead to what replaced them.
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

// inputs returns the items that give a value to a name of a provider or of a
// called module. They may be in a "_" block.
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
