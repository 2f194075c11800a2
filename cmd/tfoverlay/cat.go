package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func newCat(opts *options) *cobra.Command {
	var origin bool
	cmd := &cobra.Command{
		Use:   "cat FILE...",
		Short: "Print files with their overrides merged",
		Example: `  tfoverlay cat main.tf
  tfoverlay cat --origin infra/main.tf`,
		Args: cobra.MinimumNArgs(1),
		RunE: opts.action(func(files []string) error { return cat(opts, files, origin) }),
	}
	cmd.Flags().BoolVar(&origin, "origin", false, "put the file:line that each line comes from before it")
	return cmd
}

func cat(opts *options, files []string, origin bool) error {
	views := map[string]*overlayfs.FS{}
	var diags hcl.Diagnostics
	var out []byte
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a directory, not a file", file)
		}
		// Cleaning the path would misread a ".." that follows a link.
		dir, name := filepath.Split(file)
		dir = cmp.Or(dir, ".")
		view, seen := views[dir]
		if !seen {
			view = opts.view(plan.Omit(opts.diskAt(dir), isNoConfig))
			isOfACall := func(d *hcl.Diagnostic) bool {
				return path.Dir(d.Subject.Filename) != "." || hclmerge.CodeOf(d) == hclmerge.CodeOutsideView
			}
			views[dir], diags = view, append(diags, renamed(slices.DeleteFunc(view.Diagnostics("."), isOfACall), under(dir))...)
		}
		text, err := view.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			name = cmp.Or(plan.Renamed(view, name), name)
			text, err = view.ReadFile(name)
		}
		if _, onDisk := os.Stat(file); errors.Is(err, fs.ErrNotExist) && onDisk == nil {
			return fmt.Errorf("%s is not in the view: it is an override file, or the chosen engine does not read it; see tfoverlay diff", file)
		}
		if err == nil && origin {
			text, err = withOrigins(view, dir, name, text)
		}
		if err != nil {
			return disk.About(file, err)
		}
		out = append(out, text...)
	}
	if reachesTerminal(os.Stdout) {
		out = []byte(printableLines(string(out)))
	}
	if _, err := os.Stdout.Write(out); err != nil {
		return err
	}
	return opts.report(diags)
}

func withOrigins(view *overlayfs.FS, dir, name string, text []byte) ([]byte, error) {
	lines := slices.Collect(bytes.Lines(text))
	places, width := make([]string, len(lines)), 0
	for i := range lines {
		line := hcl.Pos{Line: i + 1}
		origin, err := view.Origin(hcl.Range{Filename: name, Start: line, End: line})
		if err != nil {
			return nil, err
		}
		places[i] = fmt.Sprintf("%s:%d", printable(under(dir)(origin.Filename)), origin.Start.Line)
		width = max(width, len(places[i]))
	}
	var out []byte
	for i, line := range lines {
		out = fmt.Appendf(out, "%-*s  %s\n", width, places[i], bytes.TrimSuffix(line, []byte("\n")))
	}
	return out, nil
}

// isNoConfig keeps Diagnostics from walking a tree that nobody asked about.
func isNoConfig(_ string, e fs.DirEntry) bool { return e.IsDir() || !hclmerge.IsConfig(e.Name()) }
