package merge

import (
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A waiver on an item moves with the item. But after the merge, a waiver on a whole block
// would cover text that it was not written for. This file drops such a waiver, or reports
// it. There is no diagnostic if the base and the override have the same waiver.

// noteOverride records that override is folded into base, and keeps the waivers on the
// override block out of the view. People write such waivers to quiet findings on the
// incomplete override, and on the merged block they would hide the base's real findings.
func (m *merger) noteOverride(base, override *tree.Node) {
	if list := m.overrides[base]; len(list) > 0 && list[len(list)-1] == override {
		return // Already recorded: one block may override several local values or settings.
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
	// In JSON, block.Waivers has the waivers at the root of the file that cover the block.
	found := append(waiver.OnBlock(block), block.Waivers...)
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

// reportFileWaivers reports the whole-file waivers of the primary, and of each override file
// that is merged into the primary.
func (p *Primary) reportFileWaivers() {
	ofPrimary := waiver.OnFile(p.file)
	seen := map[*source.File]bool{}
	for _, t := range p.claims {
		for _, l := range t.layers {
			if f := l.Nodes[0].File(); !seen[f] {
				seen[f] = true
				p.reportUnsharedFileWaivers(ofPrimary, waiver.OnFile(f))
			}
		}
	}
}

// reportUnsharedFileWaivers compares the whole-file waivers of the primary and of one override
// file. A waiver that only the primary has is widened, and one that only the override file
// has is dropped.
func (p *Primary) reportUnsharedFileWaivers(ofPrimary, ofOverride []source.Span) {
	for _, comment := range ofPrimary {
		if w, ok := waiver.Unshared(comment, ofOverride); ok {
			p.read.Diags.Add(diag.FileWaiverWidened(w))
		}
	}
	for _, comment := range ofOverride {
		if w, ok := waiver.Unshared(comment, ofPrimary); ok {
			p.read.Diags.Add(diag.FileWaiverDropped(w))
		}
	}
}

// reportWaiversInStrings reports each string in a changed base that Checkov takes for a
// waiver of the whole block. A string is data, so it cannot be dropped as a comment can.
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
