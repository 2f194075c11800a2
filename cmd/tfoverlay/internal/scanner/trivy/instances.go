package trivy

import (
	"bytes"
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

// On disk, Trivy checks a base and its override as two blocks. In the view they are one block, under one
// count or for_each, and Trivy checks none of it unless it works out an instance. So a finding is lost if
// all of these hold:
//
//  1. Trivy has no instance of the finding's block in the view, or none of a call that leads there.
//  2. Trivy has the finding on disk.
//  3. The finding is true of the merged block, which Trivy shows once the repetition is taken away.
//
// Each takes a probe, and most runs need none.

// dirsWithDoubtfulInstances returns the modules with a block whose repetition Trivy may not work out, and
// that an override bears on. IsOverridden has the directories with override files.
func dirsWithDoubtfulInstances(t *twin.Twin, isOverridden map[string]bool) (dirs []string) {
	if len(isOverridden) == 0 {
		return nil
	}
	hasUnreadTfvars := slices.ContainsFunc(t.Plan.Dirs(), func(d *plan.Dir) bool { return unreadTfvars(t, d.Name) != "" })
	// An override may change what a module gets from its callers, or from the modules that it calls.
	callees := plan.Graph{}
	for _, d := range t.Plan.Dirs() {
		callees.AddCallees(t.Plan.Plan, d)
	}
	withCallers := callees.Reversed().Reachable(slices.Collect(maps.Keys(isOverridden)))
	related := callees.Reachable(slices.Collect(maps.Keys(withCallers)))
	for _, d := range t.Plan.Dirs() {
		if !related[d.Name] || d.IsWithheld {
			continue
		}
		isDoubtful := func(name string) bool { return hasDoubtfulInstances(t, name, hasUnreadTfvars) }
		if slices.ContainsFunc(t.Plan.Primaries(d.Name), isDoubtful) {
			dirs = append(dirs, d.Name)
		}
	}
	return dirs
}

// hasDoubtfulInstances reports whether a file of the view has a repeated block that an override edits, or
// whose repetition depends on an override. Trivy takes a count that it cannot evaluate for 1, so a count
// matters only if Trivy lacks a tfvars file.
func hasDoubtfulInstances(t *twin.Twin, name string, countMatters bool) bool {
	blocks, _ := outline.Read(name, t.Plan.File(name).Text) // Trivy drops a file with a fault on disk too.
	for _, b := range blocks {
		if b.Type != "resource" && b.Type != "module" {
			continue
		}
		body := b.Parse()
		if body == nil {
			return hasOverride(t, name)
		}
		repetition := body.Attributes["for_each"]
		if repetition == nil && countMatters {
			repetition = body.Attributes["count"]
		}
		if repetition == nil {
			continue
		}
		if _, isLiteral := repetition.Expr.(*hclsyntax.LiteralValueExpr); isLiteral {
			continue
		}
		if isEdited(t, name, b) || dependsOnOverride(t, name, b, repetition) {
			return true
		}
	}
	return false
}

// isEdited reports whether an override sets anything in a block.
func isEdited(t *twin.Twin, name string, b outline.Block) bool {
	if !hasOverride(t, name) {
		return false
	}
	for _, source := range t.Plan.Sources(name) {
		if !hclmerge.IsOverride(path.Base(source)) {
			continue
		}
		overrides, _ := outline.Read(source, t.Plan.TextOnDisk(source)) // The merge has parsed this file.
		if slices.ContainsFunc(overrides, func(override outline.Block) bool { return override.Address() == b.Address() }) {
			return true
		}
	}
	return false
}

func dependsOnOverride(t *twin.Twin, name string, b outline.Block, repetition *hclsyntax.Attribute) bool {
	at := hcl.Range{Filename: t.Plan.Sources(name)[0]} // In JSON we have no line, so take the whole file.
	if b.First > 0 {
		line := hcl.Pos{Line: repetition.Range().Start.Line}
		at = hcl.Range{Filename: name, Start: line, End: line}
	}
	if view := t.Plan.File(name).View; view != nil && b.First > 0 {
		at, _ = view.Origin(at) // The view has served that line.
	}
	return slices.ContainsFunc(t.Trees, func(tree string) bool { return len(t.Plan.View.Causes(tree, at)) > 0 })
}

// removeRepetition takes count and for_each out of each block of a twin that has one of some addresses.
func removeRepetition(t *twin.Twin, addresses map[string]bool) {
	for name, f := range t.Plan.Files {
		if path.Ext(name) != ".tf" || t.Plan.Dir(path.Dir(name)).IsWithheld {
			continue
		}
		blocks, _ := outline.Read(name, f.Text) // Trivy drops a file with a fault anyway.
		edited := bytes.Clone(f.Text)
		for _, b := range blocks {
			if !addresses[b.Address()] {
				continue
			}
			body := b.Parse()
			for _, argument := range []string{"count", "for_each"} {
				if body != nil && body.Attributes[argument] != nil {
					b.Blank(body.Attributes[argument], edited)
				}
			}
		}
		f.Text = edited
	}
}
