package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner/known"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

const causesUsage = "note a finding's causes after it, also repeat a SARIF result at each cause, or omit them (default note)"

func newMap(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "map DIR OUT",
		Short: "Map a report of an export to the files and lines on disk",
		Long: `Map reads a report that a scanner made of "tfoverlay export DIR OUT" from standard
input, and prints it with the places and causes on disk, as run would have. Give
it the same flags as the export. It fails if OUT is not the view of DIR.`,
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
	switch start, _ := input.Peek(16); {
	case len(bytes.TrimSpace(start)) == 0 && len(start) < 16:
		return errors.New("standard input is empty; have the scanner write its report there, or give map the file with <")
	case bytes.Contains(start, []byte{0}):
		return errors.New("standard input is UTF-16, as PowerShell's > writes, or binary; give map the report in UTF-8")
	}
	cwd, _ := disk.RealPath(".") // If there is none, no path starts there.
	locator := locate.OfExport(p, copied, cwd)
	mapper := opts.newMapper(locator)
	if err := mapper.Copy(os.Stdout, input); err != nil {
		return err
	}
	noteCauses(context.Background(), mapper, under(dir))
	return opts.report(renamed(append(p.Diagnostics(p.View, []string{"."}), locator.Diagnostics()...), under(dir)))
}

// firstDifference returns a configuration file that is not the same in a plan and in the
// directory out, or "".
func firstDifference(p *plan.Plan, out string) string {
	for _, d := range p.Dirs() {
		dir := filepath.Join(out, filepath.FromSlash(d.Name))
		for _, f := range d.Files {
			if f.Info == nil {
				continue
			}
			if text, err := os.ReadFile(filepath.Join(dir, f.Name)); err != nil || !bytes.Equal(text, f.Text) {
				return path.Join(d.Name, f.Name)
			}
		}
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			if name := path.Join(d.Name, e.Name()); e.Type().IsRegular() && hclmerge.IsConfig(e.Name()) && p.File(name) == nil {
				return name
			}
		}
	}
	return ""
}

func (o *options) newMapper(l *locate.Locator) *report.Mapper {
	return &report.Mapper{Resolver: l, Scanners: known.Scanners, Mode: cmp.Or(report.CauseMode(o.Causes.Value), report.NoteCauses)}
}

// noteCauses prints, on standard error, each finding that has causes elsewhere. It tells a cause
// by address and place, and never by value.
func noteCauses(ctx context.Context, mapper *report.Mapper, shown func(name string) string) {
	const most = 20
	spell := func(at locate.Origin) string {
		return printable((&place{shown(at.Filename), at.Start.Line, max(at.Start.Line, at.End.Line)}).String())
	}
	var b strings.Builder
	n := 0
	for _, finding := range mapper.Findings() {
		if ctx.Err() != nil {
			return
		}
		all := mapper.Causes(finding)
		if len(all) == 0 {
			continue
		}
		if n++; n > most {
			b.WriteString("tfoverlay: more findings have causes. For any one, run: tfoverlay explain --at FILE:LINE\n")
			break
		}
		fmt.Fprintf(&b, "tfoverlay: the finding at %s depends on %s:\n", spell(finding), count(len(all), "override"))
		causes, rest := locate.First(all)
		var lines []string
		for _, c := range causes {
			lines = append(lines, spell(c.Origin)+"  "+printable(c.Address))
		}
		b.WriteString("  " + strings.Join(lines, "\n  ") + rest + "\n")
	}
	fmt.Fprint(os.Stderr, b.String())
}
