package review

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
)

// This file decides what the errors of each side mean for the verdict.

// unmergedInBase returns the first error of each directory in which the base has one. The base's
// findings there may be false.
func (r *reviewer) unmergedInBase() map[string]*hcl.Diagnostic {
	unmerged := map[string]*hcl.Diagnostic{}
	for _, d := range r.base.diags {
		if d.Severity != hcl.DiagError || d.Subject == nil {
			continue
		}
		if r.IsIgnored(hclmerge.CodeOf(d), r.base.plan.OnDisk(d.Subject.Filename)) {
			continue
		}
		dir := path.Dir(d.Subject.Filename)
		if unmerged[dir] == nil {
			unmerged[dir] = d
		}
	}
	return unmerged
}

// troubleOfBase returns a warning for each reason why old findings may count as new.
func (r *reviewer) troubleOfBase(unmerged map[string]*hcl.Diagnostic) (diags hcl.Diagnostics) {
	for _, dir := range slices.Sorted(maps.Keys(unmerged)) {
		diags = append(diags, OfBase(unmerged[dir], "so its findings there excuse nothing"))
	}
	if !r.base.isComplete {
		detail := "The base could not be scanned, in whole or in part, so old findings may count as new."
		diags = append(diags, diagnostic.Warning(diagnostic.New(hclmerge.CodeNotScanned, detail)))
	}
	return diags
}

// OfBase turns an error of the base into a warning that says what follows from it.
func OfBase(d *hcl.Diagnostic, outcome string) *hcl.Diagnostic {
	d.Summary = "The base has an error, " + outcome + ": " + d.Summary
	return diagnostic.Warning(d)
}

// newlyUnparsed returns an error for each file that the scanner has passed over in the work tree, and
// not in the base. The findings of such a file would count as fixed.
func (r *reviewer) newlyUnparsed() (diags hcl.Diagnostics) {
	inBase := map[string]int{}
	for _, name := range r.base.unparsed() {
		inBase[name]++
	}
	for _, name := range r.work.unparsed() {
		if inBase[name] > 0 {
			inBase[name]--
			continue
		}
		shown := "a file of this change"
		if name != "" {
			shown = r.work.twin.Shown(name)
		}
		diags = append(diags, diagnostic.New(hclmerge.CodeNotScanned, fmt.Sprintf(
			"The scanner cannot parse %s, and so checks none of it. Run terraform validate, or the scanner alone, to see why.", shown)))
	}
	return diags
}

// unparsed returns the names of the files that the scanner could not parse. A file that the scanner
// does not name is "".
func (s *side) unparsed() (names []string) {
	for _, file := range s.report.Unparsed {
		origin, _ := s.scan.Locator.Locate(locate.Reported{Path: file})
		if file != "" {
			file = cmp.Or(origin.Filename, path.Join(s.twin.Dir, path.Base(file)))
		}
		names = append(names, file)
	}
	return names
}
