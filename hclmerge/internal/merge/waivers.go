package merge

import (
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
)

// A waiver on an item travels with it. This file sees that one on a whole block,
// which a merge would spread over text that it was not written for, never
// spreads unnoticed.

// dropWaivers keeps the waivers of an override block out of the view. People
// write them to quiet findings on the fragment, and on the merged block they
// would hide the base's real ones.
func (f *folder) dropWaivers(override *tree.Node) {
	for _, w := range waiver.OnBlock(override) {
		f.omit.Add(w)
		f.read.diags.Add(diag.WaiverDropped(w))
	}
}

// noteNested keeps a nested base, whose waivers are checked once all is merged.
func (f *folder) noteNested(base *tree.Node) {
	if f.nested == nil {
		f.nested = map[*tree.Node]bool{}
	}
	f.nested[base] = true
}

// reportWidenedWaivers warns of the waivers on a base that has changed.
func reportWidenedWaivers(diags *diag.List, base *tree.Node) {
	if base.Body == nil || base.Body.Shell || !base.Changed() {
		return
	}
	for _, w := range waiver.OnBlock(base) {
		diags.Add(diag.WaiverWidened(w))
	}
	if w, ok := waiver.Above(base); ok && !base.InOverride() {
		diags.Add(diag.WaiverWidened(w))
	}
}
