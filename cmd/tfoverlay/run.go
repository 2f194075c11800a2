package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/process"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
)

func newRun(opts *options) *cobra.Command {
	r := runner{options: opts}
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARG...]",
		Short: "Run a scanner on the view, with its reports at the lines on disk",
		Long: `Put run before the command that you already use, and change nothing else. The
command starts in a temporary twin of the current directory, which holds the
native view. Its reports come back with the files and lines on disk, and so do
the files that it writes. It is for tools that only read the configuration.`,
		Example: `  tfoverlay run -- trivy config .
  tfoverlay run -- tflint --recursive --format=checkstyle
  tfoverlay run --exclude dist -- checkov -d infra -o sarif`,
		Args: func(cmd *cobra.Command, args []string) error {
			opts.native = opts.native || !cmd.Flags().Changed("native")
			if len(args) == 0 {
				return errors.New("run needs a command, as in: tfoverlay run -- tflint")
			}
			if r.tool = tool.Read(args); r.tool.Refused != "" {
				return fmt.Errorf("run is for tools that only read, and %s is not one. Put run around the scanner, "+
					"inside the hook that calls it: docs/integrations.md has recipes for Terragrunt and pre-commit", r.tool.Refused)
			}
			return nil
		},
		RunE: opts.action(r.run),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().Var(&opts.Exclude, "exclude", "do not copy what matches, but link it to disk")
	cmd.Flags().Var(&opts.Causes, "causes", causesUsage)
	return cmd
}

type runner struct {
	*options
	tool *tool.Invocation

	signals <-chan os.Signal
	shown   func(name string) string // turns a name in the twin into the user's path
}

func (r *runner) run(argv []string) error {
	r.signals = process.Signals()
	if err := findProgram(argv[0]); err != nil {
		return err
	}
	cwd, err := disk.RealPath(".")
	if err != nil {
		return about("the current directory", err)
	}
	collectLess()
	slow := time.AfterFunc(2*time.Second, func() {
		note("copying what the command reads, and the modules that this calls. To leave out a large tree, pass --exclude.")
	})
	ready := func() { slow.Stop(); collectMore() }
	defer ready()
	var t *twin.Twin
	var diags hcl.Diagnostics
	err = process.Until(r.signals, func(context.Context) (err error) {
		if t, err = r.plan(cwd); err == nil {
			diags = t.Diagnostics()
		}
		return err
	})
	if err != nil {
		return err
	}
	diags = r.print(renamed(diags, r.shown))
	if t.IsNeeded() {
		err = withTemp(func(temp string) error { return r.runInTwin(t, temp, ready) })
	} else {
		ready()
		t.CheckScope()
		err = runCommand(exec.Command(argv[0], argv[1:]...), r.signals, nil)
		t.CheckDisk()
	}
	if err != nil {
		return err
	}
	return r.verdict(diags)
}

// plan returns the twin for a command that starts in the real directory cwd.
func (r *runner) plan(cwd string) (*twin.Twin, error) {
	source := r.sourceToScan(disk.Root(cwd))
	source.Options.Dialect = cmp.Or(r.tool.Dialect, source.Options.Dialect)
	t, err := twin.New(source, cwd, r.tool, func(w twin.Warning) {
		if w.Name != "" {
			w.Name = r.shown(w.Name)
		}
		r.warn(w.Code, w.Name, w.Line, w.Text)
	})
	r.shown = func(name string) string { return t.Plan.Rel(t.Dir, name) }
	return t, err
}

// runInTwin calls ready just before the command starts.
func (r *runner) runInTwin(t *twin.Twin, temp string, ready func()) error {
	var cmd *exec.Cmd
	err := process.Until(r.signals, func(ctx context.Context) (err error) {
		if err = t.Build(ctx, temp); err == nil {
			t.CheckScope()
			cmd, err = t.Command()
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot make the twin in %s: %w", os.TempDir(), err)
	}
	ready()
	mapper := r.newMapper(t.Locator())
	status := runCommand(cmd, r.signals, mapper.Stream)
	// No signal stops this, since files would be lost.
	status = withError(status, t.Collect(mapper.File))
	return withError(status, process.Until(r.signals, func(ctx context.Context) error {
		noteCauses(ctx, mapper, r.shown)
		return nil
	}))
}
