package hclmerge

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
)

// A Code names a kind of diagnostic, such as "missing-base". Codes are stable
// from release to release, and wording is not. docs/diagnostics.md lists them.
type Code string

// LeavesUnmerged reports whether a diagnostic of this code means that some
// override is not merged into its base, so that a scan of the view may miss what
// is deployed.
func (c Code) LeavesUnmerged() bool { return diag.LeavesUnmerged(string(c)) }

// CodeOf returns the code of a diagnostic from this package or from overlayfs,
// and "" for any other.
func CodeOf(d *hcl.Diagnostic) Code {
	if d == nil {
		return ""
	}
	code, _ := hcl.DiagnosticExtra[Code](d)
	return code
}

// toHCL returns diagnostics in order of place, as values that the caller owns.
func toHCL(list diag.List) (diags hcl.Diagnostics) {
	for _, d := range list.SortAndDedupe() {
		subject := d.Subject
		diags = append(diags, &hcl.Diagnostic{Severity: d.Severity, Summary: d.Summary, Detail: d.Detail, Subject: &subject, Extra: Code(d.Code)})
	}
	return diags
}
