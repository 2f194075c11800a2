package main

import (
	"cmp"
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
		Long: `Diff prints a unified diff from the files on disk to the view, for DIR and all
below it but hidden directories, and the local modules that these call. The
override files show as deleted. With --base, it prints what a change deploys: the
diff from the view of the commit at which HEAD left REF to that of the work tree.`,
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
	cmd.Flags().StringVar(&base, "base", "", "compare with the view of the commit at which HEAD left `REF`")
	return cmd
}

type differ struct {
	*options
	tree
}

// plan returns the plan of the tree on the disk with a patch, less some files, and its diagnostics.
func (d differ) plan(patch *disk.Patch, without map[string]bool) (*plan.Plan, hcl.Diagnostics, error) {
	isLeftOut := func(name string) bool { return without[filepath.Join(d.root, name)] }
	source := d.source(patch, d.root)
	source.Skips = func(name string, _ bool) bool { return strings.HasPrefix(path.Base(name), ".") || isLeftOut(name) }
	source.Disk = plan.Omit(source.Disk, func(name string, _ fs.DirEntry) bool { return isLeftOut(name) })
	m := plan.NewMirror(source)
	if err := m.Add(d.name, true); err != nil || !m.Lists(d.name) {
		return m.Plan, nil, err
	}
	return m.Plan, m.View.Diagnostics(d.name), nil
}

// texts returns the configuration files of the view, and each link to a directory that has any. It
// leaves out installed modules.
func (d differ) texts(p *plan.Plan) map[string]string {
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

func (d differ) fromDisk() error {
	p, diags, err := d.plan(nil, nil)
	if err != nil {
		return err
	}
	after := d.texts(p)
	before := maps.Clone(after)
	for _, dir := range p.Dirs() {
		for _, name := range slices.Concat(p.Primaries(dir.Name), dir.HiddenNames()) {
			if !dir.Merged() || names.InDataDir(name) {
				break
			}
			delete(before, name)
			if text, err := fs.ReadFile(p.Disk, name); err == nil {
				before[name] = string(text)
			}
		}
	}
	return cmp.Or(d.printDiff(before, after), d.report(renamed(diags, d.shown)))
}

func (d differ) fromCommit(ref, temp string) error {
	isConfig := func(file string) bool { return hclmerge.IsConfig(filepath.Base(file)) }
	change, err := revision.Compare(filepath.Join(d.root, d.name), ref, temp, revision.Options{FillsIn: isConfig})
	if err != nil {
		return fmt.Errorf("--base: %w", err)
	}
	work, diags, ignored, err := d.planWithoutIgnored(change.Work)
	if err != nil {
		return err
	}
	base, diagsOfBase, _, err := d.planWithoutIgnored(change.Base)
	if err != nil {
		return err
	}
	for _, file := range slices.Sorted(maps.Keys(ignored)) {
		name, _ := disk.Within(d.root, file)
		if hclmerge.IsOverride(path.Base(name)) && !names.InDataDir(name) {
			note(d.shown(name) + " is left out, since git ignores it")
		}
	}
	// What a sparse checkout leaves out is not for this user to fix.
	diags = slices.DeleteFunc(diags, func(found *hcl.Diagnostic) bool { return change.Work.Replaces(work.OnDisk(found.Subject.Filename)) })
	diags = renamed(diags, d.shown)
	for _, found := range d.unignored(renamed(diagsOfBase, d.shown)) {
		if found.Severity == hcl.DiagError {
			diags = append(diags, review.OfBase(found, "so this diff may mislead"))
		}
	}
	diags = append(diags, renamed(review.MaskedEdits(base, work), d.shown)...)
	return cmp.Or(d.printDiff(withPlainLineEnds(d.texts(base)), withPlainLineEnds(d.texts(work))), d.report(diags))
}

// planWithoutIgnored is like plan, but leaves out the configuration files that git ignores, since no
// reviewer gets those. It returns their paths too.
func (d differ) planWithoutIgnored(patch *disk.Patch) (*plan.Plan, hcl.Diagnostics, map[string]bool, error) {
	p, diags, err := d.plan(patch, nil)
	if err != nil {
		return nil, nil, nil, err
	}
	var paths []string
	for _, dir := range p.Dirs() {
		for _, name := range slices.Concat(p.Primaries(dir.Name), dir.HiddenNames()) {
			if file := p.OnDisk(name); !patch.Replaces(file) {
				paths = append(paths, file)
			}
		}
	}
	ignored := revision.Ignored(paths)
	if len(ignored) > 0 {
		p, diags, err = d.plan(patch, ignored)
	}
	return p, diags, ignored, err
}

// withPlainLineEnds turns CRLF into LF. Where git converts line ends, it counts them as no change.
func withPlainLineEnds(texts map[string]string) map[string]string {
	for name, text := range texts {
		texts[name] = strings.ReplaceAll(text, "\r\n", "\n")
	}
	return texts
}
