package render

import (
	"bytes"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A branch is a JSON property yet to be written. Items with the same name and
// labels share one, since many readers keep only the last of a repeated key.
type branch struct {
	key   string
	cause source.Span
	nodes []*tree.Node // its value, if it has no branches below

	below []*branch
	index map[string]*branch // those of below that may take more
}

// grow adds items that belong together in one body.
func (b *branch) grow(nodes []*tree.Node) {
	// Order matters among provisioners, static and dynamic blocks, and repeated
	// properties, so then only neighbours can share a key.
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
			if end := len(at.below) - 1; ordered && end >= 0 && at.below[end].key != key {
				clear(at.index)
			}
			at = at.under(key, n)
		}
		at.nodes = append(at.nodes, n)
	}
	if ordered {
		b.below = append(b.below, into.below...)
	}
}

// under returns the branch below b that n goes into, or through.
func (b *branch) under(key string, n *tree.Node) *branch {
	next := b.index[key]
	if next != nil && n.Form == tree.Block && (next.nodes == nil || next.nodes[0].Form == tree.Block) {
		return next
	}
	next = &branch{key: key, cause: n.Header}
	if b.index == nil {
		b.index = map[string]*branch{}
	}
	b.index[key], b.below = next, append(b.below, next)
	return next
}

func (r *Renderer) jsonProperty(b *branch, l expr.Layout) {
	r.out.Write(expr.QuoteJSON(b.key)+": ", b.cause)
	r.jsonBranch(b, l)
}

// jsonBranch writes the value of a property.
func (r *Renderer) jsonBranch(b *branch, l expr.Layout) {
	switch {
	case len(b.nodes) == 1 && !b.nodes[0].InList:
		r.jsonItem(b.nodes[0], l)
	case len(b.nodes) == 0 && len(b.index) == len(b.below):
		r.jsonObject(b, b.cause, l)
	case len(b.nodes) == 0: // Labels in order, which may repeat.
		list := l.List(r.out, "[]", b.cause)
		for _, label := range b.below {
			list.Next(label.cause)
			r.jsonObject(&branch{below: []*branch{label}}, label.cause, l.Deeper())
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

func (r *Renderer) jsonObject(b *branch, cause source.Span, l expr.Layout) {
	list := l.List(r.out, "{}", cause)
	for _, property := range b.below {
		list.Next(property.cause)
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
	list := l.List(r.out, string(v.Head(1).Bytes())+string(v.Tail(1).Bytes()), v)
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
