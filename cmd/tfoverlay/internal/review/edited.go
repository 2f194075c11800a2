package review

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// editedFindings warns of each old finding for which the change edits the block, or edits an override that affects
// the finding. A check fails in the same way whether port 22 or every port is open, so only a person can judge
// such an edit.
func (r *reviewer) editedFindings(same []pair) (diags hcl.Diagnostics) {
	for _, p := range same {
		if !p.now.IsTerraform || p.now.IsOfModule {
			continue
		}
		what := "an override behind it"
		if isBlockEdited(p) {
			what = "its block"
		} else if slices.Equal(r.base.overridesBehind(p.before), r.work.overridesBehind(p.now)) {
			continue
		}
		detail := fmt.Sprintf("%s failed here before the change too, and the change edits %s. "+
			"Make sure that the edit does not make it worse.", p.now.Check, what)
		diags = append(diags, diagnostic.At(hclmerge.CodeFindingEdited, p.now.At.Range, detail))
	}
	return r.work.plan.WithoutAccepted(diags)
}

// isBlockEdited reports whether the block of a finding differs between the sides. It reports false if either side
// lacks the block's text, as for a module that the scanner fetched.
func isBlockEdited(p pair) bool {
	if p.before.essence == nil || p.now.essence == nil {
		return false
	}
	return p.before.essence() != p.now.essence()
}

// overridesBehind returns the sorted texts of the override items that can affect a finding, without comments and
// layout.
func (s *side) overridesBehind(f Finding) (items []string) {
	for _, c := range s.scan.Locator.Causes(f.At) {
		items = append(items, outline.Essence(c.SliceBytes(s.scan.Locator.DiskText(c.Origin))))
	}
	slices.Sort(items)
	return items
}
