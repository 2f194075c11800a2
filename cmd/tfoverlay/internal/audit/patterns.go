package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
)

// checkPatterns tells of each list of patterns that treats a file of the view and one that it is made
// of differently, where the twin could not make up for that.
func checkPatterns(t *twin.Twin) (diags hcl.Diagnostics) {
	for _, list := range t.Tool.PatternLists() {
		matching := func(name string) int {
			return slices.IndexFunc(list, func(v tool.Value) bool { return t.Matches(v, name) })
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
					v := list[max(onDisk, inView)]
					diags = append(diags, diagnostic.In(hclmerge.CodeUnmatchedPath, source, fmt.Sprintf(
						"The view has the text of this file in %s, and %s matches only one of the two. Make it match both or neither.", f.Name, v)))
				}
			}
		}
	}
	return diags
}
