package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/settings"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// options are the flags that every command takes, with the settings file.
type options struct {
	settings.Settings
	native     bool
	configFile string

	schemas *hclmerge.Schemas
	// starts has the real directories that a glob may start at: the current one, and those that
	// the command is given.
	starts []string
	warned sync.Map // the lines of the command's own warnings
}

func (o *options) declare(root *cobra.Command) {
	o.Settings = settings.New()
	flags := root.PersistentFlags()
	flags.Var(&o.Dialect, "dialect", "whose rules to follow; needed where there are both .tf and .tofu files")
	flags.Var(&o.FailOn, "fail-on", "exit with status 1 on an error, on a warning too, or never (default error for check, else never)")
	flags.BoolVar(&o.native, "native", false, "serve every file in native syntax, under a name that ends in .tf (the default for run)")
	flags.Var(&o.Without, "without", "act as if the override files that match were not on disk")
	flags.Var(o.Ignore, "ignore", "leave out the diagnostics of this code, in all files or in those that match")
	flags.StringVar(&o.Schemas, "schemas", "", "a `FILE` with the output of 'terraform providers schema -json'")
	flags.StringVar(&o.configFile, "config", "", "read the settings from `FILE`, and not from the nearest .tfoverlay.hcl")
}

// load reads the files that the flags leave to be read.
func (o *options) load() error {
	if file := cmp.Or(o.configFile, settings.Find()); file != "" {
		if err := o.Read(file); err != nil {
			return &exit{statusUsage, err}
		}
	}
	if cwd, err := disk.RealPath("."); err == nil {
		o.starts = []string{cwd}
	}
	if o.Schemas == "" {
		return nil
	}
	text, err := os.ReadFile(o.Schemas)
	if err == nil {
		o.schemas, err = hclmerge.ParseSchemas(text)
	}
	if err != nil {
		return about("--schemas "+o.Schemas, err)
	}
	return nil
}

// diskAt returns a directory, without the override files that --without names.
func (o *options) diskAt(root string) fs.FS {
	if len(o.Without) == 0 {
		return plan.DirFS(root)
	}
	root, _ = disk.RealPath(root)
	return plan.Omit(plan.DirFS(root), func(name string, e fs.DirEntry) bool { return !e.IsDir() && o.isWithout(root, name) })
}

// isWithout reports whether --without hides a file under a real directory.
func (o *options) isWithout(root, name string) bool {
	// An installed module's overrides are deployed, whatever their names.
	namesInstalled := func(glob string) bool { return strings.Contains(glob, ".terraform") }
	return hclmerge.IsOverride(path.Base(name)) && o.matches(o.Without, root, name) &&
		(!strings.Contains("/"+name, "/.terraform/modules/") || slices.ContainsFunc(o.Without, namesInstalled))
}

// matches reports whether a glob names an entry under a real directory.
func (o *options) matches(globs settings.Globs, root, name string) bool {
	return len(globs) > 0 && globs.Match(filepath.Join(root, filepath.FromSlash(name)), append([]string{root}, o.starts...)...)
}

// view returns the view of base, as the flags would have it.
func (o *options) view(base fs.FS) *overlayfs.FS {
	return overlayfs.New(base, func(opts *hclmerge.Options) { *opts = o.mergeOptions() })
}

func (o *options) mergeOptions() hclmerge.Options {
	dialect := map[string]hclmerge.Dialect{"terraform": hclmerge.Terraform, "opentofu": hclmerge.OpenTofu}[o.Dialect.Value]
	return hclmerge.Options{Dialect: dialect, Schemas: o.schemas, Native: o.native}
}

// realDirectory returns the real path of a directory that the user named. Globs may start there.
func (o *options) realDirectory(dir string) (string, error) {
	switch info, err := os.Stat(dir); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s: no such directory", dir)
	case err != nil:
		return "", about(dir, err)
	case !info.IsDir():
		return "", fmt.Errorf("%s is a file, not a directory: name the directory that holds it", dir)
	}
	root, err := disk.RealPath(dir)
	if err != nil {
		return "", about(dir, err)
	}
	o.starts = append(o.starts, root)
	return root, nil
}

// about returns err as "name: reason", without the operation or a second path.
func about(name string, err error) error {
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func dirArgument(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}
