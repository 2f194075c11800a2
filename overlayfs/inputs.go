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

// In a base, the engine refuses an input that the called module does not declare. In an override, the
// engine silently drops such an input. The merge sees only one directory, so this file finds those inputs.

// metaArguments are the names in a module block that are not inputs.
var metaArguments = []string{"source", "version", "count", "for_each", "providers", "depends_on", "lifecycle", "ignore_nested_deprecations", "_"}

// input returns the name of the input that a change sets, and the directory of the called module. It
// returns "" unless the change sets an input of a module that is on disk.
func (g *graph) input(c hclmerge.Change) (name, callee string) {
	parts := strings.Split(c.Address, ".") // module.CALL.INPUT
	if len(parts) != 3 || parts[0] != "module" || slices.Contains(metaArguments, parts[2]) {
		return "", ""
	}
	callee = g.callees[moduleBlock{c.Dir, parts[1]}]
	if callee == "" {
		return "", ""
	}
	return parts[2], callee
}

// unknownInput returns the name of the input that a change sets, if the called module does not declare
// it. It also returns the variables that the module does declare.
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
			// The engine ignores every value of this input.
			changes[i].Used = nil
			changes[i].Unused = slices.Concat(c.Unused, c.Used)
			changes[i].Ignored = slices.Concat(c.Unused, c.Used)
			changes[i].Same = false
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
		if len(variables) > 0 {
			remedy = fmt.Sprintf("The nearest name is %.100q.", nearest(name, variables))
		}
		detail := fmt.Sprintf("The called module has no variable %.100q, so the engine silently ignores this override. %s", name, remedy)
		lastOverride := c.Ignored[len(c.Ignored)-1]
		diags = append(diags, diagnostic.At(hclmerge.CodeUnknownArgument, lastOverride, detail))
	}
	return diags
}

// nearest returns the candidate that is spelled most like a name.
func nearest(name string, candidates []string) string {
	distance := func(candidate string) int { return levenshtein.Distance(name, candidate, nil) }
	return slices.MinFunc(candidates, func(a, b string) int { return distance(a) - distance(b) })
}
