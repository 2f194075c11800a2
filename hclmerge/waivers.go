package hclmerge

import (
	"bytes"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/render"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A waiver is a comment that tells a scanner to keep quiet. Those on an item
// travel with it. This file sees that those on a block or a file, which a merge
// would spread over text that they were not written for, never do so unnoticed.

// blockWaivers returns the waivers that cover a block as a whole.
func blockWaivers(block *tree.Node) (found []source.Span) {
	if block.JSON() {
		// Checkov reads "//": {"checkov": {"skip": ...}}, as CDKTF writes it.
		for m := range skim.Members(block.Value) {
			if string(m.Key.Bytes()) == `"//"` && skim.IsObject(m.Value) && bytes.Contains(m.Value.Bytes(), []byte(`"checkov"`)) {
				found = append(found, m.Key)
			}
		}
		return found
	}
	inside := block.Inside()
	for _, w := range render.Waivers(block.Lines) {
		reach := render.ReachOf(w.Bytes())
		if reach == render.WholeBlock || reach == render.NextLine && (w.Start < inside.Start || w.Start >= inside.End) {
			found = append(found, w)
		}
	}
	return found
}

// dropWaivers keeps the waivers of an override block out of the view. People
// write them to quiet findings on the fragment, and on the merged block they
// would hide the base's real ones.
func (m *merger) dropWaivers(override *tree.Node) {
	for _, w := range blockWaivers(override) {
		m.leaveOut(w)
		m.report(waiverDropped, w, "This waiver is left out of the view, where it would also hide findings in the base. "+
			"If it is still needed, put it on the base block, or on one argument here.")
	}
}

// omitFileWaivers keeps a waiver of a whole override file from coming along
// with the block under it.
func (m *merger) omitFileWaivers(block *tree.Node) {
	if block.JSON() {
		return
	}
	for _, w := range render.Waivers(block.Lines) {
		if render.ReachOf(w.Bytes()) == render.WholeFile {
			m.leaveOut(w)
		}
	}
}

func (m *merger) leaveOut(comment source.Span) {
	if m.omit == nil {
		m.omit = map[source.Span]int{}
	}
	m.omit[comment.Head(0)] = comment.End
}

func (m *merger) reportBaseWaivers(base *tree.Node) {
	if base.Body == nil || base.Body.Shell || !base.Changed() {
		return
	}
	for _, w := range blockWaivers(base) {
		m.reportWidened(w)
	}
	if !base.JSON() && base.File() == m.primary && base.Lines.Start > 0 {
		// One that trails the line above covers this block as well.
		end := base.Lines.Start - 1
		above := m.primary.Span(bytes.LastIndexByte(m.primary.Text[:end], '\n')+1, end).Trim()
		if render.ReachOf(above.Bytes()) == render.NextLine {
			m.reportWidened(above)
		}
	}
}

func (m *merger) reportWidened(waiver source.Span) {
	m.report(waiverWidened, waiver, "This waiver now also covers the text that an override brings in. "+
		"Check that it is meant to, or move it onto the argument that it is for.")
}

// reportFileWaiver warns of a waiver of all of f, which is an override file or
// a primary that changes. tflint takes one only on the first line.
func (m *merger) reportFileWaiver(f *source.File) {
	line, _, _ := bytes.Cut(f.Text, []byte("\n"))
	first := f.All().Head(len(line)).Trim()
	switch {
	case f.JSON() || render.ReachOf(line) != render.WholeFile:
	case f == m.primary:
		m.reportWidened(first)
	default:
		m.report(waiverDropped, first, "This waiver is left out of the view, which does not have this file. "+
			"If it is still needed, put one on the argument that it is for.")
	}
}
