package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/process"
)

func newExport(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:   "export DIR OUT",
		Short: "Write the view to a directory",
		Long: `Export writes the view of DIR to OUT. OUT must be new or empty, and outside DIR.
Export leaves out .git and .terraform/providers, and writes a symlink to a file as
a regular file. If the export fails, nothing is written.`,
		Example: `  tfoverlay export infra /tmp/merged
  trivy config /tmp/merged`,
		Args: cobra.ExactArgs(2),
		RunE: opts.action(func(args []string) error { return exportTo(opts, args[0], args[1]) }),
	}
}

func exportTo(opts *options, dir, out string) error {
	signals := process.Signals()
	root, err := realDirectory(dir)
	if err != nil {
		return err
	}
	target, err := destination(out, dir, root)
	if err != nil {
		return err
	}
	var diags hcl.Diagnostics
	err = export.Atomically(target, func(stage string) error {
		return process.Until(signals, func(ctx context.Context) error {
			p, err := plan.NewExport(opts.source(nil, root))
			if err != nil {
				return err
			}
			diags = p.Diagnostics(p.View, []string{"."})
			return export.Copy(ctx, p, stage)
		})
	})
	if errors.As(err, new(process.Interrupt)) {
		return &exit{statusFailure, errors.New("nothing was exported: interrupted")}
	}
	if err != nil {
		return fmt.Errorf("nothing was exported: %w", err)
	}
	return opts.report(renamed(diags, under(dir)))
}

// destination returns the real path of out, which must be new or empty, and
// outside dir. Root is the real path of dir.
func destination(out, dir, root string) (string, error) {
	const remedy = "name a new or empty directory"
	if out == "" {
		return "", errors.New("OUT is an empty string: " + remedy)
	}
	target, err := disk.RealPath(out)
	if err != nil {
		return "", disk.About(out, err)
	}
	if _, inside := disk.Within(root, target); inside {
		return "", fmt.Errorf("%s is inside %s: export to a directory outside it", out, dir)
	}
	info, err := os.Stat(target)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Lstat(target); err == nil {
			return "", fmt.Errorf("%s is a broken link: %s", out, remedy)
		}
		return target, nil
	}
	if err == nil && !info.IsDir() {
		return "", fmt.Errorf("%s is a file, not a directory: %s", out, remedy)
	}
	isEmpty, err := export.Vacate(target)
	if err != nil {
		return "", disk.About(out, err)
	}
	if !isEmpty {
		return "", fmt.Errorf("%s is not empty: %s", out, remedy)
	}
	return target, nil
}
