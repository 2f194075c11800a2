package review

import (
	"path/filepath"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
	"github.com/tfoverlay/tfoverlay/internal/modules"
)

// notJudged returns a warning for each edit whose effect the two scans cannot show.
func (r *reviewer) notJudged() hcl.Diagnostics {
	return r.work.plan.WithoutAccepted(r.editedRules())
}

// editedRules warns of each changed file that both scans have used as rules. It passes over the
// untracked files in a directory of rules, since those are the checks and plugins that a job fetches.
func (r *reviewer) editedRules() (diags hcl.Diagnostics) {
	for _, f := range r.change.Kept {
		if f.IsUntracked && (!r.rules.Names(f.Path) || modules.InDataDir(filepath.ToSlash(f.Path))) {
			continue
		}
		diags = append(diags, diagnostic.In(hclmerge.CodeNotJudged, r.work.nameOf(f.Path),
			"The change edits the scanner's rules. Both scans use the new rules, so they cannot show what this edit hides. Review it yourself."))
	}
	return diags
}
