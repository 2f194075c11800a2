package hclmerge

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// tfvars returns where each variable is set in the tfvars files that the engine loads automatically. The key
// is the address of the variable's default. If several files set a variable, the place is the one that wins.
func (d directory) tfvars() map[string]hcl.Range {
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(d.entries)), func(name string) bool { return !names.IsAutoTfvars(name) })
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(names.TfvarsRank(a), names.TfvarsRank(b)) })
	set := map[string]hcl.Range{}
	for f := range d.readable(files) {
		items, _ := tree.TopLevel(f, nil) // The engine refuses a file with an error, and says so itself.
		for _, n := range items {
			set["var."+n.Name+".default"] = n.Header.Range()
		}
	}
	return set
}

// beatenDefaults warns of each overridden default that is never used, because a tfvars file sets the variable.
func (m *Module) beatenDefaults() (diags diag.List) {
	if len(m.cache.dir.tfvars()) == 0 {
		return nil
	}
	for _, c := range m.Explain() {
		if c.BeatenBy == nil {
			continue
		}
		used := c.Used[0]
		for _, f := range m.cache.overrides {
			if f.Name == used.Filename {
				name := f.Span(used.Start.Byte, used.Start.Byte+len("default"))
				diags.Add(diag.BeatenByTfvars(name, *c.BeatenBy))
			}
		}
	}
	return diags
}
