package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/process"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
)

// placeholder stands, in a command, for the current directory's twin.
const placeholder = "{}"

func newExec(opts *options) *cobra.Command {
	e := execution{options: opts}
	cmd := &cobra.Command{
		Use:   "exec [flags] -- COMMAND [ARG...]",
		Short: "Run any program on a temporary export, with its output untouched",
		Long: `Exec exports the root to a private temporary directory, runs COMMAND, and
removes the directory. In the arguments, {} stands for the current directory's
twin in the export. COMMAND runs in the real current directory and with no
shell, and its streams, signals and exit status are passed on.`,
		Example: `  tfoverlay exec -- trivy config {}
  tfoverlay exec --sarif -- tflint --chdir={} --format=sarif > tflint.sarif
  tfoverlay exec --root .. -- checkov --directory {}`,
		Args: func(_ *cobra.Command, args []string) error {
			if !slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, placeholder) }) {
				return errors.New("exec needs a command with {} where the directory to read goes, as in: tfoverlay exec -- trivy config {}")
			}
			return nil
		},
		RunE: opts.action(e.run),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&e.root, "root", "", "the `DIR` to export (default the git work tree, else the current directory)")
	cmd.Flags().BoolVar(&e.sarif, "sarif", false, "take standard output for SARIF, and map each location to its origin")
	cmd.Flags().Var(&opts.Exclude, "exclude", "do not copy what matches, unless an argument or a module call leads there")
	return cmd
}

type execution struct {
	*options
	root  string
	sarif bool
}

func (e *execution) run(command []string) error {
	signals := process.Signals()
	collectLess()
	cwd, err := disk.RealPath(".")
	if err != nil {
		return about("the current directory", err)
	}
	given := cmp.Or(e.root, disk.WorkTree(cwd), cwd)
	root, err := e.realDirectory(given)
	if err != nil {
		return err
	}
	here, inside := disk.Within(root, cwd)
	if !inside {
		return &exit{statusUsage, fmt.Errorf("--root %s does not hold the current directory, which {} stands for", given)}
	}
	if !strings.Contains(command[0], placeholder) {
		if err := findProgram(command[0]); err != nil {
			return err
		}
	}
	p := plan.NewExport(e.sourceToScan(root))
	// The diagnostics are of what the command is pointed at. The rest of the root is not its concern.
	needed := []string{here}
	for _, arg := range command {
		if _, rest, ok := strings.Cut(filepath.ToSlash(arg), placeholder+"/"); ok {
			if name, inside := p.NameOf(disk.Join(cwd, rest)); inside {
				needed = append(needed, name)
			}
		}
	}
	var diags hcl.Diagnostics
	err = process.Until(signals, func(context.Context) error {
		err := p.Add(append([]string{"."}, needed...)...)
		diags = p.Focus(needed, nil).Diagnostics(p.View)
		return err
	})
	if err != nil {
		return err
	}
	return withTemp(func(temp string) error {
		// One level down, a path that leaves the root finds nothing of anyone's.
		copied := filepath.Join(temp, cmp.Or(strings.Trim(filepath.Base(root), `/\`), "root"))
		if err := copyPlan(signals, p.Plan, copied); err != nil {
			return err
		}
		shown := func(name string) string { return p.Rel(here, name) }
		e.warnOfGaps(p, shown, "to include it, set --root to a directory that holds both")
		diags = e.print(renamed(diags, shown))
		if err := e.runOn(&locate.Locator{Plan: p.Plan, Copy: copied, Dir: here, Unmapped: e.warnOfUnmapped}, command, signals); err != nil {
			return err
		}
		return e.verdict(diags)
	})
}

// runOn runs the command on the export that l is for.
func (e *execution) runOn(l *locate.Locator, command []string, signals <-chan os.Signal) error {
	argv := make([]string, len(command))
	for i, arg := range command {
		argv[i] = strings.ReplaceAll(arg, placeholder, filepath.Join(l.Copy, filepath.FromSlash(l.Dir)))
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	if !e.sarif {
		return runCommand(cmd, signals, nil)
	}
	var out strings.Builder
	cmd.Stdout = &out
	status := runCommand(cmd, signals, nil)
	mapped, err := (&report.Mapper{Resolver: l, Mode: report.NoCauses}).SARIF(out.String())
	if err != nil {
		mapped, err = out.String(), fmt.Errorf("the command's output is not SARIF, and is passed on unchanged: %w", err)
	}
	_, failure := os.Stdout.WriteString(mapped)
	return withError(status, errors.Join(failure, err))
}
