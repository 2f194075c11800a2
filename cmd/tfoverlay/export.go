package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// interrupts returns the signals after which we clean up before we go.
func interrupts() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // To catch it would undo nohup.
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

func newExport(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:   "export DIR OUT",
		Short: "Write the view to a directory",
		Long: `Export writes the view of DIR to OUT, which must be new or empty, and outside
DIR. It leaves out .git and .terraform/providers, and writes a linked file as a
real one. It ends with the whole tree or none of it.`,
		Example: `  tfoverlay export infra /tmp/merged
  trivy config /tmp/merged`,
		Args: cobra.ExactArgs(2),
		RunE: action(func(args []string) error { return exportTo(opts, args[0], args[1]) }),
	}
}

func exportTo(opts *options, dir, out string) error {
	if out == "" {
		return errors.New("OUT is an empty string: name a new or empty directory")
	}
	view, err := opts.viewOf(dir)
	if err != nil {
		return err
	}
	root, err := export.RealPath(dir)
	if err != nil {
		return about(dir, err)
	}
	target, err := export.RealPath(out)
	if err != nil {
		return about(out, err)
	}
	if _, inside := export.Within(root, target); inside {
		return fmt.Errorf("%s is inside %s: export to a directory outside it", out, dir)
	}
	switch info, err := os.Stat(target); {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Lstat(target); err == nil {
			return fmt.Errorf("%s is a broken link: name a new or empty directory", out)
		}
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s is a file, not a directory: name a new or empty directory", out)
	default:
		if entries, err := os.ReadDir(target); err != nil {
			return about(out, err)
		} else if len(entries) > 0 {
			return fmt.Errorf("%s is not empty: name a new or empty directory", out)
		}
	}

	ctx, stop := signal.NotifyContext(context.Background(), interrupts()...)
	defer stop()
	job := &export.Job{View: view, Root: root}
	err = export.Atomically(target, func(stage string) error { return runJob(ctx, job, stage) })
	if err != nil {
		return fmt.Errorf("nothing was exported: %w", err)
	}
	warnOfGaps(job, dir, "To include it, export a directory that holds both, as exec does with --root.")
	return opts.report(under(dir, append(view.Diagnostics("."), installedTrouble(job, ".")...)))
}

// installedTrouble returns the errors in the modules that are installed at or
// below dir, which Diagnostics passes over but a scanner reads. Their authors'
// orphans and warnings are nothing that the user can mend.
func installedTrouble(job *export.Job, dir string) (diags hcl.Diagnostics) {
	for _, modules := range job.Installed(dir) {
		diags = append(diags, job.View.Diagnostics(modules)...)
	}
	return slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool {
		return d.Severity != hcl.DiagError || hclmerge.CodeOf(d) == "missing-base"
	})
}

func runJob(ctx context.Context, job *export.Job, out string) error {
	step, done := progress()
	defer done()
	job.Progress = step
	return job.Run(ctx, out)
}

// warnOfGaps tells of what the export lacks. Dir is the user's name for its root.
func warnOfGaps(job *export.Job, dir, remedy string) {
	for _, gap := range job.Gaps {
		line := fmt.Sprintf("%s: %s.", filepath.Join(dir, filepath.FromSlash(gap.Name)), gap.Reason)
		if gap.Outside {
			line += " " + remedy
		}
		fmt.Fprintf(os.Stderr, "tfoverlay: %s: %s\n", paletteFor(os.Stderr).paint(yellow, "warning"), printable(line))
	}
}
