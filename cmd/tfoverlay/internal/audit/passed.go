package audit

import (
	"os"
	"path"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// checkPassedOver returns an error for each file with merged or converted text that the scanner does
// not read.
func checkPassedOver(t *twin.Twin) (diags hcl.Diagnostics) {
	for _, name := range t.ChangedFiles() {
		sources := t.Plan.Sources(name)
		if why := t.PassesOver(name, sources, t.Plan.IsCalled(path.Dir(name))); why != "" {
			diags = append(diags, diagnostic.In(hclmerge.CodeNotScanned, sources[0], why))
		}
	}
	return diags
}

// InitRemedy ends the message about a module with override files that a scanner has downloaded.
const InitRemedy = ", and read it without its overrides. Run terraform init first, and do not have the scanner skip .terraform."

// Downloads returns an error for each directory into which the scanner has downloaded a module with
// override files. The scanner must have ended.
func Downloads(t *twin.Twin) (diags hcl.Diagnostics) {
	for _, name := range t.Names(scanner.Download) {
		if file := disk.Find(os.DirFS(t.Path(name)), hclmerge.IsOverride); file != "" {
			detail := "The scanner downloaded the module that has this file" + InitRemedy
			diags = append(diags, diagnostic.In(hclmerge.CodeOutsideView, path.Join(name, file), detail))
		}
	}
	return diags
}
