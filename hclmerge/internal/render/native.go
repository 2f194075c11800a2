package render

import (
	"bytes"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// nativeFile writes a native primary. It copies all the text around the changed blocks.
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
		text := bytes.TrimPrefix(r.out.Bytes(), []byte(source.BOM))
		if len(text) > 0 {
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
		end := r.writeItems(n, n.Body, l, false)
		r.out.Copy(f.Span(end, n.Value.End))
	}
	r.out.Copy(trailing)
}

// oneLine reports whether a native block's body starts on the line of its opening brace, as
// in "b { x = 1 }".
func oneLine(block *tree.Node) bool { return block.Inside().Start == block.Value.Start+1 }

// moved writes the lines of an item that stood elsewhere, with the indentation
// and line ends of its new place. Within an expression nothing changes.
func (r *Renderer) moved(n *tree.Node, l expr.Layout) {
	isShell := n.Body != nil && n.Body.Shell
	if n.JSON() || isShell {
		r.generated(n, l)
		return
	}
	f := n.File()
	lead := f.Span(n.Lines.Start, n.Header.Start)
	trailing := f.Span(n.Value.End, n.Lines.End)
	headerLine := skim.LastLine(lead)
	r.reflow(f.Span(lead.Start, headerLine), l) // the comments above the item
	r.out.Write(l.Indent, n.Header.Head(0))
	afterIndent := f.Span(headerLine, n.Value.End).Trim().Start
	r.copyAllowed(f.Span(afterIndent, n.Value.Start))
	switch {
	case n.Computed.File != nil:
		r.out.Copy(n.Computed)
	case n.Form == tree.Argument, oneLine(n) && !n.Changed():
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
		items, _ := n.Items() // There is no error, since hcl has accepted the file.
		body = tree.NewBody(items, func(*tree.Node) tree.Group { return tree.Group{} })
	}
	r.out.Copy(n.Value.Head(1))
	afterBrace := f.Span(n.Value.Start+1, n.Inside().Start)
	// A waiver after a one-line block covers the block only while it is on the header's
	// line. So when the block is opened up, the waiver moves to just after the opening brace.
	if oneLine(n) && waiver.Covers(trailing.Bytes(), waiver.NextLine) {
		afterBrace = trailing
		trailing.Start = trailing.Trim().End
	}
	r.endLine(afterBrace)
	end := r.writeItems(n, body, l, true)
	r.reflow(f.Span(end, n.Value.End-1), l.Deeper())
	r.out.Write(l.Indent, n.Value.Tail(1))
	r.out.Copy(n.Value.Tail(1))
	return trailing
}

// writeItems writes the items of a native block. It returns the offset, in the block's file,
// of the line that closes the block. If relayout is set, the block's own lines are indented
// anew. Otherwise they are copied as they are.
func (r *Renderer) writeItems(block *tree.Node, body *tree.Body, outer expr.Layout, relayout bool) int {
	f, inside := block.File(), block.Inside()
	l := outer.Deeper()
	if !relayout && len(body.Slots) > 0 && body.Slots[0].Was != nil {
		if indent, ok := indentBefore(body.Slots[0].Was.Header); ok {
			l.Indent = indent
		}
	}
	writeGap := r.out.Copy // for the blank lines and comments between items
	writeKept := r.inPlace // for an item that stays in its slot
	if relayout {
		writeGap = func(s source.Span) { r.reflow(s, l) }
		writeKept = r.moved
	}

	// The slots of the block's own text come first, and the added slots follow.
	slots := body.Slots
	pos := inside.Start
	var above *tree.Node // the last item written
	afterChange := false // the previous slot lost its own item
	for len(slots) > 0 && slots[0].Was != nil {
		slot := slots[0]
		slots = slots[1:]
		gap := f.Span(pos, slot.Was.Lines.Start)
		pos = slot.Was.Lines.End
		// The blank lines above a removed item are removed with it.
		if len(slot.Now) > 0 || gap.Trim().Len() > 0 {
			writeGap(gap)
		}
		if slot.Kept() {
			if afterChange {
				r.endWaiver(slot.Was.Header)
			}
			writeKept(slot.Was, l)
			above = slot.Was
		} else {
			r.keepBlockWaivers(slot.Was, l)
			if len(slot.Now) > 0 {
				above = r.place(slot.Now, nil, l)
			}
		}
		afterChange = !slot.Kept()
	}
	end := inside.End
	if !oneLine(block) {
		end = skim.LastLine(f.Span(pos, end))
	}
	writeGap(f.Span(pos, end))
	for _, added := range slots {
		above = r.place(added.Now, above, l)
	}
	return end
}

// keepBlockWaivers is for a primary's item that leaves the view. It writes the item's waivers
// that cover the whole block, such as checkov:skip, since they still apply to the other items.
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

// place writes items that stood elsewhere, with a blank line between a block and its
// neighbour. The argument above is the item just before them, or nil if no blank line is
// needed before the first. place returns the last item written, or above if nodes is empty.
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

// blankLine writes a blank line before n, unless the last line is already blank.
func (r *Renderer) blankLine(n *tree.Node) {
	if len(r.lastLine()) > 0 {
		r.out.Write(r.layout.EOL, n.Header.Head(0))
	}
}

// reflow writes comment lines and blank lines, at the indentation of l.
func (r *Renderer) reflow(lines source.Span, l expr.Layout) {
	pos := lines.Start
	firstIndent := -1 // the width of the first comment line's indentation, once it is known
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
		// Strip no more indentation than the first line has, so that the later lines of a
		// /* comment */ stay aligned under the first.
		if firstIndent < 0 {
			firstIndent = text.Start - span.Start
		}
		text.Start = min(text.Start, span.Start+firstIndent)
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

// copyAllowed copies s, except for the comments in r.Omit.
func (r *Renderer) copyAllowed(s source.Span) {
	for _, comment := range r.Omit.Within(s) {
		r.out.Copy(s.File.Span(s.Start, comment.Start))
		s.Start = comment.End
	}
	r.out.Copy(s)
}
