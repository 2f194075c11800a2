// Package review judges a change by two scans: one of the work tree, and one of its base, which is the
// work tree with the change undone. A finding is known by what it is about and not by its line, so
// text may move between lines, files and overrides. docs/review.md has the rules.
//
// Names are those of package plan. Both sides have the same root, so a file has one name on both.
package review

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/revision"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// ErrUnsupported is the error for a command whose findings a review cannot read.
var ErrUnsupported = errors.New("the command is no scan whose findings can be read")

// A Request says what to review.
type Request struct {
	// Ref is the branch or commit that the change is for.
	Ref string
	// Command is the scanner's command line.
	Command *scanner.Invocation
	// Source returns what the twin of one side is copied from.
	Source func(*disk.Patch, *scanner.Invocation) plan.Source
	// IsIgnored reports whether the user ignores the diagnostics of a code in the file at a real path.
	IsIgnored func(code hclmerge.Code, path string) bool
}

// A Result is the outcome of a review.
type Result struct {
	// Scan is the scan of the work tree, by which the findings are located.
	Scan *scan.Scan
	// New has the findings that the change adds, in order of place.
	New []Finding
	// Fixed counts the findings that only the base has, and AsBefore those that both sides have.
	Fixed, AsBefore int
	// Roots counts the root modules, and Affected those that the change affects.
	Roots, Affected int
	Diagnostics     hcl.Diagnostics
	// Notes are remarks for the user, a line each, such as the messages of a scanner that has failed.
	Notes []string
	// Failure says why the work tree could not be scanned. If it is not nil, there is no verdict.
	Failure error
}

// A reviewer holds what the steps of one review share.
type reviewer struct {
	Request
	rules      scanner.Rules
	change     *revision.Change
	base, work *side
	reach      *reach
	// newNames has the name in the work tree of each module that the change renames, and oldNames is the reverse.
	newNames, oldNames map[string]string
	// editedOverrides has the override files whose text the change edits.
	editedOverrides []string
}

// Run reviews a change. Temp is a private directory, which must last as long as the result is used.
func Run(ctx context.Context, request Request, temp string) (*Result, error) {
	inv := request.Command.Again()
	if !inv.AskForFindings() {
		return nil, ErrUnsupported
	}
	r := &reviewer{Request: request, rules: inv.Rules(), newNames: map[string]string{}, oldNames: map[string]string{}}
	var err error
	r.change, err = revision.Compare(inv.Dir, r.Ref, temp, revision.Options{Keeps: r.isSameOnBothSides})
	if err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	if err := r.planSides(); err != nil {
		return nil, err
	}
	r.reach = r.findReach()
	r.editedOverrides = r.editedFiles(hclmerge.IsOverride)
	r.withholdUnaffected()
	// The scans must not overlap. With a cold cache, a scanner may delete and download the checks that
	// the other is loading, and then pass with half of them.
	if err := r.work.run(ctx, temp); err != nil {
		return nil, err
	}
	result := &Result{Scan: r.work.scan, Notes: r.work.notes}
	if !r.work.report.IsComplete {
		result.Diagnostics = r.work.diags
		result.Notes = append(result.Notes, r.work.messages()...)
		result.Failure = fmt.Errorf("%s could not scan the work tree", inv.Name())
		return result, nil
	}
	if err := r.base.run(ctx, temp); err != nil {
		return nil, err
	}
	r.judge(result)
	return result, nil
}

// judge compares the two scans.
func (r *reviewer) judge(result *Result) {
	unmerged := r.unmergedInBase()
	before := slices.DeleteFunc(r.base.findings, func(f Finding) bool {
		return !r.counts(f) || passesThrough(f, unmerged) || r.isOnlyOpenInBase(f)
	})
	before, _ = r.base.splitByPast(before)
	r.followChange(before)
	now := slices.DeleteFunc(r.work.findings, func(f Finding) bool { return !r.counts(f) })
	now, withoutPast := r.work.splitByPast(now)
	c := compare(before, now)
	r.pairOrphans(c)

	result.New = slices.Concat(c.added, withoutPast)
	sortByPlace(result.New)
	result.Fixed = len(c.gone)
	result.AsBefore = len(c.same)
	result.Affected, result.Roots = r.countRoots()
	result.Diagnostics = slices.Concat(
		r.withOldErrorsAsWarnings(),
		r.newlyUnparsed(),
		r.troubleOfBase(unmerged),
		r.editedFindings(c.same),
		r.notJudged(),
		MaskedEdits(r.base.plan, r.work.plan),
	)
	if !r.base.report.IsComplete {
		result.Notes = append(result.Notes, r.base.messages()...)
	}
	if len(result.New) > 0 {
		result.Notes = append(result.Notes, r.shallowNotes()...)
	}
}

// isOnlyOpenInBase reports whether a finding of the base is in an excluded directory. The twin of the
// work tree only links to such a directory, but that of the base must open it if it has a changed file.
func (r *reviewer) isOnlyOpenInBase(f Finding) bool {
	dir := path.Dir(f.At.Filename)
	if r.base.plan.Lists(dir) || r.base.plan.File(f.At.Filename) != nil {
		return false
	}
	return r.base.plan.Dir(dir) != nil && r.work.plan.Dir(dir) == nil
}

// shallowNotes names each shallow repository. Its merge base may be an older commit than the true
// one, and a shallow submodule may lack its old commit altogether.
func (r *reviewer) shallowNotes() (notes []string) {
	for _, top := range slices.Compact(r.change.Shallow) {
		which := "this clone is shallow"
		if top != r.change.Top {
			which = "the submodule " + r.work.twin.Shown(nameOf(top)) + " is shallow, or lacks its old commit"
		}
		notes = append(notes, which+". If some of these findings are old, more history may be needed: run git fetch --unshallow there")
	}
	return notes
}
