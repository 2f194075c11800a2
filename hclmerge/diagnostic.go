package hclmerge

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
)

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
