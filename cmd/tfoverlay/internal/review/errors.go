package review

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// This file decides what the errors of each side mean for the verdict.

// An errorKey is what an error of the base shares with the same error in the work tree.
type errorKey struct {
	code         hclmerge.Code
	dir, message string
	subject      string // the text that the error points at, without comments and layout
}

// placeInMessage matches the directories and positions in a message, such as "stacks/a/", ":7,1-17" and "line 7".
// These parts may change while the error stays the same.
var placeInMessage = regexp.MustCompile(`\S*/|:\d+(,\d+(-[\d,]+)?)?|\bline \d+`)

func (s *side) keyOf(d *hcl.Diagnostic) errorKey {
	k := errorKey{code: hclmerge.CodeOf(d), message: placeInMessage.ReplaceAllString(d.Summary+d.Detail, "")}
	if d.Subject != nil {
		k.dir = path.Dir(d.Subject.Filename)
		k.subject = outline.Essence(d.Subject.SliceBytes(s.plan.TextOnDisk(d.Subject.Filename)))
	}
	return k
}

// withOldErrorsAsWarnings returns the diagnostics of the work tree. An error that the base has too becomes a
// warning, unless the change edits an override file in the error's directory.
func (r *reviewer) withOldErrorsAsWarnings() hcl.Diagnostics {
	inBase := map[errorKey]int{}
	for _, d := range r.base.diags {
		if d.Severity == hcl.DiagError {
			k := r.base.keyOf(d)
			k.dir = r.renamed(k.dir)
			inBase[k]++
		}
	}
	hasEditedOverride := map[string]bool{}
	for _, name := range r.editedOverrides {
		hasEditedOverride[path.Dir(name)] = true
	}
	for _, d := range r.work.diags {
		if d.Severity != hcl.DiagError {
			continue
		}
		if k := r.work.keyOf(d); inBase[k] > 0 && !hasEditedOverride[k.dir] {
			inBase[k]--
			d.Severity = hcl.DiagWarning
			d.Summary = "The base has this error too: " + d.Summary
		}
	}
	return r.work.diags
}

// unmergedInBase returns each affected directory that the base could not merge at all, with the error that says
// why. The scanner has read the override files there as ordinary files, so its findings there may be false.
func (r *reviewer) unmergedInBase() map[string]*hcl.Diagnostic {
	unmerged := map[string]*hcl.Diagnostic{}
	isOverride := func(name string) bool { return hclmerge.IsOverride(path.Base(name)) }
	for _, d := range r.base.diags {
		code := hclmerge.CodeOf(d)
		if d.Severity != hcl.DiagError || d.Subject == nil || !code.LeavesUnmerged() {
			continue
		}
		dir := path.Dir(d.Subject.Filename)
		if unmerged[dir] != nil || !r.base.hasModule(dir) || r.base.plan.Dir(dir).IsWithheld {
			continue
		}
		showsOverrides := slices.ContainsFunc(r.base.plan.Primaries(dir), isOverride)
		if showsOverrides && !r.IsIgnored(code, r.base.plan.OnDisk(d.Subject.Filename)) {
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
	if !r.base.report.IsComplete {
		detail := "The base could not be scanned, in whole or in part, so old findings may count as new."
		diags = append(diags, diagnostic.Warning(diagnostic.New(hclmerge.CodeNotScanned, detail)))
	}
	return diags
}

// OfBase turns an error of the base into a warning. The argument outcome says what follows from the error, as in
// "so its findings there excuse nothing".
func OfBase(d *hcl.Diagnostic, outcome string) *hcl.Diagnostic {
	warning := *d
	warning.Summary = "The base has an error, " + outcome + ": " + d.Summary
	return diagnostic.Warning(&warning)
}

// newlyUnparsed returns an error for each file that the scanner could parse in the base, but not in the work tree.
// Without the error, the findings in such a file would simply count as fixed.
func (r *reviewer) newlyUnparsed() (diags hcl.Diagnostics) {
	inBase := map[string]int{}
	for _, name := range r.base.unparsed() {
		inBase[r.renamedFile(name)]++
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
		detail := fmt.Sprintf("The scanner cannot parse %s, and so checks none of it. "+
			"Run terraform validate, or the scanner alone, to see why.", shown)
		diags = append(diags, diagnostic.New(hclmerge.CodeNotScanned, detail))
	}
	return diags
}

// unparsed returns the names of the files that the scanner could not parse. The list has "" for each such file
// that the scanner did not name.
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
