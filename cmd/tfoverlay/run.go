package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/process"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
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
			return refuseWriters(args)
		},
		RunE: action(r.run),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().Var(&r.exclude, "exclude", "do not copy what matches, but link it to disk")
	return cmd
}

// refuseWriters returns an error for a command that deploys, or that would start
// others which do. In the twin it would act on a copy.
func refuseWriters(command []string) error {
	name := strings.TrimSuffix(filepath.Base(command[0]), ".exe")
	i := slices.IndexFunc(command[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	switch {
	case name == "terragrunt" || name == "pre-commit":
	case (name == "terraform" || name == "tofu") && i >= 0 && slices.Contains([]string{"apply", "destroy", "import", "state"}, command[1+i]):
		name += " " + command[1+i]
	default:
		return nil
	}
	return fmt.Errorf("run is for tools that only read, and %s is not one. Put run around the scanner, "+
		"inside the hook that calls it: docs/integrations.md has recipes for Terragrunt and pre-commit", name)
}

type runner struct {
	*options
	exclude globs

	plan    *export.Plan
	signals <-chan os.Signal
}

func (r *runner) run(argv []string) error {
	r.signals = process.Signals()
	if err := findProgram(argv[0]); err != nil {
		return err
	}
	cwd, err := export.RealPath(".")
	if err != nil {
		return about("the current directory", err)
	}
	root := filepath.VolumeName(cwd) + string(filepath.Separator)
	here, _ := export.Within(root, cwd)

	slow := time.AfterFunc(2*time.Second, func() {
		note(fmt.Sprintf("copying %s, what the arguments name, and the modules that these call. To leave out a large tree, pass --exclude.", cwd))
	})
	defer slow.Stop()
	var command *twin.Command
	err = process.Until(r.signals, func(context.Context) (err error) {
		if r.plan, err = r.newPlan(root, skipper(root, cwd, r.exclude)); err != nil {
			return err
		}
		r.plan.Lenient, r.plan.Mirror, r.plan.DataDir = true, true, os.Getenv("TF_DATA_DIR")
		command, err = twin.AddScope(r.plan, here, argv)
		return err
	})
	if err != nil {
		return err
	}
	// The diagnostics are worked out while the twin is made.
	diagnosed := make(chan hcl.Diagnostics, 1)
	go func() { diagnosed <- diagnose(r.plan, command.Trees...) }()
	start := func(run func() error) error {
		var diags hcl.Diagnostics
		if err := process.Until(r.signals, func(context.Context) error { diags = <-diagnosed; return nil }); err != nil {
			return err
		}
		slow.Stop()
		shown := func(name string) string { return r.plan.Rel(here, name) }
		warnOfGaps(r.plan, shown, "")
		r.warnOfTofu(shown)
		verdict := r.report(renamed(diags, shown))
		return cmp.Or(run(), verdict)
	}
	if !slices.ContainsFunc(r.plan.Dirs(), (*export.Dir).Merged) {
		return start(func() error { return runCommand(exec.Command(argv[0], argv[1:]...), r.signals, nil) })
	}
	return withTemp(func(temp string) error {
		t := &twin.Twin{Plan: r.plan, Dir: here, Temp: temp, Warn: warn}
		if err := process.Until(r.signals, t.Build); err != nil {
			return fmt.Errorf("cannot make the twin in %s: %w", os.TempDir(), err)
		}
		return start(func() error { return r.runInTwin(t, command) })
	})
}

// warnOfTofu tells of the first .tofu file, if no dialect says whether it counts.
// Installed modules may well have some for other users.
func (r *runner) warnOfTofu(shown func(name string) string) {
	if r.dialect.value != "" || !r.native {
		return
	}
	for _, d := range r.plan.Dirs() {
		i := slices.IndexFunc(d.Files, func(file string) bool {
			return hclmerge.IsConfig(file) && !strings.HasSuffix(strings.TrimSuffix(file, ".json"), ".tf")
		})
		if i >= 0 && !strings.Contains(d.Name, ".terraform/") {
			warn(shown(path.Join(d.Name, d.Files[i])) + " is read only by OpenTofu, and Checkov and tflint pass over it. " +
				"To have it scanned, pass --dialect=opentofu; if Terraform deploys this, pass --dialect=terraform.")
			return
		}
	}
}

func (r *runner) runInTwin(t *twin.Twin, command *twin.Command) error {
	var argv []string
	load := func(dir string) *hclmerge.Module { return r.module(r.diskAt(r.plan.Root), dir, nil) }
	if err := process.Until(r.signals, func(context.Context) error { argv = t.Arguments(command, load); return nil }); err != nil {
		return err
	}
	mapper := &report.Mapper{
		View: r.plan.View, Root: r.plan.Root, Copy: t.Root(), Dir: t.Dir, Has: t.Has, Merged: t.Merged, Warn: warn,
		Scanned: command.Scanned, OfFiles: command.OfFiles, Mentioned: command.Mentioned,
	}
	results := t.Watch(command, mapper.File)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = t.Path(t.Dir), t.Env()
	status := runCommand(cmd, r.signals, mapper.Stream)
	return withError(status, results.Collect())
}
