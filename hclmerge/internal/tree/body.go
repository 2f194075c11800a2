package tree

import (
	"maps"
	"slices"
)

// A Group names the items of a block that replace each other.
type Group struct {
	Name string
	// Meta is set if the language itself defines the name. The flag keeps the
	// language's count apart from a provider's argument named count, which is
	// written in a "_" block.
	Meta bool
}

// Meta returns the group of a name that the language itself defines.
func Meta(name string) Group { return Group{Name: name, Meta: true} }

// A Body holds the items of a block while overrides change them.
type Body struct {
	Slots []*Slot // the slots of the block's own text in order, and then the added slots
	Shell bool    // the block's own text is not part of the body

	groups map[Group][]*Slot
}

// A Slot is a place in a body.
type Slot struct {
	Was  *Node   // what the text has there; nil if the slot was added
	Now  []*Node // what the view has there
	Past []Past  // the items that were replaced or ignored here, in order

	unlisted bool // the slot has never held an item, and so is not in Body.Slots
}

// A Past is an item that the view does not have.
type Past struct {
	*Node
	Ignored bool // the engine ignores the item; otherwise the item was in force until it was replaced
}

// Kept reports whether the slot still holds the item that the text has there. If
// that item is a block, its contents may have changed.
func (s *Slot) Kept() bool { return len(s.Now) == 1 && s.Now[0] == s.Was }

// Changed reports whether the view differs from the text at this place.
func (s *Slot) Changed() bool {
	if s.Kept() {
		return s.Was.Changed()
	}
	return s.Was != nil || len(s.Now) > 0
}

func (b *Body) changed() bool { return b.Shell || slices.ContainsFunc(b.Slots, (*Slot).Changed) }

// NewBody returns a body that holds a block's own items, unchanged.
func NewBody(items []*Node, groupOf func(*Node) Group) *Body {
	// A block may have thousands of items, so the one-element slices below share these
	// arrays. Each has a capacity of one, so that an append cannot overwrite its neighbour.
	slots := make([]Slot, len(items))
	own := make([]*Slot, len(items))
	b := &Body{Slots: own, groups: make(map[Group][]*Slot, len(items))}
	for i, n := range items {
		slots[i] = Slot{Was: n, Now: items[i : i+1 : i+1]}
		own[i] = &slots[i]
		if group := groupOf(n); b.groups[group] == nil {
			b.groups[group] = own[i : i+1 : i+1]
		} else {
			b.groups[group] = append(b.groups[group], own[i])
		}
	}
	return b
}

// Put adds nodes to a group. They go into the group's first empty slot, or else into a
// new slot at the end of the body.
func (b *Body) Put(group Group, nodes ...*Node) {
	var slot *Slot
	if i := slices.IndexFunc(b.groups[group], func(s *Slot) bool { return len(s.Now) == 0 }); i >= 0 {
		slot = b.groups[group][i]
	} else {
		slot = b.addSlot(group)
	}
	if slot.unlisted {
		b.Slots = append(b.Slots, slot)
	}
	slot.unlisted = false
	slot.Now = nodes
}

func (b *Body) addSlot(group Group) *Slot {
	if b.groups == nil {
		b.groups = map[Group][]*Slot{}
	}
	slot := &Slot{unlisted: true}
	b.groups[group] = append(b.groups[group], slot)
	return slot
}

// Ignore records that the engine ignores some nodes that were meant for a group.
func (b *Body) Ignore(group Group, nodes ...*Node) {
	for _, n := range nodes {
		b.note(group, Past{Node: n, Ignored: true})
	}
}

// NoteReplaced records that a group has replaced n, which is an item of another group.
// For example, count replaces for_each.
func (b *Body) NoteReplaced(group Group, n *Node) { b.note(group, Past{Node: n}) }

func (b *Body) note(group Group, past Past) {
	if len(b.groups[group]) == 0 {
		b.addSlot(group)
	}
	first := b.groups[group][0]
	first.Past = append(first.Past, past)
}

// Revoke takes out all the items of a group, and notes them as ignored. It is for
// items that turn out to have no effect once all the overrides are in.
func (b *Body) Revoke(group Group) {
	for _, slot := range b.groups[group] {
		b.Ignore(group, slot.Now...)
		slot.Now = nil
	}
}

// Remove takes out all the items of a group, and returns them.
func (b *Body) Remove(group Group) []*Node {
	return b.RemoveFunc(group, func(*Node) bool { return true })
}

// RemoveFunc takes out the items of a group for which remove is true, and
// returns them.
func (b *Body) RemoveFunc(group Group, remove func(*Node) bool) (removed []*Node) {
	for _, slot := range b.groups[group] {
		var left []*Node
		for _, n := range slot.Now {
			if remove(n) {
				removed = append(removed, n)
				slot.Past = append(slot.Past, Past{Node: n})
			} else {
				left = append(left, n)
			}
		}
		slot.Now = left
	}
	return removed
}

// Group returns the items that a group has now.
func (b *Body) Group(group Group) []*Node { return current(b.groups[group]) }

// Size returns how many slots a group has, which is the cost of going through it.
func (b *Body) Size(group Group) int { return len(b.groups[group]) }

// Groups returns all the groups that the body has or has had, in no particular order.
func (b *Body) Groups() []Group { return slices.Collect(maps.Keys(b.groups)) }

// Nodes returns all the items that the body has now.
func (b *Body) Nodes() []*Node { return current(b.Slots) }

// Original returns the items that a group has in the block's own text.
func (b *Body) Original(group Group) (nodes []*Node) {
	for _, slot := range b.groups[group] {
		if slot.Was != nil {
			nodes = append(nodes, slot.Was)
		}
	}
	return nodes
}

// History returns the items of a group that were replaced or ignored.
func (b *Body) History(group Group) (past []Past) {
	for _, slot := range b.groups[group] {
		past = append(past, slot.Past...)
	}
	return past
}

func current(slots []*Slot) (nodes []*Node) {
	for _, slot := range slots {
		nodes = append(nodes, slot.Now...)
	}
	return nodes
}
