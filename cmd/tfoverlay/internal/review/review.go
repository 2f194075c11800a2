// Package review judges a change by two scans: one of the work tree, and one of the base, which is the work tree
// with the change undone. A finding is identified by what it is about and not by its line, so text may move
// between lines, files and overrides. docs/review.md has the rules.
//
// A "name" here is a name as in package plan. The plans of both sides have the same root, so a file has the same
// name on both sides.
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
	// Ref is the branch or commit that the change will be merged into.
	Ref string
	// Command is the scanner's command line.
	Command *scanner.Invocation
	// Source returns the source from which the twin of one side is copied.
	Source func(*disk.Patch, *scanner.Invocation) plan.Source
	// IsIgnored reports whether the user ignores the diagnostics of a code in the file at a real path.
	IsIgnored func(code hclmerge.Code, path string) bool
}

// A Result is the outcome of a review.
type Result struct {
	// Scan is the scan of the work tree. The findings refer to its plan.
	Scan *scan.Scan
	// New lists the findings that the change adds, sorted by place.
	New []Finding
	// Fixed counts the findings that only the base has. AsBefore counts the findings that both sides have.
	Fixed, AsBefore int
	// Roots counts all root modules. Affected counts the root modules that the change affects.
	Roots, Affected int
	Diagnostics     hcl.Diagnostics
	// Notes are one-line remarks for the user, such as the messages of a scanner that has failed.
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
	// newNames maps the old name of each renamed module directory to its name in the work tree. oldNames is the
	// reverse.
	newNames, oldNames map[string]string
	// editedOverrides has the override files whose text the change edits.
	editedOverrides []string
}

// Run reviews a change. The private directory temp must exist for as long as the result is used.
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
	// The scans must not overlap. With a cold cache, one scanner may delete and download the checks that the other
	// is loading, and the other may then pass with only half of the checks.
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

// judge compares the two scans, and fills in the result.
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

// isOnlyOpenInBase reports whether a finding of the base is in an excluded directory that only the base's scan has
// entered. The twin of the work tree has only a symlink for such a directory. The twin of the base needs a real
// directory there if a file in it has changed.
func (r *reviewer) isOnlyOpenInBase(f Finding) bool {
	dir := path.Dir(f.At.Filename)
	if r.base.plan.Lists(dir) || r.base.plan.File(f.At.Filename) != nil {
		return false
	}
	return r.base.plan.Dir(dir) != nil && r.work.plan.Dir(dir) == nil
}

// shallowNotes returns a note for each shallow repository. In a shallow clone, the merge base may be an older
// commit than the true merge base. A shallow submodule may lack its old commit altogether.
func (r *reviewer) shallowNotes() (notes []string) {
	for _, top := range slices.Compact(r.change.Shallow) {
		which := "this clone is shallow"
		if top != r.change.Top {
			which = "the submodule " + r.work.twin.Shown(nameOf(top)) + " is shallow, or lacks its old commit"
		}
		const advice = "If some of these findings are old, more history may be needed: run git fetch --unshallow there"
		notes = append(notes, which+". "+advice)
	}
	return notes
}
