package audit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// checkPatterns returns a diagnostic wherever a list of patterns treats a file of the view differently from
// one of its sources, and the twin could not make up for that. For example, a waiver for main.tf also covers
// the text that override.tf merges into main.tf.
func checkPatterns(t *twin.Twin) (diags hcl.Diagnostics) {
	for _, list := range t.Tool.PatternLists() {
		for name, f := range t.Plan.Files {
			if f.View != nil {
				diags = append(diags, checkFile(t, list, name)...)
			}
		}
	}
	return diags
}

// checkFile compares how a list of patterns treats one file of the view, and each of the file's sources.
func checkFile(t *twin.Twin, list []scanner.Value, name string) (diags hcl.Diagnostics) {
	sources := t.Plan.Sources(name)
	inView := firstMatch(t, list, name)
	if inView < 0 && !list[0].IsFixed() && strings.HasPrefix(name, sources[0]) {
		// If the view renames a file, the twin extends a pattern for the old name to the new name.
		inView = firstMatch(t, list, sources[0])
	}
	matchesInView := inView >= 0
	for _, source := range sources {
		onDisk := firstMatch(t, list, source)
		matchesOnDisk := onDisk >= 0
		if matchesOnDisk == matchesInView {
			continue
		}
		pattern := list[max(onDisk, inView)] // One of the two indexes is -1.
		detail := fmt.Sprintf("The view has the text of this file in %s, and %s matches only one of the two. "+
			"Make it match both or neither.", path.Base(name), pattern)
		diags = append(diags, diagnostic.In(mismatchCode(t, pattern, source, matchesInView), source, detail))
	}
	return diags
}

// firstMatch returns the index of the first pattern that matches a name, or -1.
func firstMatch(t *twin.Twin, patterns []scanner.Value, name string) int {
	return slices.IndexFunc(patterns, func(v scanner.Value) bool { return t.Matches(v, name) })
}

// mismatchCode returns the code for a pattern that matches either a source on disk or the file of the view
// that holds its text, but not both. The code is an error if the scanner then finds less than on disk.
func mismatchCode(t *twin.Twin, pattern scanner.Value, source string, matchesInView bool) hclmerge.Code {
	// Most patterns suppress findings where they match. A Select pattern does so where it does not match.
	findsLess := matchesInView
	if pattern.Role == scanner.Select {
		findsLess = !matchesInView
	}
	switch {
	case !findsLess:
		return hclmerge.CodeUnmatchedPath
	case pattern.Role != scanner.Waive:
		return hclmerge.CodeNotScanned
	case mayHaveFindings(t, source):
		return hclmerge.CodeWaiverWidened
	default:
		return hclmerge.CodeUnmatchedPath
	}
}

// mayHaveFindings reports whether the scanner may report a finding in the text of a file on disk. A scanner
// reports a value where it is used, so an override file that sets only variables and locals has no findings
// of its own, except for secrets.
func mayHaveFindings(t *twin.Twin, source string) bool {
	if t.Tool.Secrets || !hclmerge.IsOverride(path.Base(source)) {
		return true
	}
	isInSource := func(r hcl.Range) bool { return r.Filename == source }
	for _, c := range t.Plan.Changes(path.Dir(source)) {
		isValue := strings.HasPrefix(c.Address, "var.") || strings.HasPrefix(c.Address, "local.")
		if !isValue && slices.ContainsFunc(c.Used, isInSource) {
			return true
		}
	}
	return false
}
