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

// Diagnostics returns the diagnostics of a view of the plan, for a scan of some trees. The user's own
// modules get all their diagnostics. Installed modules and hidden directories, which scanners read too,
// get only the errors that affect a scan. After a copy has been made, the result also says what the
// copy lacks.
func (p *Plan) Diagnostics(view *overlayfs.FS, trees []string) (diags hcl.Diagnostics) {
	for _, tree := range trees {
		diags = append(diags, view.Diagnostics(tree)...)
	}
	for _, d := range p.order {
		diags = append(diags, foreignErrors(view, d)...)
	}
	// The view warns of every module call that leaves it. The plan's gaps replace those warnings, because
	// the plan knows which of the calls make a scan miss something.
	diags = slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool { return hclmerge.CodeOf(d) == hclmerge.CodeOutsideView })
	return append(diags, p.WithoutAccepted(p.gaps)...)
}

// foreignErrors returns the errors that affect a scan in the modules that are installed for d. If d is a
// hidden directory, such as .terraform, the errors in d itself are included.
func foreignErrors(view *overlayfs.FS, d *Dir) (diags hcl.Diagnostics) {
	foreign := d.Installed
	isHidden := d.Name != "." && strings.HasPrefix(path.Base(d.Name), ".")
	if d.Deep && isHidden {
		foreign = append(foreign, d.Name)
	}
	for _, dir := range foreign {
		for _, found := range view.Diagnostics(dir) {
			if !diagnostic.BearsOnScan(found) {
				continue
			}
			// A download may come with examples that nothing calls. There, only an unmerged override matters.
			file := found.Subject.Filename
			isUncalled := names.InDataDir(file) && !slices.Contains(d.Installed, path.Dir(file))
			if !isUncalled || hclmerge.CodeOf(found).LeavesUnmerged() {
				diags = append(diags, found)
			}
		}
	}
	return diags
}

// WithoutAccepted returns diags without the diagnostics that a comment in the plan's files accepts.
func (p *Plan) WithoutAccepted(diags hcl.Diagnostics) hcl.Diagnostics {
	return hclmerge.WithoutAccepted(diags, p.TextOnDisk)
}

// leftOut returns the diagnostic for an entry that a copy lacks. It is only a warning: a scanner would
// skip the entry on disk too, so the copy hides no override from the scanner.
func leftOut(name, why string) *hcl.Diagnostic {
	return diagnostic.Warning(diagnostic.In(hclmerge.CodeOutsideView, name, why))
}
