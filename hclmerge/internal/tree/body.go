package tree

import "slices"

// A Body is the items of a block, as they change. Items that replace each other
// form a group.
type Body struct {
	Slots []*Slot // those of the block's own text in order, then the added ones
	Shell bool    // the block's own text is not part of the body

	groups map[string][]*Slot
}

// A Slot is a place in a body.
type Slot struct {
	Was *Node   // what the text has there; nil if the slot was added
	Now []*Node // what the view has there
}

// Kept reports whether the slot holds its own item, which may have changed
// within.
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
func NewBody(items []*Node, groupOf func(*Node) string) *Body {
	// A block may have thousands of items, so they share their allocations.
	slots, own := make([]Slot, len(items)), make([]*Slot, len(items))
	b := &Body{Slots: own, groups: make(map[string][]*Slot, len(items))}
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

// Put adds nodes to a group: where it has lost an item, or else at the end.
func (b *Body) Put(group string, nodes ...*Node) {
	for _, slot := range b.groups[group] {
		if len(slot.Now) == 0 {
			slot.Now = nodes
			return
		}
	}
	slot := &Slot{Now: nodes}
	if b.groups == nil {
		b.groups = map[string][]*Slot{}
	}
	b.Slots = append(b.Slots, slot)
	b.groups[group] = append(b.groups[group], slot)
}

// Remove takes out the items of a group for which doomed is true, and returns
// them.
func (b *Body) Remove(group string, doomed func(*Node) bool) (removed []*Node) {
	for _, slot := range b.groups[group] {
		var left []*Node
		for _, n := range slot.Now {
			if doomed(n) {
				removed = append(removed, n)
			} else {
				left = append(left, n)
			}
		}
		slot.Now = left
	}
	return removed
}

// Group returns the items that a group has now.
func (b *Body) Group(group string) []*Node { return current(b.groups[group]) }

// Nodes returns all the items that the body has now.
func (b *Body) Nodes() []*Node { return current(b.Slots) }

// Original returns the items that a group has in the block's own text.
func (b *Body) Original(group string) (nodes []*Node) {
	for _, slot := range b.groups[group] {
		if slot.Was != nil {
			nodes = append(nodes, slot.Was)
		}
	}
	return nodes
}

func current(slots []*Slot) (nodes []*Node) {
	for _, slot := range slots {
		nodes = append(nodes, slot.Now...)
	}
	return nodes
}
