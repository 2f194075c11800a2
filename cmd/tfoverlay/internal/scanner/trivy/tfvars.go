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

// Trivy reads no tfvars file unless --tf-vars names it, not even those that the engine loads by itself.

// unreadTfvars returns a tfvars file that the engine loads for a root module, and that Trivy is not
// given, or "".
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

// checkTfvars returns an error for each overridden default that Trivy takes for the variable's value,
// though a tfvars file gives the variable another.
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
			agrees := outline.Essence(valuesIn(c.BeatenBy.Filename)[variable]) == outline.Essence(defaultAt(t, c.Used[0]))
			isGiven := slices.ContainsFunc(t.Inputs, func(name string) bool { return valuesIn(name)[variable] != nil })
			if !agrees && !isGiven {
				diags = append(diags, diagnostic.At(hclmerge.CodeOutsideView, c.Used[0], fmt.Sprintf(
					"The scanner takes this default for the value, but %s beats it. Give the scanner --tf-vars %[1]s.", t.Shown(c.BeatenBy.Filename))))
			}
		}
	}
	return diags
}

// defaultAt returns the value of the argument default, given its range on disk.
func defaultAt(t *twin.Twin, at hcl.Range) []byte {
	argument := at.SliceBytes(t.Plan.TextOnDisk(at.Filename))
	if path.Ext(at.Filename) == ".json" {
		argument = slices.Concat([]byte("{"), argument, []byte("}"))
	}
	return outline.Arguments(at.Filename, argument)["default"]
}
