package render

import (
	"bytes"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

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
		l.EOL = ""
	}
	r.out.Copy(f.Span(0, root.Start))
	r.patchBody(root, slots, l)
	r.out.Copy(f.Span(root.End, len(f.Text)))
}

// patchBody writes one of the primary's own bodies as it is now.
func (r *Renderer) patchBody(v source.Span, slots []*tree.Slot, l expr.Layout) {
	var edits []*tree.Slot
	additions := branch{cause: v}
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

// patch writes v with the edits that lie within it, and with add joined to it:
// more properties for an object, or more blocks beside those in v.
func (r *Renderer) patch(v source.Span, edits []*tree.Slot, add *branch, l expr.Layout) {
	empty := len(add.nodes)+len(add.below) == 0
	switch {
	case empty && len(edits) == 0:
		r.out.Copy(v)
	case empty && edits[0].Was.Value == v:
		if n := edits[0].Was; n.Form == tree.Block {
			r.patchBody(v, n.Body.Slots, l)
		} else {
			r.jsonItem(n, l)
		}
	case skim.IsNull(v):
		r.jsonBranch(add, l)
	case len(add.nodes) > 0 && !skim.IsArray(v):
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

func (r *Renderer) patchMembers(v source.Span, edits []*tree.Slot, add *branch, l expr.Layout) {
	f, pos := v.File, v.Start+1
	inner := l.Deeper()
	joined := map[*branch]bool{}
	var opening source.Span // the space before the first member
	filled := false

	r.out.Copy(v.Head(1))
	for m := range skim.Members(v) {
		gap := f.Span(pos, m.Key.Start)
		if opening.File == nil {
			opening = gap
		}
		pos = m.Value.End
		if indent, ok := indentBefore(m.Key); ok {
			inner.Indent, inner.EOL = indent, r.layout.EOL
		} else {
			inner.EOL = ""
		}
		var within []*tree.Slot
		within, edits = cut(edits, m.Value)
		gone := emptied(m.Value, within)
		extra := &branch{}
		if b := add.match(m, gone); b != nil && !joined[b] {
			extra, joined[b] = b, true
		} else if gone {
			continue
		}

		if !filled {
			gap = opening
		}
		filled = true
		r.out.Copy(gap)
		if gone {
			r.jsonProperty(extra, inner)
		} else {
			r.out.Copy(f.Span(m.Key.Start, m.Value.Start))
			r.patch(m.Value, within, extra, inner)
		}
	}

	rest := slices.DeleteFunc(slices.Clone(add.below), func(b *branch) bool { return joined[b] })
	next := func(cause source.Span) {
		if filled {
			r.out.Join(inner.Comma())
		}
		r.out.Write(inner.Newline(), cause.Head(0))
		filled = true
	}
	for _, n := range add.nodes {
		next(n.Header)
		r.jsonItem(n, inner)
	}
	if skim.IsArray(v) && len(rest) > 0 {
		next(rest[0].cause)
		r.jsonObject(&branch{below: rest}, rest[0].cause, inner)
	} else {
		for _, b := range rest {
			next(b.cause)
			r.jsonProperty(b, inner)
		}
	}
	if opening.File == nil && filled {
		r.out.Write(l.Newline(), v.Tail(1))
		pos = v.End - 1
	}
	r.out.Copy(f.Span(pos, v.End))
}

// match returns the branch that belongs under the key of m. Only blocks can
// join a value that stays.
func (b *branch) match(m skim.Member, gone bool) *branch {
	if len(b.index) == 0 || m.Key.Len() == 0 {
		return nil
	}
	match := b.index[skim.Unquote(m.Key)]
	if match == nil || gone {
		return match
	}
	takesBlocks := skim.IsObject(m.Value) || skim.IsArray(m.Value) || skim.IsNull(m.Value)
	if !takesBlocks || len(match.nodes) > 0 && match.nodes[0].Form != tree.Block {
		return nil
	}
	return match
}

// cut splits off the leading edits that lie within v.
func cut(edits []*tree.Slot, v source.Span) (within, rest []*tree.Slot) {
	n := 0
	for n < len(edits) && edits[n].Was.Value.End <= v.End {
		n++
	}
	return edits[:n], edits[n:]
}

// emptied reports whether the edits within v leave nothing of it. An object of
// labels must then go too, since hcl refuses an empty one.
func emptied(v source.Span, edits []*tree.Slot) bool {
	if len(edits) == 0 {
		return false
	}
	if edits[0].Was.Value == v {
		return !edits[0].Kept()
	}
	for m := range skim.Members(v) {
		var within []*tree.Slot
		within, edits = cut(edits, m.Value)
		hollow := len(within) == 0 && skim.IsArray(v) && skim.IsEmpty(m.Value)
		if !hollow && !emptied(m.Value, within) {
			return false
		}
	}
	return true
}
