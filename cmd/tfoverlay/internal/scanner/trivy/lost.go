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
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// On disk, Trivy checks a base and its override as two blocks. In the view they are one block, under one
// count or for_each, and Trivy checks none of it unless it works out an instance. So a finding is lost if
// all of these hold:
//
//  1. Trivy does not expand the finding's block in the view. We call such a block a gap.
//  2. Trivy has the finding on disk, and not in the view.
//  3. The finding is still true of the merged block. To check that, count and for_each are taken away, so
//     that Trivy sees one instance. A finding that may depend on each.value cannot be checked that way.
//     It is assumed to hold, unless an override replaces its text.
//
// Each condition needs one more run of Trivy, which we call a probe.

// A missingFinding is a finding on disk that the view lacks, in a gap of the view.
type missingFinding struct {
	scanner.Finding
	gap gap
	at  hcl.Range // its lines on disk
}

// checkInstances returns an error for each finding that is lost in the view for lack of an instance.
func (p prober) checkInstances(ctx context.Context, view *probeResult) (hcl.Diagnostics, error) {
	gaps := gapsIn(view, p.guessed)
	if len(gaps) == 0 {
		return nil, nil
	}
	onDisk, err := p.probe(ctx, asOnDisk)
	if err != nil {
		return nil, err
	}
	missing := missingFrom(view, onDisk, gaps)
	if len(missing) == 0 {
		return nil, nil
	}
	unrepeated, err := p.probe(ctx, withoutRepetition(gaps))
	if err != nil {
		return nil, err
	}
	var diags hcl.Diagnostics
	isReported := map[failedCheck]bool{}
	for _, m := range missing {
		failed := failedCheckOf(m.Finding)
		if isReported[failed] {
			continue
		}
		if p.isStillTrue(m, unrepeated) {
			isReported[failed] = true
			diags = append(diags, p.explainLost(m))
		}
	}
	return diags, nil
}

// isStillTrue reports whether a missing finding holds for the merged block, given the probe without count and
// for_each. This is step 3 at the top of the file.
func (p prober) isStillTrue(m missingFinding, unrepeated *probeResult) bool {
	if unrepeated.confirms(m.Finding) {
		return true
	}
	return m.gap.needsItsInstances(m.Finding) && !p.isReplaced(m.at)
}

// missingFrom returns the findings on disk that are in a gap and that the view lacks. The findings with the most
// precise places come first.
func missingFrom(view, onDisk *probeResult, gaps []gap) (missing []missingFinding) {
	isInView := map[failedCheck]bool{}
	for _, f := range view.findings {
		isInView[failedCheckOf(f)] = true
	}
	for _, f := range onDisk.findings {
		failed := failedCheckOf(f)
		g, isInGap := gapAround(gaps, failed)
		if f.IsTerraform && isInGap && !isInView[failed] {
			missing = append(missing, missingFinding{Finding: f, gap: g, at: onDisk.linesOf(f)})
		}
	}
	slices.SortStableFunc(missing, func(a, b missingFinding) int {
		return cmp.Compare(precisionOf(b.Finding), precisionOf(a.Finding))
	})
	return missing
}

// A precision says how well the place of a finding shows where the problem is.
type precision int

const (
	wholeBlock precision = iota
	itemOfBase
	itemOfOverride
)

func precisionOf(f scanner.Finding) precision {
	switch {
	case !f.IsOfItem:
		return wholeBlock
	case isOverrideFile(f.Path):
		return itemOfOverride
	}
	return itemOfBase
}

// linesOf returns the lines of a finding on disk. For a finding in a module that Trivy has fetched, it returns the
// lines of the nearest module call that is on disk.
func (r *probeResult) linesOf(f scanner.Finding) hcl.Range {
	for _, place := range append([]scanner.Place{f.Place}, f.Callers...) {
		reported := locate.Reported{Path: place.Path, Start: hcl.Pos{Line: place.First}, End: hcl.Pos{Line: place.Last}}
		if origin, ok := r.Locator.Locate(reported); ok {
			return origin.Range
		}
	}
	return hcl.Range{}
}

