package main

import (
	"cmp"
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
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/revision"
	"github.com/tfoverlay/tfoverlay/hclmerge"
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
			return d.fromCommit(base)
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

// plan returns that of the tree, in a mirror of the disk if one is given, and less some files.
func (d differ) plan(mirror string, without map[string]bool) (*plan.Plan, hcl.Diagnostics, error) {
	source := d.in(mirror).source(d.root)
	source.Skips = func(name string, _ bool) bool {
		return strings.HasPrefix(path.Base(name), ".") || without[filepath.Join(d.root, name)]
	}
	source.Disk = plan.Omit(source.Disk, func(name string, _ fs.DirEntry) bool { return without[filepath.Join(d.root, name)] })
	m := plan.NewMirror(source)
	name, _ := disk.Within(d.root, disk.Mirrored(mirror, filepath.Join(d.root, d.name)))
	if err := m.Add(name, true); err != nil || !m.Lists(name) {
		return m.Plan, nil, err
	}
	return m.Plan, renamed(m.View.Diagnostics(name), func(name string) string { return d.shown(d.onDisk(mirror, name)) }), nil
}

// onDisk turns a name in a mirror into the one that it stands for.
func (d differ) onDisk(mirror, name string) string {
	name, _ = disk.Within(d.root, strings.TrimPrefix(filepath.Join(d.root, name), mirror))
	return name
}

// texts returns the configuration files of the view, and each link to a directory that has any. It
// leaves out installed modules.
func (d differ) texts(p *plan.Plan, mirror string) map[string]string {
	texts := map[string]string{}
	for _, dir := range p.Dirs() {
		for link, target := range dir.Links {
			if disk.Find(p.OnDisk(target), hclmerge.IsConfig) != "" {
				texts[d.onDisk(mirror, path.Join(dir.Name, link))] = "a link to " + d.shown(d.onDisk(mirror, target)) + "\n"
			}
		}
	}
	for name, f := range p.Files {
		if f.Info != nil && !strings.Contains(name, "/.terraform/") {
			texts[d.onDisk(mirror, name)] = string(f.Text)
		}
	}
	return texts
}

func (d differ) fromDisk() error {
	p, diags, err := d.plan("", nil)
	if err != nil {
		return err
	}
	after := d.texts(p, "")
	before := maps.Clone(after)
	for _, dir := range p.Dirs() {
		for _, name := range slices.Concat(p.Primaries(dir.Name), hiddenIn(dir)) {
			if !dir.Merged() || strings.Contains(name, "/.terraform/") {
				break
			}
			delete(before, name)
			if text, err := fs.ReadFile(p.Disk, name); err == nil {
				before[name] = string(text)
			}
		}
	}
	return cmp.Or(d.printDiff(before, after), d.report(diags))
}

func (d differ) fromCommit(ref string) error {
	top, commit, err := revision.MergeBase(filepath.Join(d.root, d.name), ref)
	if err != nil {
		return about("--base", err)
	}
	work, _, err := d.plan("", nil)
	if err != nil {
		return err
	}
	var paths []string
	for _, dir := range work.Dirs() {
		for _, name := range slices.Concat(work.Primaries(dir.Name), hiddenIn(dir)) {
			paths = append(paths, work.OnDisk(name))
		}
	}
	ignored := revision.Ignored(paths) // No reviewer gets those.
	for _, file := range paths {
		if name, _ := disk.Within(d.root, file); ignored[file] && hclmerge.IsOverride(path.Base(name)) && !strings.Contains(name, "/.terraform/") {
			note(d.shown(name) + " is left out, since git ignores it")
		}
	}
	work, diags, err := d.plan("", ignored)
	if err != nil {
		return err
	}
	return disk.WithTemp(func(temp string) error {
		viewOf := func(commit string) (map[string]string, hcl.Diagnostics, error) {
			c, err := checkOut(top, commit, temp, scopeOf(work), nil, false)
			if err != nil {
				return nil, nil, err
			}
			p, diags, err := d.plan(c.Root, nil)
			return d.texts(p, c.Root), append(d.ofBase(diags, "so this diff may mislead"), renamed(maskedEdits(p, work, c.Root), d.shown)...), err
		}
		before, ofBase, err := viewOf(commit)
		after := d.texts(work, "")
		if sparse := revision.Sparse(top); len(sparse) > 0 && err == nil { // What is not checked out is not deleted.
			var head map[string]string
			head, _, err = viewOf("HEAD")
			for name, text := range head {
				for p := name; p != "."; p = path.Dir(p) { // It may be behind a link, or renamed.
					if sparse[work.OnDisk(p)] || sparse[strings.TrimSuffix(work.OnDisk(p), ".tf")] {
						after[name] = text
					}
				}
			}
		}
		if err != nil {
			return err
		}
		for _, texts := range []map[string]string{before, after} {
			for name, text := range texts {
				texts[name] = strings.ReplaceAll(text, "\r\n", "\n") // Git does not count that as a change where it converts them.
			}
		}
		return cmp.Or(d.printDiff(before, after), d.report(append(diags, ofBase...)))
	})
}

// hiddenIn returns the names of the files of a directory that the view lacks.
func hiddenIn(dir *plan.Dir) (names []string) {
	for _, file := range dir.Hidden {
		names = append(names, path.Join(dir.Name, file))
	}
	return names
}
