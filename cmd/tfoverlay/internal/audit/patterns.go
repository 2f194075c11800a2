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

// checkPatterns tells of each list of patterns that treats a file of the view and one that it is made
// of differently, where the twin could not make up for that.
func checkPatterns(t *twin.Twin) (diags hcl.Diagnostics) {
	for _, list := range t.Tool.PatternLists() {
		matching := func(name string) int {
			return slices.IndexFunc(list, func(v scanner.Value) bool { return t.Matches(v, name) })
		}
		for name, f := range t.Plan.Files {
			if f.View == nil {
				continue
			}
			sources, inView := t.Plan.Sources(name), matching(name)
			if inView < 0 && !list[0].IsFixed() && strings.HasPrefix(name, sources[0]) {
				inView = matching(sources[0]) // The twin extends that pattern to the new name.
			}
			for _, source := range sources {
				if onDisk := matching(source); onDisk < 0 != (inView < 0) {
					diags = append(diags, mismatch(t, list[max(onDisk, inView)], source, f.Name, inView >= 0))
				}
			}
		}
	}
	return diags
}

// mismatch is for a pattern that names either a file on disk, or the file of the view that holds its
// text. That is an error if the scanner then finds less than on disk.
func mismatch(t *twin.Twin, v scanner.Value, source, holder string, matchesHolder bool) *hcl.Diagnostic {
	// A scanner reports a value where it is used, so an overridden variable or local has no findings of its own.
	mayHaveFindings := func(c hclmerge.Change) bool {
		isValue := strings.HasPrefix(c.Address, "var.") || strings.HasPrefix(c.Address, "local.")
		return !isValue && slices.ContainsFunc(c.Used, func(r hcl.Range) bool { return r.Filename == source })
	}
	code := hclmerge.CodeUnmatchedPath
	switch findsLess := matchesHolder != (v.Role == scanner.Select); {
	case !findsLess:
	case v.Role != scanner.Waive:
		code = hclmerge.CodeNotScanned
	case t.Tool.Secrets || !hclmerge.IsOverride(path.Base(source)) || slices.ContainsFunc(t.Plan.Changes(path.Dir(source)), mayHaveFindings):
		code = hclmerge.CodeWaiverWidened
	}
	return diagnostic.In(code, source, fmt.Sprintf("The view has the text of this file in %s, and %s matches only one of the two. Make it match both or neither.", holder, v))
}
