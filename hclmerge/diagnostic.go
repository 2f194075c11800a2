package hclmerge

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/codes"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Code names a kind of diagnostic, such as "missing-base". Codes are stable
// from release to release, and wording is not. docs/diagnostics.md gives the
// cause and the remedy of each.
type Code string

// LeavesUnmerged reports whether a diagnostic of this code means that some
// override is not merged into its base, so that a scan of the view may miss what
// is deployed.
func (c Code) LeavesUnmerged() bool { return codes.All[string(c)].LeavesUnmerged() }

// CodeOf returns the code of a diagnostic from this package or from overlayfs,
// and "" for any other.
func CodeOf(d *hcl.Diagnostic) Code {
	if d == nil {
		return ""
	}
	code, _ := hcl.DiagnosticExtra[Code](d)
	return code
}

// WithoutAccepted returns diags without the warnings that a comment accepts. The comment
// "# tfoverlay:ignore:CODE" goes above an item or block, or at the end of its first line. It also
// accepts an error that says a scan may miss something, such as [CodeOutsideView]. It accepts no
// error that says the engine refuses the module, or that the module cannot be merged.
//
// The diagnostics of this package and of overlayfs are already filtered. WithoutAccepted is for
// a program that adds warnings of its own, with a [Code] as their Extra and a byte offset in
// their Subject. TextOf returns a file as it is on disk, or nil if it cannot. It is called
// once for each configuration file that has a warning.
func WithoutAccepted(diags hcl.Diagnostics, textOf func(filename string) []byte) (kept hcl.Diagnostics) {
	byFile := map[string]waiver.Accepted{}
	isAccepted := func(code Code, at hcl.Range) bool {
		accepted, seen := byFile[at.Filename]
		if !seen && IsConfig(path.Base(at.Filename)) {
			accepted = waiver.AcceptedIn(&source.File{Text: textOf(at.Filename), Syntax: modfile.SyntaxOf(at.Filename)})
			byFile[at.Filename] = accepted
		}
		return accepted.Has(string(code), at.Start.Byte)
	}
	for _, d := range diags {
		mayBeAccepted := d.Severity == hcl.DiagWarning || codes.All[string(CodeOf(d))].MayBeAccepted()
		if !mayBeAccepted || d.Subject == nil || !isAccepted(CodeOf(d), *d.Subject) {
			kept = append(kept, d)
		}
	}
	return kept
}

// toHCL returns the diagnostics that no comment accepts, in order of place, as values
// that the caller owns.
func toHCL(list diag.List) hcl.Diagnostics {
	var diags hcl.Diagnostics
	texts := map[string][]byte{}
	for _, d := range list.SortAndDedupe() {
		made := &hcl.Diagnostic{
			Severity: d.Severity,
			Summary:  d.Summary,
			Detail:   d.Detail,
			Subject:  d.Subject.Ptr(),
			Extra:    Code(d.Code),
		}
		if d.Scanners != nil {
			made.Extra = codes.Waiver[Code]{Code: Code(d.Code), Scanners: slices.Clone(d.Scanners)}
		}
		diags = append(diags, made)
		if d.Text != nil {
			texts[d.Subject.Filename] = d.Text
		}
	}
	return WithoutAccepted(diags, func(filename string) []byte { return texts[filename] })
}
