package merge

import (
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
)

// A waiver on an item travels with the item. One on a whole block is another matter:
// after the merge it would cover text that it was not written for. This file drops such
// a waiver, or warns of it.

// dropWaivers keeps the waivers of an override block out of the view. People
// write them to quiet findings on the fragment, and on the merged block they
// would hide the base's real ones.
func (m *merger) dropWaivers(override *tree.Node) {
	for _, w := range waiver.OnBlock(override) {
		m.omit.Add(w)
		m.read.Diags.Add(diag.WaiverDropped(w, waiver.Movable(w)))
	}
}

// noteNested keeps a nested base, whose waivers are checked once all is merged.
func (m *merger) noteNested(base *tree.Node) {
	if m.nested == nil {
		m.nested = map[*tree.Node]bool{}
	}
	m.nested[base] = true
}

// reportWidenedWaivers warns of the waivers on a base that has changed.
func reportWidenedWaivers(diags *diag.List, base *tree.Node) {
	if base.Body == nil || base.Body.Shell || !base.Changed() {
		return
	}
	for _, w := range waiver.OnBlock(base) {
		diags.Add(diag.WaiverWidened(w, waiver.Movable(w)))
	}
	if w, ok := waiver.Above(base); ok && !base.InOverride() {
		diags.Add(diag.WaiverAboveWidened(w))
	}
}

// reportWaiversInStrings warns of the text in a changed base that Checkov takes
// for a waiver of all of it. It is data, so it cannot be dropped.
func (m *merger) reportWaiversInStrings(base *tree.Node) {
	if m.writesJSON() || base.Body == nil || !base.Changed() {
		return
	}
	for _, n := range base.Body.Nodes() {
		for _, w := range waiver.InStrings(n) {
			m.read.Diags.Add(diag.WaiverInString(w))
		}
	}
}

// reportWaiversLostInJSON warns of the waivers on an override's item, if the view
// is JSON and so has no comments.
func (m *merger) reportWaiversLostInJSON(n *tree.Node) {
	if !m.writesJSON() {
		return
	}
	for _, w := range waiver.In(n, waiver.NextLine|waiver.WholeBlock) {
		if !m.omit.Has(w) {
			m.read.Diags.Add(diag.WaiverLostInJSON(w))
		}
	}
}
