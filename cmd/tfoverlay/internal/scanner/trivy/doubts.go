package trivy

import (
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// doubts says where Trivy may pass over something that an override changes, as far as the parser can tell.
// Most runs have no doubts, and so need no probe.
type doubts struct {
	// dirs has the modules to probe.
	dirs []string
	// guessed holds the address of each block whose count or for_each is not fixed (see fixed.go). If Trivy finds
	// no instance of such a block, Trivy is only guessing.
	guessed map[string]bool
}

// A doubter collects the doubts about a twin.
type doubter struct {
	doubts
	twin   *twin.Twin
	values *fixedValues
	// lacksTfvars says that some root module has a tfvars file that Trivy is not given.
	lacksTfvars bool
}

func findDoubts(t *twin.Twin) doubts {
	d := doubter{twin: t, doubts: doubts{guessed: map[string]bool{}}}
	var overridden []string
	for _, name := range t.ChangedFiles() {
		if !hasOverride(t, name) {
			continue
		}
		overridden = append(overridden, path.Dir(name))
		if mayBeDropped(t, name) {
			d.dirs = append(d.dirs, path.Dir(name))
		}
	}
	if len(overridden) > 0 {
		d.examineModules(overridden)
	}
	return d.doubts
}

// examineModules looks for count and for_each in each module that is deployed together with an overridden module.
// An override may change the values that a module gets from its callers, or from the modules that it calls.
func (d *doubter) examineModules(overridden []string) {
	p := d.twin.Plan
	callees := plan.Graph{}
	for _, dir := range p.Dirs() {
		callees.AddCallees(p.Plan, dir)
		if unreadTfvars(d.twin, dir.Name) != "" {
			d.lacksTfvars = true
		}
	}
	callers := callees.Reversed()
	d.values = &fixedValues{plan: p.Plan, callers: callers, answers: map[namedValue]bool{}}
	withCallers := callers.Reachable(overridden)
	isRelated := callees.Reachable(slices.Collect(maps.Keys(withCallers)))
	for _, dir := range p.Dirs() {
		if !isRelated[dir.Name] || dir.IsWithheld {
			continue
		}
		for _, name := range p.Primaries(dir.Name) {
			d.examineFile(name)
		}
	}
}

func (d *doubter) examineFile(name string) {
	blocks, _ := outline.Read(name, d.twin.Plan.File(name).Text) // Trivy drops a file with a syntax error on disk too.
	for _, b := range blocks {
		if b.Type != "resource" && b.Type != "data" && b.Type != "module" {
			continue
		}
		body := b.Parse()
		if body == nil {
			if hasOverride(d.twin, name) {
				d.dirs = append(d.dirs, path.Dir(name))
			}
			continue
		}
		d.examineRepetition(name, b, body)
		d.examineDynamicBlocks(name, b, body)
	}
}

// examineRepetition doubts a block with count or for_each, if an override edits the block or changes
// the value of that argument.
func (d *doubter) examineRepetition(name string, b outline.Block, body *hclsyntax.Body) {
	repetition, hasForEach := body.Attributes["for_each"]
	if !hasForEach {
		repetition = body.Attributes["count"]
	}
	if repetition == nil {
		return
	}
	if _, isLiteral := repetition.Expr.(*hclsyntax.LiteralValueExpr); isLiteral {
		return
	}
	isFixed := d.values.isFixed(path.Dir(name), repetition.Expr)
	if !hasForEach && isFixed && !d.lacksTfvars {
		return // If Trivy cannot evaluate a count, it assumes 1.
	}
	if !isEdited(d.twin, name, b) && !dependsOnOverride(d.twin, name, b, repetition) {
		return
	}
	d.dirs = append(d.dirs, path.Dir(name))
	if !isFixed {
		d.guessed[b.Address()] = true
	}
}

// examineDynamicBlocks doubts a block if an override changes the for_each of a dynamic block within it.
func (d *doubter) examineDynamicBlocks(name string, b outline.Block, body *hclsyntax.Body) {
	for _, nested := range body.Blocks {
		forEach := nested.Body.Attributes["for_each"]
		if nested.Type == "dynamic" && forEach != nil && dependsOnOverride(d.twin, name, b, forEach) {
			d.dirs = append(d.dirs, path.Dir(name))
			return
		}
		d.examineDynamicBlocks(name, b, nested.Body)
	}
}

// hasOverride reports whether a file of the view has text from an override file.
func hasOverride(t *twin.Twin, name string) bool {
	return slices.ContainsFunc(t.Plan.Sources(name), isOverrideFile)
}

func isOverrideFile(name string) bool { return hclmerge.IsOverride(path.Base(name)) }

// isEdited reports whether an override sets anything in a block of a file of the view.
func isEdited(t *twin.Twin, name string, b outline.Block) bool {
	hasSameAddress := func(override outline.Block) bool { return override.Address() == b.Address() }
	for _, source := range t.Plan.Sources(name) {
		if !isOverrideFile(source) {
			continue
		}
		overrides, _ := outline.Read(source, t.Plan.TextOnDisk(source)) // The merge has parsed this file.
		if slices.ContainsFunc(overrides, hasSameAddress) {
			return true
		}
	}
	return false
}

// dependsOnOverride reports whether any override is a cause of an argument within a block.
func dependsOnOverride(t *twin.Twin, name string, b outline.Block, argument *hclsyntax.Attribute) bool {
	at := placeOnDisk(t, name, b, argument)
	return slices.ContainsFunc(t.Trees, func(tree string) bool { return len(t.Plan.View.Causes(tree, at)) > 0 })
}

// placeOnDisk returns the line of an argument. In JSON the line is not known, so it returns the whole file.
func placeOnDisk(t *twin.Twin, name string, b outline.Block, argument *hclsyntax.Attribute) hcl.Range {
	if b.First == 0 {
		return hcl.Range{Filename: t.Plan.Sources(name)[0]}
	}
	line := hcl.Pos{Line: argument.Range().Start.Line}
	at := hcl.Range{Filename: name, Start: line, End: line}
	if view := t.Plan.File(name).View; view != nil {
		at, _ = view.Origin(at) // The line is from the view's own text, so it has an origin.
	}
	return at
}
