package trivy

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
)

// A site is a block in the modules of one root module. Its address has no instance keys.
type site struct{ root, address string }

// A hole is a check that fails for a block.
type hole struct {
	check string
	site
}

func holeOf(f scanner.Finding) hole {
	outermost := f.Place
	if len(f.Callers) > 0 {
		outermost = f.Callers[len(f.Callers)-1]
	}
	block := cmp.Or(f.Block, outline.AddressInHeader(f.Subject))
	return hole{f.Check, site{path.Dir(outermost.Path), withoutKeys(f.Calls + block)}}
}

func (a *answer) holes() map[hole]bool {
	holes := map[hole]bool{}
	for _, f := range a.findings {
		holes[holeOf(f)] = true
	}
	return holes
}

// A gap is a block of which Trivy has no instance, though Terraform may have some.
type gap struct {
	site
	// tfvars is the file that Trivy lacks, if it has worked out no instance. It is "" if Trivy cannot
	// evaluate the for_each.
	tfvars string
}

// covers reports whether a hole is in the block of a gap, or in a module that this block calls.
func (g gap) covers(h hole) bool {
	return g.root == h.root && strings.HasPrefix(h.address+".", g.address+".")
}

// block returns the address of the gap's block within its own module.
func (g gap) block() string {
	steps := strings.Split(g.address, ".")
	return strings.Join(steps[max(len(steps)-2, 0):], ".")
}

func gapsIn(view *answer) (gaps []gap) {
	for _, u := range unexpandedIn(view.log) {
		g := gap{site: u.site}
		if !u.isUnknown && len(view.Twin.Scanned) > 0 {
			g.tfvars = unreadTfvars(view.Twin, path.Join(view.Twin.Scanned[0], u.root))
		}
		if u.isUnknown || g.tfvars != "" {
			gaps = append(gaps, g)
		}
	}
	return gaps
}

// checkInstances returns an error for each finding on disk that is lost in the view for lack of an instance.
func (p prober) checkInstances(ctx context.Context, view *answer) (diags hcl.Diagnostics, err error) {
	gaps := gapsIn(view)
	if len(gaps) == 0 {
		return nil, nil
	}
	gapOf := func(f scanner.Finding) int {
		h := holeOf(f)
		return slices.IndexFunc(gaps, func(g gap) bool { return g.covers(h) })
	}
	onDisk, err := p.probe(ctx, asOnDisk)
	if err != nil {
		return nil, err
	}
	inView := view.holes()
	lost := slices.DeleteFunc(onDisk.findings, func(f scanner.Finding) bool { return !f.IsTerraform || inView[holeOf(f)] || gapOf(f) < 0 })
	if len(lost) == 0 {
		return nil, nil
	}
	blocks := map[string]bool{}
	for _, g := range gaps {
		blocks[g.block()] = true
	}
	unrepeated, err := p.probe(ctx, variant{unrepeated: blocks})
	if err != nil {
		return nil, err
	}
	isTrue := unrepeated.holes()
	// The text of an override, and then that of an argument, shows best where a hole is.
	slices.SortStableFunc(lost, func(a, b scanner.Finding) int { return cmp.Compare(rankOf(a), rankOf(b)) })
	for _, f := range lost {
		if h := holeOf(f); isTrue[h] {
			delete(isTrue, h)
			diags = append(diags, p.explainLost(f, p.placeOf(f, onDisk), gaps[gapOf(f)]))
		}
	}
	return diags, nil
}

func rankOf(f scanner.Finding) int {
	switch {
	case !f.IsOfItem:
		return 2
	case !hclmerge.IsOverride(path.Base(f.Path)):
		return 1
	}
	return 0
}

// placeOf returns the item of an override that a finding on disk is in, or else the finding's own lines.
// In a module that Trivy has fetched, it returns the nearest call.
func (p prober) placeOf(f scanner.Finding, onDisk *answer) hcl.Range {
	var at hcl.Range
	for _, place := range slices.Backward(append([]scanner.Place{f.Place}, f.Callers...)) {
		reported := locate.Reported{Path: place.Path, Start: hcl.Pos{Line: place.First}, End: hcl.Pos{Line: place.Last}}
		if origin, ok := onDisk.Locator.Locate(reported); ok {
			at = origin.Range
		}
	}
	for _, c := range p.scan.Twin.Plan.Changes(path.Dir(at.Filename)) {
		for _, item := range c.Used {
			if item.Filename == at.Filename && item.Start.Line <= at.Start.Line && at.End.Line <= item.End.Line {
				return item
			}
		}
	}
	return withOffsets(at, p.scan.Twin.Plan.TextOnDisk(at.Filename))
}

// withOffsets points a range at the first word of its first line, where a comment can accept it.
func withOffsets(at hcl.Range, text []byte) hcl.Range {
	lines := bytes.SplitAfterN(text, []byte("\n"), max(at.Start.Line, 1))
	rest := lines[len(lines)-1]
	indent := len(rest) - len(bytes.TrimLeft(rest, " \t"))
	at.Start = hcl.Pos{Line: at.Start.Line, Column: indent + 1, Byte: len(text) - len(rest) + indent}
	at.End = at.Start
	at.End.Column++
	at.End.Byte++
	return at
}

func (p prober) explainLost(f scanner.Finding, at hcl.Range, g gap) *hcl.Diagnostic {
	if g.tfvars != "" {
		return diagnostic.At(hclmerge.CodeOutsideView, at, fmt.Sprintf(
			"On disk the scanner finds %s here, but without %s it sees no instance of %s. Give the scanner --tf-vars %[2]s.",
			f.Check, p.scan.Twin.Shown(g.tfvars), g.block()))
	}
	return diagnostic.At(hclmerge.CodeNotScanned, at, fmt.Sprintf(
		"On disk the scanner finds %s here. But it cannot evaluate the for_each of %s, and so passes over the merged block. "+
			"Fix the finding, or give the scanner that value.", f.Check, g.block()))
}
