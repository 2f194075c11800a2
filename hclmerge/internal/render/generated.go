package render

import (
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// convertedFile writes the blocks of a JSON primary in native syntax.
func (r *Renderer) convertedFile(blocks []*tree.Node) {
	if waivers := waiver.OnFile(r.Primary); len(waivers) > 0 {
		r.comment(waivers, r.layout)
	}
	r.appendBlocks(blocks)
}

// comment writes waivers from a JSON file as one native comment, on a line of its own.
func (r *Renderer) comment(waivers []source.Span, l expr.Layout) {
	r.out.Write(l.Indent+"#", waivers[0].Head(0))
	for _, w := range waivers {
		r.out.Write(" ", w.Head(0))
		r.out.Copy(w)
	}
	r.out.Join(l.EOL)
}

// generated writes an item that has no native text to copy.
func (r *Renderer) generated(n *tree.Node, l expr.Layout) {
	if len(n.Waivers) > 0 {
		r.comment(n.Waivers, l)
	}
	r.out.Write(l.Indent, n.Header.Head(0))
	switch {
	case n.Form == tree.Block:
		header := []string{n.Name}
		for _, label := range n.Labels {
			header = append(header, expr.Quote(label))
		}
		r.out.Write(strings.Join(header, " ")+" {", n.Header)
		if nodes := n.Body.Nodes(); len(nodes) > 0 {
			r.out.Join(l.EOL)
			r.place(nodes, nil, l.Deeper())
			r.out.Write(l.Indent, n.Value.Tail(1))
		}
		r.out.Write("}", n.Value.Tail(1))
	case n.Computed.File != nil:
		r.out.Write(n.Name+" = ", n.Header)
		r.out.Copy(n.Computed)
	default:
		r.out.Write(n.Name+" = ", n.Header)
		r.Errors = append(r.Errors, expr.ToNative(r.out, n.Value, n.Mode, l)...)
	}
	r.out.Join(l.EOL)
}
