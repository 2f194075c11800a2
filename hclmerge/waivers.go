package hclmerge

import (
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
)

// A waiver is a comment that tells a scanner to keep quiet. Those on an item
// travel with it. This file sees that those on a block or a file, which a merge
// would spread over text that they were not written for, never do so unnoticed.

// dropWaivers keeps the waivers of an override block out of the view. People
// write them to quiet findings on the fragment, and on the merged block they
// would hide the base's real ones.
func (m *merger) dropWaivers(override *tree.Node) {
	for _, w := range waiver.OnBlock(override) {
		m.omit.Add(w)
		m.report(waiverDropped, w, "This waiver is left out of the view, where it would also hide findings in the base. "+
			"If it is still needed, put it on the base block, or on one argument here.")
	}
}

// omitFileWaivers keeps a waiver of a whole override file from coming along
// with the block under it.
func (m *merger) omitFileWaivers(block *tree.Node) {
	for _, w := range waiver.In(block, waiver.WholeFile) {
		m.omit.Add(w)
	}
}

func (m *merger) reportBaseWaivers(base *tree.Node) {
	if base.Body == nil || base.Body.Shell || !base.Changed() {
		return
	}
	for _, w := range waiver.OnBlock(base) {
		m.reportWidened(w)
	}
	if above, ok := waiver.Above(base); ok && base.File() == m.primary {
		m.reportWidened(above)
	}
}

func (m *merger) reportWidened(waiver source.Span) {
	m.report(waiverWidened, waiver, "This waiver now also covers the text that an override brings in. "+
		"Check that it is meant to, or move it onto the argument that it is for.")
}

// reportFileWaiver warns of a waiver of all of f, which is an override file or
// a primary that changes. tflint takes one only on the first line.
func (m *merger) reportFileWaiver(f *source.File) {
	switch first, ok := waiver.OnFile(f); {
	case !ok:
	case f == m.primary:
		m.reportWidened(first)
	default:
		m.report(waiverDropped, first, "This waiver is left out of the view, which does not have this file. "+
			"If it is still needed, put one on the argument that it is for.")
	}
}
