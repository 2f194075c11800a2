package render

import (
	"bytes"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// This file writes a JSON primary that stays JSON. It copies the text, and patches in the
// changes. An edit is a slot whose own item has been changed, replaced or removed. The
// items that come in, including the replacements, are gathered in a branch.

// jsonFile writes a JSON primary, whose root object is patched like the body of a block.
func (r *Renderer) jsonFile(changed, added []*tree.Node) {
	var slots []*tree.Slot
	for _, n := range changed {
		slots = append(slots, &tree.Slot{Was: n, Now: []*tree.Node{n}})
	}
	for _, n := range added {
		slots = append(slots, &tree.Slot{Now: []*tree.Node{n}})
	}
	f := r.Primary
	root := f.All().Trim()
	l := r.layout
	if !skim.IsEmpty(root) && bytes.IndexByte(root.Bytes(), '\n') < 0 {
		l.EOL = "" // A file on one line stays on one line.
	}
	r.out.Copy(f.Span(0, root.Start))
	r.patchBody(root, slots, l)
	r.out.Copy(f.Span(root.End, len(f.Text)))
}

// patchBody writes one of the primary's own bodies as it is now.
func (r *Renderer) patchBody(v source.Span, slots []*tree.Slot, l expr.Layout) {
	var edits []*tree.Slot
	additions := branch{origin: v}
	for _, slot := range slots {
		if slot.Was != nil && slot.Changed() {
			edits = append(edits, slot)
		}
		if !slot.Kept() {
			additions.grow(slot.Now)
		}
	}
	r.patch(v, edits, &additions, l)
}

// patch writes the JSON value v, with the edits that lie within v, and with the contents of
// add. Those contents are more properties for an object, or more blocks beside the blocks in v.
func (r *Renderer) patch(v source.Span, edits []*tree.Slot, add *branch, l expr.Layout) {
	addsNothing := len(add.nodes)+len(add.below) == 0
	switch {
	case addsNothing && len(edits) == 0:
		r.out.Copy(v)
	case addsNothing && edits[0].Was.Value == v:
		// v is itself the value of the changed item.
		if n := edits[0].Was; n.Form == tree.Block {
			r.patchBody(v, n.Body.Slots, l)
		} else {
			r.jsonItem(n, l)
		}
	case skim.IsNull(v):
		r.jsonBranch(add, l)
	case len(add.nodes) > 0 && !skim.IsArray(v):
		// v is a single block, and must become an array to take more blocks.
		r.out.Write("[", v.Head(1))
		r.patch(v, edits, &branch{}, l)
		for _, n := range add.nodes {
			r.out.Join(", ")
			r.jsonItem(n, l)
		}
		r.out.Join("]")
	default:
		r.patchMembers(v, edits, add, l)
	}
}

// patchMembers does the work of patch for an object or an array, one member at a time.
func (r *Renderer) patchMembers(v source.Span, edits []*tree.Slot, add *branch, l expr.Layout) {
	f := v.File
	pos := v.Start + 1
	inner := l.Deeper()
	joined := map[*branch]bool{} // the branches of add that went under a key which v already has
	var opening source.Span      // the space before the first member; zero if v has no members
	wroteMember := false

	r.out.Copy(v.Head(1))
	for m := range skim.Members(v) {
		gap := f.Span(pos, m.Key.Start)
		if opening.File == nil {
			opening = gap
		}
		pos = m.Value.End
		// New text follows the layout of the nearest member.
		if indent, ok := indentBefore(m.Key); ok {
			inner.Indent = indent
			inner.EOL = r.layout.EOL
		} else {
			inner.EOL = ""
		}
		var within []*tree.Slot
		within, edits = splitEdits(edits, m.Value)
		isEmptied := emptied(m.Value, within)
		underKey := add.take(m, isEmptied, joined)
		if isEmptied && underKey == nil {
			continue // The member is dropped.
		}

		if !wroteMember {
			gap = opening // The gap of a later member has a comma, which must not come first.
		}
		wroteMember = true
		r.out.Copy(gap)
		if isEmptied {
			r.jsonProperty(underKey, inner) // The new items replace the member.
			continue
		}
		if underKey == nil {
			underKey = &branch{}
		}
		r.out.Copy(f.Span(m.Key.Start, m.Value.Start))
		r.patch(m.Value, within, underKey, inner)
	}

	rest := slices.DeleteFunc(slices.Clone(add.below), func(b *branch) bool { return joined[b] })
	r.appendMembers(v, add.nodes, rest, wroteMember, inner)
	wasEmpty := opening.File == nil
	if wasEmpty && len(add.nodes)+len(rest) > 0 {
		// Lay out the closing bracket anew, in place of the space that v had inside.
		r.out.Write(l.Newline(), v.Tail(1))
		pos = v.End - 1
	}
	r.out.Copy(f.Span(pos, v.End))
}

// appendMembers writes new blocks and new properties at the end of the object or array v. In
// an array, the properties share one new object. Set needsComma if a member of v has been
// written already.
func (r *Renderer) appendMembers(v source.Span, blocks []*tree.Node, properties []*branch, needsComma bool, l expr.Layout) {
	startMember := func(origin source.Span) {
		if needsComma {
			r.out.Join(l.Comma())
		}
		r.out.Write(l.Newline(), origin.Head(0))
		needsComma = true
	}
	for _, n := range blocks {
		startMember(n.Header)
		r.jsonItem(n, l)
	}
	if skim.IsArray(v) && len(properties) > 0 {
		startMember(properties[0].origin)
		r.jsonObject(&branch{below: properties}, properties[0].origin, l)
		return
	}
	for _, b := range properties {
		startMember(b.origin)
		r.jsonProperty(b, l)
	}
}

// take is like match, but returns each branch only once, since a key may be repeated. It adds the branch to taken.
func (b *branch) take(m skim.Member, gone bool, taken map[*branch]bool) *branch {
	match := b.match(m, gone)
	if match == nil || taken[match] {
		return nil
	}
	taken[match] = true
	return match
}

// match returns the branch below b that belongs under the key of m, or nil. If the value of m
// is gone, any branch can take its place. If the value stays, only blocks can join it.
func (b *branch) match(m skim.Member, gone bool) *branch {
	if len(b.index) == 0 || m.Key.Len() == 0 {
		return nil
	}
	match := b.index[skim.Unquote(m.Key)]
	if match == nil || gone {
		return match
	}
	takesBlocks := skim.IsObject(m.Value) || skim.IsArray(m.Value) || skim.IsNull(m.Value)
	if !takesBlocks || !match.holdsOnlyBlocks() {
		return nil
	}
	return match
}

// splitEdits splits off the leading edits that lie within v.
func splitEdits(edits []*tree.Slot, v source.Span) (within, rest []*tree.Slot) {
	n := 0
	for n < len(edits) && edits[n].Was.Value.End <= v.End {
		n++
	}
	return edits[:n], edits[n:]
}

// emptied reports whether the edits within v remove every item that v holds. An object of
// labels must then be removed too, since hcl refuses such an object if it is empty.
func emptied(v source.Span, edits []*tree.Slot) bool {
	if len(edits) == 0 {
		return false
	}
	if edits[0].Was.Value == v {
		return !edits[0].Kept()
	}
	for m := range skim.Members(v) {
		var within []*tree.Slot
		within, edits = splitEdits(edits, m.Value)
		wasEmptyElement := len(within) == 0 && skim.IsArray(v) && skim.IsEmpty(m.Value)
		if !wasEmptyElement && !emptied(m.Value, within) {
			return false
		}
	}
	return true
}
