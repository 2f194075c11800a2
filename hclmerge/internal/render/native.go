package render

import (
	"bytes"
	"cmp"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

func (r *Renderer) nativeFile(changed, added []*tree.Node) {
	f, pos := r.Primary, 0
	for _, n := range changed {
		r.out.Copy(f.Span(pos, n.Lines.Start))
		r.inPlace(n, r.layout)
		pos = n.Lines.End
	}
	r.out.Copy(f.Span(pos, len(f.Text)))
	r.appendBlocks(added)
}

// appendBlocks writes top-level blocks at the end, each after a blank line.
func (r *Renderer) appendBlocks(blocks []*tree.Node) {
	for _, n := range blocks {
		if text := r.out.Bytes(); len(bytes.TrimPrefix(text, []byte(source.BOM))) > 0 {
			if !bytes.HasSuffix(text, []byte("\n")) {
				r.out.Join(r.layout.EOL)
			}
			r.blankLine(n)
		}
		r.moved(n, r.layout)
	}
}

// inPlace writes the lines of one of the primary's own items.
func (r *Renderer) inPlace(n *tree.Node, l expr.Layout) {
	if !n.Changed() {
		r.out.Copy(n.Lines)
		return
	}
	if indent, ok := indentBefore(n.Header); ok {
		l.Indent = indent
	}
	f := n.File()
	trailing := f.Span(n.Value.End, n.Lines.End)
	r.out.Copy(f.Span(n.Lines.Start, n.Value.Start))
	switch {
	case n.Form == tree.Argument:
		r.out.Copy(n.Computed)
	case oneLine(n):
		trailing = r.reflowBody(n, trailing, l)
	default:
		inside := n.Inside()
		r.out.Copy(f.Span(n.Value.Start, inside.Start))
		end := r.slots(n, n.Body, l, false)
		r.out.Copy(f.Span(end, n.Value.End))
	}
	r.out.Copy(trailing)
}

func oneLine(block *tree.Node) bool { return block.Inside().Start == block.Value.Start+1 }

// moved writes the lines of an item that stood elsewhere, with the indentation
// and line ends of its new place. Within an expression nothing changes.
func (r *Renderer) moved(n *tree.Node, l expr.Layout) {
	if n.JSON() || n.Body != nil && n.Body.Shell {
		r.generated(n, l)
		return
	}
	f := n.File()
	lead, trailing := f.Span(n.Lines.Start, n.Header.Start), f.Span(n.Value.End, n.Lines.End)
	firstLine := skim.LastLine(lead)
	r.reflow(f.Span(lead.Start, firstLine), l)
	r.out.Write(l.Indent, n.Header.Head(0))
	r.copyAllowed(f.Span(f.Span(firstLine, n.Value.End).Trim().Start, n.Value.Start))
	switch {
	case n.Computed.File != nil:
		r.out.Copy(n.Computed)
	case n.Form == tree.Argument || oneLine(n) && !n.Changed():
		r.copyAllowed(n.Value)
	default:
		trailing = r.reflowBody(n, trailing, l)
	}
	r.endLine(trailing)
}

// reflowBody writes a native block from brace to brace, an item to a line. It
// returns what is left to write of the text that trails the block.
func (r *Renderer) reflowBody(n *tree.Node, trailing source.Span, l expr.Layout) source.Span {
	f, body := n.File(), n.Body
	if body == nil {
		items, _ := n.Items() // hcl has accepted the file.
		body = tree.NewBody(items, func(*tree.Node) tree.Group { return tree.Group{} })
	}
	r.out.Copy(n.Value.Head(1))
	afterBrace := f.Span(n.Value.Start+1, n.Inside().Start)
	// A waiver after a block on one line covers it only from the header's line.
	if oneLine(n) && waiver.Covers(trailing.Bytes(), waiver.NextLine) {
		afterBrace, trailing.Start = trailing, trailing.Trim().End
	}
	r.endLine(afterBrace)
	end := r.slots(n, body, l, true)
	r.reflow(f.Span(end, n.Value.End-1), l.Deeper())
	r.out.Write(l.Indent, n.Value.Tail(1))
	r.out.Copy(n.Value.Tail(1))
	return trailing
}

// slots writes the items of a native block, and returns the offset in its text
// of the line that closes it. If loose, the block's own lines are laid out anew.
func (r *Renderer) slots(block *tree.Node, body *tree.Body, outer expr.Layout, loose bool) int {
	f, inside, l := block.File(), block.Inside(), outer.Deeper()
	if !loose && len(body.Slots) > 0 && body.Slots[0].Was != nil {
		if indent, ok := indentBefore(body.Slots[0].Was.Header); ok {
			l.Indent = indent
		}
	}
	between, kept := r.out.Copy, r.inPlace
	if loose {
		between, kept = func(s source.Span) { r.reflow(s, l) }, r.moved
	}

	pos, slots := inside.Start, body.Slots
	seam := false // the line before is not the one that the text has there
	var above *tree.Node
	for ; len(slots) > 0 && slots[0].Was != nil; slots = slots[1:] {
		slot := slots[0]
		gap := f.Span(pos, slot.Was.Lines.Start)
		pos = slot.Was.Lines.End
		if len(slot.Now) > 0 || gap.Trim().Len() > 0 {
			between(gap)
		}
		if slot.Kept() {
			if seam {
				r.endWaiver(slot.Was.Header)
			}
			kept(slot.Was, l)
			above = slot.Was
		} else {
			r.keepBlockWaivers(slot.Was, l)
			above = cmp.Or(r.place(slot.Now, nil, l), above)
		}
		seam = !slot.Kept()
	}
	end := inside.End
	if !oneLine(block) {
		end = skim.LastLine(f.Span(pos, end))
	}
	between(f.Span(pos, end))
	for _, slot := range slots {
		above = r.place(slot.Now, above, l)
	}
	return end
}

// keepBlockWaivers saves, from an item that leaves the view, the waivers that
// were never about that item alone.
func (r *Renderer) keepBlockWaivers(n *tree.Node, l expr.Layout) {
	if n.InOverride() {
		return
	}
	for _, comment := range waiver.In(n, waiver.WholeBlock) {
		r.reflow(comment, l)
	}
}

// endWaiver leaves a blank line if the last line holds a waiver, which would
// otherwise cover a line that it was not written for.
func (r *Renderer) endWaiver(next source.Span) {
	if waiver.Covers(r.lastLine(), waiver.Anything) {
		r.out.Write(r.layout.EOL, next.Head(0))
	}
}

// lastLine returns the last line written, which must be complete.
func (r *Renderer) lastLine() []byte {
	text := bytes.TrimSuffix(r.out.Bytes(), []byte("\n"))
	return bytes.TrimSpace(text[bytes.LastIndexByte(text, '\n')+1:])
}

// place writes items from elsewhere under the given one, if any, with a blank
// line on each side of a block. It returns the item that is then the last.
func (r *Renderer) place(nodes []*tree.Node, above *tree.Node, l expr.Layout) *tree.Node {
	for _, n := range nodes {
		if above != nil && (n.Form == tree.Block || above.Form == tree.Block) {
			r.blankLine(n)
		}
		r.endWaiver(n.Header)
		r.moved(n, l)
		above = n
	}
	return above
}

// blankLine leaves one before n, unless there is one.
func (r *Renderer) blankLine(n *tree.Node) {
	if len(r.lastLine()) > 0 {
		r.out.Write(r.layout.EOL, n.Header.Head(0))
	}
}

// reflow writes lines of comments and blanks at the indentation of l.
func (r *Renderer) reflow(lines source.Span, l expr.Layout) {
	pos, first := lines.Start, -1
	for line := range bytes.Lines(lines.Bytes()) {
		span := lines.File.Span(pos, pos+len(line))
		pos = span.End
		text := span.Trim()
		if r.Omit.Has(text) {
			continue
		}
		if text.Len() == 0 {
			if bytes.HasSuffix(line, []byte("\n")) {
				r.out.Write(l.EOL, span.Head(0))
			}
			continue
		}
		// The further lines of a /* comment */ keep their place under the first.
		if first < 0 {
			first = text.Start - span.Start
		}
		text.Start = min(text.Start, span.Start+first)
		r.out.Write(l.Indent, text.Head(0))
		r.copyAllowed(text)
		r.out.Join(l.EOL)
	}
}

// endLine writes the comments that trail a line, and then the primary's line end.
func (r *Renderer) endLine(rest source.Span) {
	if text := rest.Trim(); text.Len() > 0 && !r.Omit.Has(text) {
		r.copyAllowed(rest.File.Span(rest.Start, text.End))
	}
	r.out.Join(r.layout.EOL)
}

// copyAllowed copies s, but for the comments that are to be left out.
func (r *Renderer) copyAllowed(s source.Span) {
	for _, comment := range r.Omit.Within(s) {
		r.out.Copy(s.File.Span(s.Start, comment.Start))
		s.Start = comment.End
	}
	r.out.Copy(s)
}
