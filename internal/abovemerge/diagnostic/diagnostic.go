// Package diagnostic makes the diagnostics that do not come from the merge itself. They have the
// same form as the merge's, so there is one way to print, ignore, accept and count them all.
package diagnostic

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/codes"
)

// New returns a diagnostic that is about no file. Its detail names the cause, and then the remedy.
func New(code hclmerge.Code, detail string) *hcl.Diagnostic {
	kind := codes.All[string(code)]
	return &hcl.Diagnostic{Severity: kind.Severity, Summary: kind.Summary, Detail: detail, Extra: code}
}

// At returns a diagnostic about a range.
func At(code hclmerge.Code, subject hcl.Range, detail string) *hcl.Diagnostic {
	d := New(code, detail)
	d.Subject = &subject
	return d
}

// In returns a diagnostic about all of a file or a directory.
func In(code hclmerge.Code, name, detail string) *hcl.Diagnostic {
	return At(code, hcl.Range{Filename: name, Start: hcl.InitialPos, End: hcl.InitialPos}, detail)
}

// Warning makes d a warning, and returns it. Use it where the code normally means a certain fault,
// and this case is only a doubt.
func Warning(d *hcl.Diagnostic) *hcl.Diagnostic {
	d.Severity = hcl.DiagWarning
	return d
}

// BearsOnScan reports whether d is an error after which a scan may miss what an override deploys.
// In a module that the user cannot edit, only such errors matter.
func BearsOnScan(d *hcl.Diagnostic) bool {
	kind := codes.All[string(hclmerge.CodeOf(d))]
	return d.Severity == hcl.DiagError && (kind.LeavesUnmerged() || kind.MayBeAccepted())
}
