package merge

import (
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A waiver on an item travels with the item. One on a whole block is another matter:
// after the merge it would cover text that it was not written for. This file drops such
// a waiver, or reports it. Neither matters if both sides have the same waiver.

// noteOverride keeps the waivers of an override block out of the view. People
// write them to quiet findings on the fragment, and on the merged block they
// would hide the base's real ones.
func (m *merger) noteOverride(base, override *tree.Node) {
	if list := m.overrides[base]; len(list) > 0 && list[len(list)-1] == override {
		return // It holds several of the base's local values or settings.
	}
	m.overrides[base] = append(m.overrides[base], override)
	for _, comment := range waiver.OnBlock(override) {
		m.omit.Add(comment)
		if w, ok := waiver.Unshared(comment, waiversAround(base)); ok {
			m.read.Diags.Add(diag.WaiverDropped(w))
		}
	}
}

// waiversAround returns the waivers that cover a block of the view as a whole.
func waiversAround(block *tree.Node) []source.Span {
	if block.Body != nil && block.Body.Shell {
		return nil
	}
	found := append(waiver.OnBlock(block), block.Waivers...) // In JSON, one at the root may cover it.
	if above, ok := waiver.Above(block); ok && !block.InOverride() {
		found = append(found, above)
	}
	return found
}

// reportWidenedWaivers reports each waiver that now covers text of an override, and did not on disk.
func (m *merger) reportWidenedWaivers() {
	for base, overrides := range m.overrides {
		if !base.Changed() {
			continue
		}
		for _, comment := range waiversAround(base) {
			message := diag.WaiverWidened
			if comment.End < base.Lines.Start {
				message = diag.WaiverAboveWidened
			}
			for _, override := range overrides {
				if w, ok := waiver.Unshared(comment, waiver.OnBlock(override)); ok {
					m.read.Diags.Add(message(w))
					break
				}
			}
		}
	}
}

// reportFileWaivers reports the waivers at the top of the primary and of the override files that
// are merged into it, but for those that both have.
func (p *Primary) reportFileWaivers() {
	own, seen := waiver.OnFile(p.file), map[*source.File]bool{}
	for _, t := range p.claims {
		for _, l := range t.layers {
			f := l.Nodes[0].File()
			if seen[f] {
				continue
			}
			seen[f] = true
			for _, comment := range own {
				if w, ok := waiver.Unshared(comment, waiver.OnFile(f)); ok {
					p.read.Diags.Add(diag.FileWaiverWidened(w))
				}
			}
			for _, comment := range waiver.OnFile(f) {
				if w, ok := waiver.Unshared(comment, own); ok {
					p.read.Diags.Add(diag.FileWaiverDropped(w))
				}
			}
		}
	}
}

// reportWaiversInStrings reports the text in a changed base that Checkov takes
// for a waiver of all of it. It is data, so it cannot be dropped.
func (m *merger) reportWaiversInStrings(base *tree.Node) {
	if m.writesJSON() || base.Body == nil || !base.Changed() {
		return
	}
	for _, n := range base.Body.Nodes() {
		for _, marker := range waiver.InStrings(n) {
			m.read.Diags.Add(diag.WaiverInString(waiver.Describe(marker)))
		}
	}
}

// reportWaiversLostInJSON warns of the waivers on an override's item, if the view
// is JSON and so has no comments.
func (m *merger) reportWaiversLostInJSON(n *tree.Node) {
	if !m.writesJSON() {
		return
	}
	for _, comment := range waiver.In(n, waiver.NextLine|waiver.WholeBlock) {
		if !m.omit.Has(comment) {
			m.read.Diags.Add(diag.WaiverLostInJSON(waiver.Describe(comment)))
		}
	}
}
