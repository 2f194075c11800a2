package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/revision"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
)

// checkOut writes a commit of the work tree top to a new directory in temp, less some files. It has
// the directories that [scopeOf] gives, and all that the commit's own files lead to.
func checkOut(top, commit, temp string, dirs map[string]bool, without map[string]bool, looksAtDisk bool) (*revision.Checkout, error) {
	root, err := os.MkdirTemp(temp, "commit")
	if err != nil {
		return nil, err
	}
	c := revision.NewCheckout(top, commit, root, without)
	for _, dir := range slices.Sorted(maps.Keys(dirs)) { // One listing of a tree then serves all within it.
		c.Want(dir, dirs[dir])
	}
	if err := c.Write(looksAtDisk); err != nil {
		return nil, about("cannot check out the base", err)
	}
	return c, nil
}

// in returns the options for reading a mirror of the disk.
func (o options) in(mirror string) *options {
	o.mirror = mirror
	return &o
}

// scopeOf returns the real path of each directory of a plan, and whether the plan has all below it.
func scopeOf(p *plan.Plan) map[string]bool {
	dirs := map[string]bool{}
	for _, d := range p.Dirs() {
		dirs[p.OnDisk(d.Name)] = d.Deep
	}
	return dirs
}

// maskedEdits warns of each item that has been edited since the base, though an override replaces it.
// Its author will take the edit for deployed. The names are those of work.
func maskedEdits(base, work *plan.Plan, mirror string) (diags hcl.Diagnostics) {
	for _, d := range work.Dirs() {
		inBase, _ := base.NameOf(disk.Mirrored(mirror, work.OnDisk(d.Name)))
		if !d.Merged() || !base.Lists(inBase) {
			continue
		}
		before := map[string][]string{} // by address, the texts that it had
		textOf := itemTexts(base)
		for _, c := range base.Changes(inBase) {
			for _, r := range slices.Concat(c.Unused, c.Used) {
				before[c.Address] = append(before[c.Address], textOf(r))
			}
		}
		textOf = itemTexts(work)
		for _, c := range work.Changes(d.Name) {
			for _, r := range c.Unused {
				texts, wasOverridden := before[c.Address]
				if wasOverridden && len(c.Used) > 0 && !slices.Contains(c.Ignored, r) && !slices.Contains(texts, textOf(r)) {
					diags = append(diags, diagnostic.At(hclmerge.CodeNoEffect, r, fmt.Sprintf(
						"This edit is not deployed, since %s:%d replaces %s. Make the change there.", path.Base(c.Used[0].Filename), c.Used[0].Start.Line, c.Address)))
				}
			}
		}
	}
	for _, d := range diags {
		d.Summary = "Edit is overridden"
	}
	return work.WithoutAccepted(diags)
}

// itemTexts returns a function that gives the text at a range on disk, without its layout.
func itemTexts(p *plan.Plan) func(hcl.Range) string {
	files := map[string][]byte{}
	return func(r hcl.Range) string {
		if files[r.Filename] == nil {
			files[r.Filename] = disk.ReadRegular(p.OnDisk(r.Filename))
		}
		return string(bytes.Join(bytes.Fields(r.SliceBytes(files[r.Filename])), nil))
	}
}

// ofBase turns the errors of the base into warnings, and drops its warnings.
func (o *options) ofBase(diags hcl.Diagnostics, outcome string) (warnings hcl.Diagnostics) {
	for _, d := range o.unignored(diags) {
		if d.Severity == hcl.DiagError {
			d.Summary = "The base has an error, " + outcome + ": " + d.Summary
			warnings = append(warnings, diagnostic.Warning(d))
		}
	}
	return warnings
}
