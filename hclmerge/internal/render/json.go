package render

import (
	"bytes"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A branch is a JSON property that is yet to be written. The name and labels of an item form
// a path of branches. Blocks with the same name and labels share a branch, since many JSON
// readers keep only the last value of a repeated key.
type branch struct {
	key    string
	origin source.Span  // the origin of the key in the output
	nodes  []*tree.Node // the property's value, if it has no branches below

	below []*branch
	index map[string]*branch // by key, the branches of below that may take more items
}

// grow adds the items of one slot below b.
func (b *branch) grow(nodes []*tree.Node) {
	// Order matters among provisioners, among static and dynamic blocks, and among repeated
	// properties. Such items are gathered apart from the rest of b, and only neighbours
	// among them can share a key.
	ordered := len(nodes) > 1 && slices.ContainsFunc(nodes, func(n *tree.Node) bool {
		return n.Form != tree.Block || n.Key() != nodes[0].Key()
	})
	into := b
	if ordered {
		into = &branch{}
	}
	for _, n := range nodes {
		at := into
		for _, key := range append([]string{n.Name}, n.Labels...) {
			followsOtherKey := len(at.below) > 0 && at.below[len(at.below)-1].key != key
			if ordered && followsOtherKey {
				clear(at.index) // The earlier branches take no more items.
			}
			at = at.ensureChild(key, n)
		}
		at.nodes = append(at.nodes, n)
	}
	if ordered {
		b.below = append(b.below, into.below...)
	}
}

// ensureChild returns the branch below b for key, which is the name or a label of n. It adds
// a new branch unless n can share an existing branch. Only blocks can share.
func (b *branch) ensureChild(key string, n *tree.Node) *branch {
	child := b.index[key]
	if child != nil && n.Form == tree.Block && child.holdsOnlyBlocks() {
		return child
	}
	child = &branch{key: key, origin: n.Header}
	if b.index == nil {
		b.index = map[string]*branch{}
	}
	b.index[key] = child
	b.below = append(b.below, child)
	return child
}

// holdsOnlyBlocks reports whether the value of b is blocks, or the labels that lead to blocks.
func (b *branch) holdsOnlyBlocks() bool { return len(b.nodes) == 0 || b.nodes[0].Form == tree.Block }

// jsonProperty writes the key and the value of a property.
func (r *Renderer) jsonProperty(b *branch, l expr.Layout) {
	r.out.Write(expr.QuoteJSON(b.key)+": ", b.origin)
	r.jsonBranch(b, l)
}

// jsonBranch writes the value of a property.
func (r *Renderer) jsonBranch(b *branch, l expr.Layout) {
	switch {
	case len(b.nodes) == 1 && !b.nodes[0].InList:
		r.jsonItem(b.nodes[0], l)
	case len(b.nodes) == 0 && len(b.index) == len(b.below):
		r.jsonObject(b, b.origin, l)
	case len(b.nodes) == 0:
		// The labels must keep their order, and may repeat, so each gets an object of its own.
		list := l.List(r.out, "[]", b.origin)
		for _, label := range b.below {
			list.Next(label.origin)
			r.jsonObject(&branch{below: []*branch{label}}, label.origin, l.Deeper())
		}
		list.End()
	default:
		list := l.List(r.out, "[]", b.nodes[0].Span())
		for _, n := range b.nodes {
			list.Next(n.Header)
			r.jsonItem(n, l.Deeper())
		}
		list.End()
	}
}

// jsonObject writes the branches below b as the properties of one object.
func (r *Renderer) jsonObject(b *branch, origin source.Span, l expr.Layout) {
	list := l.List(r.out, "{}", origin)
	for _, property := range b.below {
		list.Next(property.origin)
		r.jsonProperty(property, l.Deeper())
	}
	list.End()
}

// jsonItem writes the value of an argument, or the body of a block.
func (r *Renderer) jsonItem(n *tree.Node, l expr.Layout) {
	switch {
	case n.JSON() && !n.Changed():
		r.jsonValue(n.Value, l)
	case n.Form == tree.Block:
		var body branch
		for _, slot := range n.Body.Slots {
			body.grow(slot.Now)
		}
		r.jsonObject(&body, n.Span(), l)
	default:
		r.Errors = append(r.Errors, expr.ToJSON(r.out, n.Expr(), n.Mode, l, r.Evaluator.Literal)...)
	}
}

// jsonValue copies JSON from another file, with the layout of its new place.
func (r *Renderer) jsonValue(v source.Span, l expr.Layout) {
	if bytes.IndexByte(v.Bytes(), '\n') < 0 {
		r.out.Copy(v)
		return
	}
	// A value that spans lines is an object or an array.
	brackets := string(v.Head(1).Bytes()) + string(v.Tail(1).Bytes())
	list := l.List(r.out, brackets, v)
	for m := range skim.Members(v) {
		list.Next(m.Key)
		if m.Key.Len() > 0 {
			r.out.Copy(m.Key)
			r.out.Join(": ")
		}
		r.jsonValue(m.Value, l.Deeper())
	}
	list.End()
}
