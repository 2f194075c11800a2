package audit

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// checkPaths tells of the paths on the command line that lead past the view.
func checkPaths(t *twin.Twin) (diags hcl.Diagnostics) {
	if t.Tool.Remote != "" {
		diags = append(diags, diagnostic.Warning(diagnostic.New(hclmerge.CodeOutsideView,
			"The scanner fetches this repository itself, so no override in it is merged. Clone it, and scan the clone.")))
	}
	named := map[string]bool{}
	for _, v := range t.Tool.Values(scanner.MaybePath) {
		name, _ := t.Stat(v)
		named[name] = true
	}
	for _, v := range t.Tool.Values(scanner.MaybePath, scanner.Scan, scanner.Report) {
		name, info := t.Stat(v)
		isUnnamed := func(primary string) bool {
			return !named[primary] && !named[t.Plan.Sources(primary)[0]] && !named[path.Dir(name)]
		}
		switch {
		case info == nil || t.Root == "":
		case v.Role == scanner.MaybePath && t.Plan.Hides(name) && slices.ContainsFunc(t.Plan.MergedInto(name), isUnnamed):
			diags = append(diags, diagnostic.In(hclmerge.CodeOutsideView, name,
				"The scanner gets this file empty, since its text is in the files that it is merged into. Name those too, or their directory."))
		case v.Role == scanner.Scan && t.Tool.OneTarget && t.Plan.Replaced(name) != "":
			diags = append(diags, diagnostic.Warning(diagnostic.In(hclmerge.CodeOutsideView, name,
				"What overrides replace in this file is not searched for secrets. Scan its directory.")))
		case v.Role == scanner.Report && info.Mode()&fs.ModeNamedPipe != 0 && !strings.HasPrefix(v.Text, "/dev/std"):
			diags = append(diags, diagnostic.New(hclmerge.CodeUnmappedReport, v.String()+" names a pipe. Have the report written to a file, or to standard output."))
		}
	}
	return diags
}
