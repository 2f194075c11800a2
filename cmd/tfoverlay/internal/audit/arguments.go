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

// checkPaths returns diagnostics for the paths on the command line that bypass the view or the mapping
// of reports.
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
		if info == nil || t.Root == "" {
			continue
		}
		switch {
		case v.Role == scanner.MaybePath && isMergedIntoUnnamed(t, name, named):
			diags = append(diags, diagnostic.In(hclmerge.CodeOutsideView, name,
				"The scanner gets this file empty, since its text is in the files that it is merged into. "+
					"Name those too, or their directory."))
		case v.Role == scanner.Scan && t.Tool.OneTarget && t.Plan.Replaced(name) != "":
			diags = append(diags, diagnostic.Warning(diagnostic.In(hclmerge.CodeOutsideView, name,
				"What overrides replace in this file is not searched for secrets. Scan its directory.")))
		case v.Role == scanner.Report && info.Mode()&fs.ModeNamedPipe != 0 && !strings.HasPrefix(v.Text, "/dev/std"):
			diags = append(diags, diagnostic.New(hclmerge.CodeUnmappedReport,
				v.String()+" names a pipe. Have the report written to a file, or to standard output."))
		}
	}
	return diags
}

// isMergedIntoUnnamed reports whether the view hides a file, and has its text in a primary that no argument
// names. An argument can name a primary by its name in the view, its name on disk, or its directory.
func isMergedIntoUnnamed(t *twin.Twin, name string, named map[string]bool) bool {
	if !t.Plan.Hides(name) || named[path.Dir(name)] {
		return false
	}
	return slices.ContainsFunc(t.Plan.MergedInto(name), func(primary string) bool {
		onDisk := t.Plan.Sources(primary)[0]
		return !named[primary] && !named[onDisk]
	})
}
