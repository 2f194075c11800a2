package main

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/review"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/revision"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

func newDiff(opts *options) *cobra.Command {
	var base string
	cmd := &cobra.Command{
		Use:   "diff [DIR]",
		Short: "Show what the overrides change",
		Long: `Diff prints a unified diff from the files on disk to the view. It covers DIR, its
subdirectories except hidden ones, and the local modules that they call. Override
files appear as deleted.

With --base, diff shows what a change deploys. It compares the view of the merge
base of REF and HEAD with the view of the work tree.`,
		Example: `  tfoverlay diff
  tfoverlay diff infra/prod
  tfoverlay diff --base origin/main`,
		Args: cobra.MaximumNArgs(1),
	}
	cmd.RunE = opts.action(func(args []string) error {
		t, err := treeAt(dirArgument(args))
		if err != nil {
			return err
		}
		d := differ{opts, t}
		if cmd.Flags().Changed("base") {
			return disk.WithTemp(func(temp string) error { return d.fromCommit(base, temp) })
		}
		return d.fromDisk()
	})
	cmd.Flags().StringVar(&base, "base", "", "compare with the view of the merge base of `REF` and HEAD")
	return cmd
}

type differ struct {
	*options
	tree
}

// A diffSide is the tree on one side of a diff.
type diffSide struct {
	*plan.Plan
	diags hcl.Diagnostics
	// leftOut has the real paths of the files that the plan leaves out.
	leftOut map[string]bool
}

// plan plans the tree on the disk with a patch, which may be nil. It leaves out some files.
func (d differ) plan(patch *disk.Patch, leftOut map[string]bool) (diffSide, error) {
	isLeftOut := func(name string) bool { return leftOut[filepath.Join(d.root, name)] }
	source := d.source(patch, d.root)
	source.Skips = func(name string, _ bool) bool { return strings.HasPrefix(path.Base(name), ".") || isLeftOut(name) }
	source.Disk = plan.Omit(source.Disk, func(name string, _ fs.DirEntry) bool { return isLeftOut(name) })
	m := plan.NewMirror(source)
	if err := m.Add(d.name, true); err != nil {
		return diffSide{}, err
	}
	side := diffSide{Plan: m.Plan, leftOut: leftOut}
	if m.Lists(d.name) { // The directory is missing from a base if the change adds it.
		side.diags = m.View.Diagnostics(d.name)
	}
	return side, nil
}

// planWithoutIgnored is like plan, but leaves out the configuration files that git ignores, since they
// are no part of a change.
func (d differ) planWithoutIgnored(patch *disk.Patch) (diffSide, error) {
	side, err := d.plan(patch, nil)
	if err != nil {
		return diffSide{}, err
	}
	var files []string
	for _, dir := range side.Dirs() {
		for _, name := range side.configurationIn(dir) {
			if file := side.OnDisk(name); !patch.Replaces(file) {
				files = append(files, file)
			}
		}
	}
	ignored := revision.Ignored(files)
	if len(ignored) == 0 {
		return side, nil
	}
	return d.plan(patch, ignored)
}

// configurationIn returns the configuration files of a directory that are in the view or on disk.
func (s diffSide) configurationIn(dir *plan.Dir) []string {
	return slices.Concat(s.Primaries(dir.Name), dir.HiddenNames())
}

// texts returns the text of each configuration file of the view, apart from installed modules. A symlink
// to a directory of configuration files gets a text that names its target.
func (d differ) texts(p diffSide) map[string]string {
	texts := map[string]string{}
	for _, dir := range p.Dirs() {
		for link, target := range dir.Links {
			if disk.Find(p.Patch.FS(p.OnDisk(target)), hclmerge.IsConfig) != "" {
				texts[path.Join(dir.Name, link)] = "a link to " + d.shown(target) + "\n"
			}
		}
	}
	for name, f := range p.Files {
		if f.Info != nil && !names.InDataDir(name) {
			texts[name] = string(f.Text)
		}
	}
	return texts
}

// fromDisk prints the diff from the files on disk to the view.
func (d differ) fromDisk() error {
	side, err := d.plan(nil, nil)
	if err != nil {
		return err
	}
	after := d.texts(side)
	before := maps.Clone(after)
	for _, dir := range side.Dirs() {
		if !dir.Merged() || names.InDataDir(dir.Name) {
			continue
		}
		for _, name := range side.configurationIn(dir) {
			delete(before, name)
			if text, err := fs.ReadFile(side.Disk, name); err == nil {
				before[name] = string(text)
			}
		}
	}
	if err := d.printDiff(before, after); err != nil {
		return err
	}
	return d.report(renamed(side.diags, d.shown))
}

// fromCommit prints the diff from the view of the merge base to the view of the work tree.
func (d differ) fromCommit(ref, temp string) error {
	isConfig := func(file string) bool { return hclmerge.IsConfig(filepath.Base(file)) }
	change, err := revision.Compare(filepath.Join(d.root, d.name), ref, temp, revision.Options{FillsIn: isConfig})
	if err != nil {
		return fmt.Errorf("--base: %w", err)
	}
	work, err := d.planWithoutIgnored(change.Work)
	if err != nil {
		return err
	}
	base, err := d.planWithoutIgnored(change.Base)
	if err != nil {
		return err
	}
	for _, file := range slices.Sorted(maps.Keys(work.leftOut)) {
		name, _ := disk.Within(d.root, file)
		if hclmerge.IsOverride(path.Base(name)) && !names.InDataDir(name) {
			note(d.shown(name) + " is left out, since git ignores it")
		}
	}
	before := withPlainLineEnds(d.texts(base))
	after := withPlainLineEnds(d.texts(work))
	if err := d.printDiff(before, after); err != nil {
		return err
	}
	return d.report(d.diagnosticsOfChange(base, work))
}

// diagnosticsOfChange returns the diagnostics of the work tree, a warning for each error of the base, and
// a warning for each edit that an override masks.
func (d differ) diagnosticsOfChange(base, work diffSide) hcl.Diagnostics {
	// The patch of the work tree fills in what a sparse checkout lacks. This user cannot fix those files.
	isNotCheckedOut := func(found *hcl.Diagnostic) bool { return work.Patch.Replaces(work.OnDisk(found.Subject.Filename)) }
	diags := renamed(slices.DeleteFunc(work.diags, isNotCheckedOut), d.shown)
	for _, found := range d.unignored(renamed(base.diags, d.shown)) {
		if found.Severity == hcl.DiagError {
			diags = append(diags, review.OfBase(found, "so this diff may mislead"))
		}
	}
	return append(diags, renamed(review.MaskedEdits(base.Plan, work.Plan), d.shown)...)
}

// withPlainLineEnds turns CRLF into LF. Git may convert line ends, and does not count that as a change.
func withPlainLineEnds(texts map[string]string) map[string]string {
	for name, text := range texts {
		texts[name] = strings.ReplaceAll(text, "\r\n", "\n")
	}
	return texts
}