// confirms reports whether a probe without count and for_each also has a finding that Trivy has on disk.
func (r *probeResult) confirms(onDisk scanner.Finding) bool {
	failed := failedCheckOf(onDisk)
	i := slices.IndexFunc(r.findings, func(f scanner.Finding) bool { return failedCheckOf(f) == failed })
	if i < 0 {
		return false
	}
	if onDisk.IsOfItem {
		return true
	}
	// The finding is about a whole block, so it says that the block lacks an argument or a nested block.
	// Nearly every override block does, when it is checked alone. Does the merged block lack it too?
	if r.findings[i].IsOfItem {
		return false // The merged block has the argument. The probe only cannot evaluate it without each.value.
	}
	// A dynamic block that the probe cannot expand may be the nested block that seems to be missing.
	return !slices.Contains(unexpandedIn(r.log), unexpanded{failed.site, unknownDynamic})
}

// isReplaced reports whether an override replaces any text on some lines, other than count and for_each.
func (p prober) isReplaced(at hcl.Range) bool {
	sharesALine := func(unused hcl.Range) bool {
		return unused.Filename == at.Filename && unused.Start.Line <= at.End.Line && at.Start.Line <= unused.End.Line
	}
	for _, c := range p.scan.Twin.Plan.Changes(path.Dir(at.Filename)) {
		isRepetition := strings.HasSuffix(c.Address, ".count") || strings.HasSuffix(c.Address, ".for_each")
		if !isRepetition && !c.Same && slices.ContainsFunc(c.Unused, sharesALine) {
			return true
		}
	}
	return false
}

func (p prober) explainLost(m missingFinding) *hcl.Diagnostic {
	at := p.subjectFor(m.at)
	if m.gap.unreadTfvars != "" {
		return diagnostic.At(hclmerge.CodeOutsideView, at, fmt.Sprintf(
			"On disk the scanner finds %s here, but without %s it sees no instance of %s. Give the scanner --tf-vars %[2]s.",
			m.Check, p.scan.Twin.Shown(m.gap.unreadTfvars), m.gap.block()))
	}
	argument := "the count or for_each of "
	if m.gap.reason == unknownDynamic {
		argument = "the for_each of a dynamic block in "
	}
	return diagnostic.At(hclmerge.CodeNotScanned, at, fmt.Sprintf(
		"On disk the scanner finds %s here. After the merge it cannot evaluate %s, and so passes over that block. "+
			"Fix the finding, or give the scanner that value.", m.Check, argument+m.gap.block()))
}

// subjectFor returns the range at which to report an error about some lines, chosen so that an ignore comment
// there can accept the error. The range is the override item that holds the lines, or else the start of the lines.
func (p prober) subjectFor(lines hcl.Range) hcl.Range {
	for _, c := range p.scan.Twin.Plan.Changes(path.Dir(lines.Filename)) {
		for _, item := range c.Used {
			if item.Filename == lines.Filename && item.Start.Line <= lines.Start.Line && lines.End.Line <= item.End.Line {
				return item
			}
		}
	}
	return firstCharacter(lines, p.scan.Twin.Plan.TextOnDisk(lines.Filename))
}

// firstCharacter returns the range of the first character after the indentation on the first line of at.
func firstCharacter(at hcl.Range, text []byte) hcl.Range {
	lines := bytes.SplitAfterN(text, []byte("\n"), max(at.Start.Line, 1))
	rest := lines[len(lines)-1]
	indent := len(rest) - len(bytes.TrimLeft(rest, " \t"))
	at.Start = hcl.Pos{Line: at.Start.Line, Column: indent + 1, Byte: len(text) - len(rest) + indent}
	at.End = at.Start
	at.End.Column++
	at.End.Byte++
	return at
}
