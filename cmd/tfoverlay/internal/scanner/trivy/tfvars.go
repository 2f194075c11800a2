package trivy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// Trivy reads a tfvars file only if --tf-vars names it. That holds even for terraform.tfvars and the other files
// that the engine loads automatically.

// unreadTfvars returns a tfvars file that the engine loads for the root module in dir, but that Trivy is not
// given. It returns "" if there is no such file.
func unreadTfvars(t *twin.Twin, dir string) string {
	if !t.Plan.Lists(dir) || t.Plan.IsCalled(dir) || names.InDataDir(dir) {
		return ""
	}
	for _, f := range t.Plan.Dir(dir).Files {
		if name := path.Join(dir, f.Name); names.IsAutoTfvars(f.Name) && !slices.Contains(t.Inputs, name) {
			return name
		}
	}
	return ""
}

// checkTfvars returns an error for each overridden default that Trivy uses as the variable's value, though a
// tfvars file gives the variable a different value.
func checkTfvars(t *twin.Twin) (diags hcl.Diagnostics) {
	valuesIn := func(name string) map[string][]byte { return outline.Arguments(name, t.Plan.TextOnDisk(name)) }
	for _, d := range t.Plan.Dirs() {
		if !d.Merged() || unreadTfvars(t, d.Name) == "" {
			continue
		}
		for _, c := range t.Plan.Changes(d.Name) {
			if c.BeatenBy == nil {
				continue
			}
			variable := strings.TrimSuffix(strings.TrimPrefix(c.Address, "var."), ".default")
			deployed := valuesIn(c.BeatenBy.Filename)[variable]
			agrees := outline.Essence(deployed) == outline.Essence(defaultAt(t, c.Used[0]))
			isGiven := slices.ContainsFunc(t.Inputs, func(name string) bool { return valuesIn(name)[variable] != nil })
			if !agrees && !isGiven {
				detail := fmt.Sprintf("The scanner takes this default for the value, but %s beats it. "+
					"Give the scanner --tf-vars %[1]s.",
					t.Shown(c.BeatenBy.Filename))
				diags = append(diags, diagnostic.At(hclmerge.CodeOutsideView, c.Used[0], detail))
			}
		}
	}
	return diags
}

// defaultAt returns the text of a variable's default value, given the range of the "default" argument on disk.
func defaultAt(t *twin.Twin, at hcl.Range) []byte {
	argument := at.SliceBytes(t.Plan.TextOnDisk(at.Filename))
	if path.Ext(at.Filename) == ".json" {
		argument = slices.Concat([]byte("{"), argument, []byte("}"))
	}
	return outline.Arguments(at.Filename, argument)["default"]
}
