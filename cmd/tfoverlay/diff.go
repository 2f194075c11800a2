package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

func newDiff(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:   "diff [DIR]",
		Short: "Show what the overrides change",
		Long: `Diff prints a unified diff from the files on disk to the view, for DIR and all
below it but hidden directories. The override files show as deleted.`,
		Example: `  tfoverlay diff
  tfoverlay diff infra/prod`,
		Args: cobra.MaximumNArgs(1),
		RunE: action(func(args []string) error { return diff(opts, dirArgument(args)) }),
	}
}

func diff(opts *options, root string) error {
	view, err := opts.viewOf(root)
	if err != nil {
		return err
	}
	disk, p := opts.diskAt(root), paletteFor(os.Stdout)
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
	return opts.report(renamed(view.Diagnostics("."), under(root)))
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
