package review

import (
	"bytes"
	"fmt"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// MaskedEdits warns of each item that has been edited since the base, though an override replaces it.
// The author of such an edit will think that it is deployed.
func MaskedEdits(base, work *plan.Plan) (diags hcl.Diagnostics) {
	for _, d := range work.Dirs() {
		// A review withholds only modules that the change does not affect.
		if d.Merged() && !d.IsWithheld && base.Lists(d.Name) {
			diags = append(diags, maskedEditsIn(d.Name, base, work)...)
		}
	}
	return work.WithoutAccepted(diags)
}

func maskedEditsIn(dir string, base, work *plan.Plan) (diags hcl.Diagnostics) {
	oldTexts := map[string][]string{} // by address
	textInBase := itemTexts(base)
	for _, c := range base.Changes(dir) {
		for _, r := range slices.Concat(c.Unused, c.Used) {
			oldTexts[c.Address] = append(oldTexts[c.Address], textInBase(r))
		}
	}
	textInWork := itemTexts(work)
	for _, c := range work.Changes(dir) {
		texts, wasOverridden := oldTexts[c.Address]
		if !wasOverridden || len(c.Used) == 0 {
			continue
		}
		for _, r := range c.Unused {
			if slices.Contains(c.Ignored, r) || slices.Contains(texts, textInWork(r)) {
				continue
			}
			winner := c.Used[0]
			detail := fmt.Sprintf("This edit is not deployed, since %s:%d replaces %s. Make the change there.",
				path.Base(winner.Filename), winner.Start.Line, c.Address)
			d := diagnostic.At(hclmerge.CodeNoEffect, r, detail)
			d.Summary = "Edit is overridden"
			diags = append(diags, d)
		}
	}
	return diags
}

// itemTexts returns a function that gives the text at a range on disk, with all white space removed.
func itemTexts(p *plan.Plan) func(hcl.Range) string {
	files := map[string][]byte{}
	return func(r hcl.Range) string {
		if files[r.Filename] == nil {
			files[r.Filename] = p.TextOnDisk(r.Filename)
		}
		return string(bytes.Join(bytes.Fields(r.SliceBytes(files[r.Filename])), nil))
	}
}
