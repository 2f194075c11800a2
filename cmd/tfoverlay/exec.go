package main

import (
	"bytes"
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

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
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
		RunE: action(e.run),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&e.root, "root", "", "the `DIR` to export (default the git work tree, else the current directory)")
	cmd.Flags().BoolVar(&e.sarif, "sarif", false, "take standard output for SARIF, and map each location to its origin")
	cmd.Flags().Var(&e.exclude, "exclude", "do not copy what matches, unless an argument or a module call leads there")
	return cmd
}

type execution struct {
	*options
	root    string
	sarif   bool
	exclude globs
}

func (e *execution) run(command []string) error {
	signals := process.Signals()
	cwd, err := export.RealPath(".")
	if err != nil {
		return about("the current directory", err)
	}
	plan, here, err := e.plan(cwd, command[0])
	if err != nil {
		return err
	}
	// The diagnostics are of what the command is pointed at. The rest of the root
	// is not its concern.
	needed := []string{here}
	for _, arg := range command {
		if _, rest, ok := strings.Cut(filepath.ToSlash(arg), placeholder+"/"); ok {
			if name, inside := plan.NameOf(export.Join(cwd, rest)); inside {
				needed = append(needed, name)
			}
		}
	}
	var diags hcl.Diagnostics
	err = process.Until(signals, func(context.Context) error {
		err := plan.Add(append([]string{"."}, needed...)...)
		diags = diagnose(plan, needed...)
		return err
	})
	if err != nil {
		return err
	}
	return withTemp(func(temp string) error {
		// One level down, a path that leaves the root finds nothing of anyone's.
		copied := filepath.Join(temp, cmp.Or(strings.Trim(filepath.Base(plan.Root), `/\`), "root"))
		if err := copyPlan(signals, plan, copied); err != nil {
			return err
		}
		shown := func(name string) string { return plan.Rel(here, name) }
		warnOfGaps(plan, shown, "To include it, set --root to a directory that holds both.")
		verdict := e.report(renamed(diags, shown))
		return cmp.Or(e.runOn(&report.Mapper{View: plan.View, Root: plan.Root, Copy: copied, Dir: here, Warn: warn}, command, signals), verdict)
	})
}

// plan returns an empty plan for the root, and the current directory as a name in
// it.
func (e *execution) plan(cwd, program string) (plan *export.Plan, here string, err error) {
	given := cmp.Or(e.root, export.WorkTree(cwd), cwd)
	root, err := realDirectory(given)
	if err != nil {
		return nil, "", err
	}
	here, inside := export.Within(root, cwd)
	if !inside {
		return nil, "", &exit{statusUsage, fmt.Errorf("--root %s does not hold the current directory, which {} stands for", given)}
	}
	if plan, err = e.newPlan(root, skipper(root, cwd, e.exclude)); err != nil {
		return nil, "", err
	}
	plan.Lenient = true
	if !strings.Contains(program, placeholder) {
		err = findProgram(program)
	}
	return plan, here, err
}

// runOn runs the command on the export that m is for.
func (e *execution) runOn(m *report.Mapper, command []string, signals <-chan os.Signal) error {
	inCopy := func(name string) string { return filepath.Join(m.Copy, filepath.FromSlash(name)) }
	argv := make([]string, len(command))
	for i, arg := range command {
		argv[i] = strings.ReplaceAll(arg, placeholder, inCopy(m.Dir))
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	if !e.sarif {
		return runCommand(cmd, signals, nil)
	}
	var out bytes.Buffer
	cmd.Stdout = &out
	status := runCommand(cmd, signals, nil)
	m.Has = func(name string) bool {
		info, err := m.View.Stat(name)
		return err == nil && !info.IsDir()
	}
	mapped, err := m.SARIF(out.Bytes())
	if err != nil {
		mapped, err = out.Bytes(), fmt.Errorf("the command's output is not SARIF, and is passed on unchanged: %w", err)
	}
	_, failure := os.Stdout.Write(mapped)
	return withError(status, cmp.Or(failure, err))
}
