package trivy

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// isCore reports whether a block is of a type that can affect a finding. Every version of Trivy knows these types.
func isCore(b outline.Block) bool {
	return slices.Contains([]string{"resource", "data", "module", "variable", "locals", "output", "provider", "terraform"}, b.Type)
}

// mayBeDropped reports whether a file of the view has both a block that Trivy may not know, and a block that Trivy
// should check.
func mayBeDropped(t *twin.Twin, name string) bool {
	blocks, _ := outline.Read(name, t.Plan.File(name).Text) // The view itself reports a syntax error in a merged file.
	isDoubtful := func(b outline.Block) bool { return !isCore(b) && b.Type != "moved" }
	return slices.ContainsFunc(blocks, isDoubtful) && slices.ContainsFunc(blocks, isCore)
}

// checkDropped returns an error for each file that has text from an override, and that Trivy has dropped because
// of an unknown type of block.
func checkDropped(view *probeResult) (diags hcl.Diagnostics) {
	t := view.Twin
	for _, name := range t.ChangedFiles() {
		if !hasOverride(t, name) || !mayBeDropped(t, name) {
			continue
		}
		source := t.Plan.Sources(name)[0]
		for _, dropped := range droppedIn(view.log) {
			if origin, _ := view.Locator.Locate(locate.Reported{Path: dropped.path}); origin.Filename == source {
				diags = append(diags, diagnostic.In(hclmerge.CodeNotScanned, source, dropped.explain()))
				break
			}
		}
	}
	return diags
}

func (d droppedFile) explain() string {
	if d.unknownType == "" {
		return "The scanner cannot parse this file, and so checks none of it. Run the scanner without --quiet to see why."
	}
	return "The scanner knows no " + d.unknownType + " block, and so checks none of this file. Move that block to a file of its own."
}
