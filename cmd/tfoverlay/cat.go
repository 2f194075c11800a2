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
	cmd.Flags().BoolVar(&origin, "origin", false, "start each line with the file:line on disk that it comes from")
	return cmd
}

func cat(opts *options, files []string, showOrigins bool) error {
	views := map[string]*overlayfs.FS{} // by directory
	var diags hcl.Diagnostics
	var out []byte
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a directory, not a file", file)
		}
		// filepath.Dir would clean the path, and so misread a ".." that follows a symlink.
		dir, name := filepath.Split(file)
		dir = cmp.Or(dir, ".")
		if views[dir] == nil {
			views[dir] = opts.view(plan.Omit(opts.diskAt(dir), isNoConfig))
			diags = append(diags, renamed(ownDiagnostics(views[dir]), under(dir))...)
		}
		text, err := readFromView(views[dir], dir, name, showOrigins)
		if errors.Is(err, fs.ErrNotExist) && exists(file) {
			return fmt.Errorf("%s is not in the view: it is an override file, or the chosen engine does not read it; see tfoverlay diff", file)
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

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// ownDiagnostics returns the diagnostics of the top directory of a view, without those about the modules
// that it calls.
func ownDiagnostics(view *overlayfs.FS) hcl.Diagnostics {
	return slices.DeleteFunc(view.Diagnostics("."), func(d *hcl.Diagnostic) bool {
		return path.Dir(d.Subject.Filename) != "." || hclmerge.CodeOf(d) == hclmerge.CodeOutsideView
	})
}

// readFromView reads a file from the view of dir. The name may be the file's name on disk or in the view.
func readFromView(view *overlayfs.FS, dir, name string, showOrigins bool) ([]byte, error) {
	text, err := view.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		name = cmp.Or(plan.Renamed(view, name), name)
		text, err = view.ReadFile(name)
	}
	if err != nil || !showOrigins {
		return text, err
	}
	return withOrigins(view, dir, name, text)
}

// withOrigins returns the text of a file of the view with the place on disk before each line.
func withOrigins(view *overlayfs.FS, dir, name string, text []byte) ([]byte, error) {
	lines := slices.Collect(bytes.Lines(text))
	places := make([]string, len(lines))
	width := 0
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

// isNoConfig reports whether an entry is anything but a configuration file. A view that omits such
// entries has one module, so Diagnostics does not walk the directories below it.
func isNoConfig(_ string, e fs.DirEntry) bool { return e.IsDir() || !hclmerge.IsConfig(e.Name()) }
