package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

func newMap(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "map DIR OUT",
		Short: "Map a report of an export to the files and lines on disk",
		Long: `Map reads a scanner's report of an export from stdin. It prints the report with
the places and causes on disk, as run would. Give map the same DIR, OUT and flags
that you gave export. It fails if OUT is no longer the view of DIR.`,
		Example: `  tfoverlay export --native . ../view
  trivy config --format sarif ../view > view.sarif
  tfoverlay map --native . ../view < view.sarif > trivy.sarif`,
		Args: cobra.ExactArgs(2),
		RunE: opts.action(func(args []string) error { return mapReport(opts, args[0], args[1]) }),
	}
	cmd.Flags().Var(&opts.Causes, "causes", causesUsage)
	return cmd
}

func mapReport(opts *options, dir, out string) error {
	copied, err := realDirectory(out)
	if err != nil {
		return err
	}
	root, err := realDirectory(dir)
	if err != nil {
		return err
	}
	p, err := plan.NewExport(opts.source(nil, root))
	if err != nil {
		return err
	}
	if name := firstDifference(p, copied); name != "" {
		return fmt.Errorf("%s is not the view of %s, since %s differs; export it again, and give map the same flags", out, dir, under(out)(name))
	}
	if reachesTerminal(os.Stdin) {
		return &exit{statusUsage, errors.New("map reads a report from standard input, as in: tfoverlay map . ../view < view.sarif")}
	}
	input := bufio.NewReader(os.Stdin)
	if err := checkReport(input); err != nil {
		return err
	}
	cwd, _ := disk.RealPath(".") // If there is no current directory, no path in the report starts there.
	locator := locate.OfExport(p, copied, cwd)
	mapper := opts.newMapper(locator)
	if err := mapper.Copy(os.Stdout, input); err != nil {
		return err
	}
	noteCauses(context.Background(), mapper, under(dir))
	diags := append(p.Diagnostics(p.View, []string{"."}), locator.Diagnostics()...)
	return opts.report(renamed(diags, under(dir)))
}

// checkReport returns an error if the input cannot be a report in UTF-8. It consumes nothing.
func checkReport(input *bufio.Reader) error {
	const enough = 16
	start, _ := input.Peek(enough) // A shorter input is returned whole.
	if len(start) < enough && len(bytes.TrimSpace(start)) == 0 {
		return errors.New("standard input is empty; have the scanner write its report there, or give map the file with <")
	}
	if bytes.Contains(start, []byte{0}) {
		return errors.New("standard input is UTF-16, as PowerShell's > writes, or binary; give map the report in UTF-8")
	}
	return nil
}

// firstDifference returns a configuration file that differs between a plan and the directory out, or "".
func firstDifference(p *plan.Plan, out string) string {
	for _, d := range p.Dirs() {
		dir := filepath.Join(out, filepath.FromSlash(d.Name))
		for _, f := range d.Files {
			if f.Info == nil {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, f.Name))
			if err != nil || !bytes.Equal(text, f.Text) {
				return path.Join(d.Name, f.Name)
			}
		}
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			name := path.Join(d.Name, e.Name())
			if e.Type().IsRegular() && hclmerge.IsConfig(e.Name()) && p.File(name) == nil {
				return name
			}
		}
	}
	return ""
}
