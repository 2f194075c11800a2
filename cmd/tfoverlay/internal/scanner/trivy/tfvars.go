package trivy

import (
	"bytes"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/core/names"
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
)

// unreadTfvars returns a tfvars file that the engine loads for a root module, and that the scanner is
// not given, or "".
func unreadTfvars(t *twin.Twin, dir string) string {
	if t.Plan.IsCalled(dir) || names.InDataDir(dir) {
		return ""
	}
	for _, f := range t.Plan.Dir(dir).Files {
		if name := path.Join(dir, f.Name); names.IsAutoTfvars(f.Name) && !slices.Contains(t.Inputs, name) {
			return name
		}
	}
	return ""
}

// checkTfvars returns an error for each overridden default that the scanner takes for the variable's
// value, though a tfvars file gives it another.
func checkTfvars(t *twin.Twin) (diags hcl.Diagnostics) {
	textOf := t.Plan.TextOnDisk
	valueIn := func(item []byte) string { return string(bytes.TrimSpace(item[bytes.IndexAny(item, "=:")+1:])) }
	agrees := func(c hclmerge.Change) bool { // It can tell only for a value of one line.
		rest := hcl.Range{Start: c.BeatenBy.Start, End: hcl.Pos{Byte: math.MaxInt}}.SliceBytes(textOf(c.BeatenBy.Filename))
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		return valueIn(line) == valueIn(c.Used[0].SliceBytes(textOf(c.Used[0].Filename)))
	}
	for _, d := range t.Plan.Dirs() {
		if !d.Merged() || unreadTfvars(t, d.Name) == "" {
			continue
		}
		for _, c := range t.Plan.Changes(d.Name) {
			if c.BeatenBy == nil || agrees(c) {
				continue
			}
			setsIt := regexp.MustCompile(`(?m)(^\x{feff}?|[{,]\s*"|^\s*")` + regexp.QuoteMeta(strings.Split(c.Address, ".")[1]) + `"?\s*[=:]`)
			if !slices.ContainsFunc(t.Inputs, func(name string) bool { return setsIt.Match(textOf(name)) }) {
				diags = append(diags, diagnostic.At(hclmerge.CodeOutsideView, c.Used[0], fmt.Sprintf(
					"The scanner takes this default for the value, but %s beats it. Give the scanner --tf-vars %[1]s.", t.Plan.Rel(t.Dir, c.BeatenBy.Filename))))
			}
		}
	}
	return diags
}
