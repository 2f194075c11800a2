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
		Long: `Export writes the view of DIR to OUT, which must be new or empty, and outside
DIR. It leaves out .git and .terraform/providers, and writes a linked file as a
real one. It ends with the whole tree or none of it.`,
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
	} else if err != nil {
		return fmt.Errorf("nothing was exported: %w", err)
	}
	return opts.report(renamed(diags, under(dir)))
}

// destination returns the real path of out, which must be new or empty, and
// outside dir.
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
	switch info, err := os.Stat(target); {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Lstat(target); err == nil {
			return "", fmt.Errorf("%s is a broken link: %s", out, remedy)
		}
	case err == nil && !info.IsDir():
		return "", fmt.Errorf("%s is a file, not a directory: %s", out, remedy)
	default:
		if empty, err := export.Vacate(target); err != nil {
			return "", disk.About(out, err)
		} else if !empty {
			return "", fmt.Errorf("%s is not empty: %s", out, remedy)
		}
	}
	return target, nil
}
