package overlayfs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// In a base, the engine refuses an input that the called module does not declare. In an override it
// drops it without a word. Only a view of both directories can tell.

// metaArguments are the names in a module block that are not inputs.
var metaArguments = []string{"source", "version", "count", "for_each", "providers", "depends_on", "lifecycle", "ignore_nested_deprecations", "_"}

// input returns the name that a change sets and the directory of the called module, if it is an input
// of a module on disk. Otherwise it returns "".
func (g *graph) input(c hclmerge.Change) (name, callee string) {
	parts := strings.Split(c.Address, ".")
	if len(parts) != 3 || parts[0] != "module" || slices.Contains(metaArguments, parts[2]) || g.callees[[2]string{c.Dir, parts[1]}] == "" {
		return "", ""
	}
	return parts[2], g.callees[[2]string{c.Dir, parts[1]}]
}

// unknownInput is like input for one that the module lacks, and returns the module's variables.
func (g *graph) unknownInput(c hclmerge.Change) (name string, variables []string) {
	name, callee := g.input(c)
	if name == "" {
		return "", nil
	}
	variables, isWhole := g.Variables(callee)
	if !isWhole || slices.Contains(variables, name) {
		return "", nil
	}
	return name, variables
}

// completeInputs adds to some changes what only the called modules know.
func (g *graph) completeInputs(changes []hclmerge.Change) {
	for i, c := range changes {
		if name, callee := g.input(c); name != "" {
			changes[i].Sensitive = g.IsSensitive(callee, name)
		}
		if name, _ := g.unknownInput(c); name != "" {
			changes[i].Unused = slices.Concat(c.Unused, c.Used)
			changes[i].Used, changes[i].Ignored, changes[i].Same = nil, slices.Clone(changes[i].Unused), false
		}
	}
}

// checkInputs warns of each unknown input that an override sets in a directory.
func (g *graph) checkInputs(dir string) (diags hcl.Diagnostics) {
	for _, c := range g.changesIn(dir) {
		name, variables := g.unknownInput(c)
		if name == "" {
			continue
		}
		remedy := "Declare it there, or delete it here."
		distance := func(other string) int { return levenshtein.Distance(name, other, nil) }
		if len(variables) > 0 {
			remedy = fmt.Sprintf("The nearest name is %.100q.", slices.MinFunc(variables, func(a, b string) int { return distance(a) - distance(b) }))
		}
		diags = append(diags, diagnostic.At(hclmerge.CodeUnknownArgument, c.Ignored[len(c.Ignored)-1],
			fmt.Sprintf("The called module has no variable %.100q, so the engine silently ignores this override. %s", name, remedy)))
	}
	return diags
}
