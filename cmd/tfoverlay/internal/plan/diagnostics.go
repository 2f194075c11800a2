package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// Diagnostics returns those of a view of the plan, for a scan of some trees: all those of the
// user's own modules, and the errors of the installed modules and hidden directories, which
// scanners read too. After a copy has been made, it also says what that lacks.
func (p *Plan) Diagnostics(view *overlayfs.FS, trees []string) (diags hcl.Diagnostics) {
	for _, tree := range trees {
		diags = append(diags, view.Diagnostics(tree)...)
	}
	for _, d := range p.order {
		foreign := d.Installed
		if d.Deep && d.Name != "." && strings.HasPrefix(path.Base(d.Name), ".") {
			foreign = append(foreign, d.Name)
		}
		for _, dir := range foreign {
			for _, found := range view.Diagnostics(dir) {
				// A download may come with examples, which nothing calls.
				isSpare := names.InDataDir(found.Subject.Filename) && !slices.Contains(d.Installed, path.Dir(found.Subject.Filename))
				if diagnostic.BearsOnScan(found) && (!isSpare || hclmerge.CodeOf(found).LeavesUnmerged()) {
					diags = append(diags, found)
				}
			}
		}
	}
	// The view warns of any call that leaves it, and the plan knows which of them miss something.
	diags = slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool { return hclmerge.CodeOf(d) == hclmerge.CodeOutsideView })
	return append(diags, p.WithoutAccepted(p.gaps)...)
}

// WithoutAccepted returns those of some diagnostics about the plan's files that no comment accepts.
func (p *Plan) WithoutAccepted(diags hcl.Diagnostics) hcl.Diagnostics {
	return hclmerge.WithoutAccepted(diags, p.TextOnDisk)
}

// leftOut returns the warning for an entry that a copy lacks. It hides no override from a scanner,
// which would pass over it on disk too.
func leftOut(name, why string) *hcl.Diagnostic {
	return diagnostic.Warning(diagnostic.In(hclmerge.CodeOutsideView, name, why))
}
