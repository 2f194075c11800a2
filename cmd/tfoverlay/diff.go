package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/revision"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

func newDiff(opts *options) *cobra.Command {
	var base string
	cmd := &cobra.Command{
		Use:   "diff [DIR]",
		Short: "Show what the overrides change",
		Long: `Diff prints a unified diff from the files on disk to the view, for DIR and all
below it but hidden directories. The override files show as deleted. With --base,
it prints what a change deploys: the diff from the view of a commit to the view
of the work tree.`,
		Example: `  tfoverlay diff
  tfoverlay diff infra/prod
  tfoverlay diff --base origin/main`,
		Args: cobra.MaximumNArgs(1),
	}
	cmd.RunE = opts.action(func(args []string) error {
		if cmd.Flags().Changed("base") {
			return diffFromCommit(opts, dirArgument(args), base)
		}
		return diff(opts, dirArgument(args))
	})
	cmd.Flags().StringVar(&base, "base", "", "compare with the view of the git commit `REF`")
	return cmd
}

func diffFromCommit(opts *options, dir, ref string) error {
	root, err := realDirectory(dir)
	if err != nil {
		return err
	}
	before, submodules, err := revision.Files(root, ref)
	if err != nil {
		return about("--base", err)
	}
	after, ignored, err := revision.WorkTree(root)
	if err != nil {
		return about("--base", err)
	}
	var diags hcl.Diagnostics // of the work tree, which comes last
	var views [2]map[string][]byte
	for i, files := range []map[string][]byte{before, after} {
		maps.DeleteFunc(files, func(name string, _ []byte) bool { return opts.isWithout(filepath.Join(root, name)) })
		views[i], diags = hclmerge.Merge(files, opts.mergeOptions())
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(views[0])), maps.Keys(views[1]))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		labels, texts := [2]string{"/dev/null", "/dev/null"}, [2]string{}
		for i, view := range views {
			if text, ok := view[name]; ok { // Git may have changed the line ends on checkout.
				labels[i], texts[i] = diffLabel("ab"[i:i+1]+"/"+name), strings.ReplaceAll(string(text), "\r\n", "\n")
			}
		}
		if _, err := fmt.Print(paintDiff(udiff.Unified(labels[0], labels[1], texts[0], texts[1]), paletteFor(os.Stdout))); err != nil {
			return err
		}
	}
	for _, name := range slices.DeleteFunc(ignored, func(name string) bool { return opts.isWithout(filepath.Join(root, name)) }) {
		note(under(dir)(name) + " is left out, since git ignores it")
	}
	for _, name := range submodules {
		note(under(dir)(name) + " is left out, since it is a submodule")
	}
	for _, name := range modulesOutside(views[1]) {
		note(under(dir)(name) + " is left out, since it is outside " + dir + "; to include it, give a directory that holds both")
	}
	return opts.report(renamed(diags, under(dir)))
}

// modulesOutside returns the local modules that some files call outside their tree, in order.
func modulesOutside(files map[string][]byte) []string {
	outside := map[string]bool{}
	for name, text := range files {
		for _, call := range hclmerge.Calls(name, text) {
			if module := path.Join(path.Dir(name), call.Source); strings.HasPrefix(module+"/", "../") {
				outside[module] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(outside))
}

func diff(opts *options, dir string) error {
	root, err := realDirectory(dir)
	if err != nil {
		return err
	}
	disk, p := opts.diskAt(root), paletteFor(os.Stdout)
	view := opts.view(disk)
	err = fs.WalkDir(view, ".", func(dir string, e fs.DirEntry, err error) error {
		switch {
		case err != nil || !e.IsDir():
			return nil // The diagnostics tell of a directory that cannot be listed.
		case dir != "." && strings.HasPrefix(e.Name(), "."):
			return fs.SkipDir
		}
		for _, name := range namesToCompare(disk, view, dir) {
			if _, err := fmt.Print(paintDiff(diffFile(disk, view, name), p)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return opts.report(renamed(view.Diagnostics("."), under(dir)))
}

// namesToCompare returns the configuration files of the view in dir, and then those
// that it hides; or none, if it hides none and so changes none.
func namesToCompare(disk, view fs.FS, dir string) []string {
	configs := func(fsys fs.FS) (names []string) {
		entries, _ := fs.ReadDir(fsys, dir)
		for _, e := range entries {
			if hclmerge.IsConfig(e.Name()) && !e.IsDir() {
				names = append(names, path.Join(dir, e.Name()))
			}
		}
		return names
	}
	shown := configs(view)
	hidden := slices.DeleteFunc(configs(disk), func(name string) bool {
		_, found := slices.BinarySearch(shown, name)
		return found
	})
	if len(hidden) == 0 {
		return nil
	}
	return append(shown, hidden...)
}

// diffFile returns "" for a file that cannot be read, which has a diagnostic.
func diffFile(disk, view fs.FS, name string) string {
	var labels, texts [2]string
	for i, side := range []fs.FS{disk, view} {
		info, err := fs.Stat(side, name)
		if errors.Is(err, fs.ErrNotExist) {
			labels[i] = "/dev/null"
			continue
		}
		if err != nil || !info.Mode().IsRegular() {
			return ""
		}
		text, err := fs.ReadFile(side, name)
		if err != nil {
			return ""
		}
		labels[i], texts[i] = diffLabel("ab"[i:i+1]+"/"+name), string(text)
	}
	return udiff.Unified(labels[0], labels[1], texts[0], texts[1])
}

// diffLabel writes a file name as patch and git read it.
func diffLabel(name string) string {
	if quoted := strconv.Quote(name); quoted != `"`+name+`"` || strings.Contains(name, " ") {
		return quoted
	}
	return name
}

func paintDiff(diff string, p palette) string {
	if !reachesTerminal(os.Stdout) {
		return diff
	}
	var b strings.Builder
	n := 0
	for line := range strings.Lines(diff) {
		colour := map[byte]string{'-': red, '+': green, '@': cyan}[line[0]]
		n++
		if n <= 2 {
			colour = bold
		}
		line = printable(strings.TrimRight(line, "\r\n"))
		if colour != "" {
			line = p.paint(colour, line)
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}
