package main

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner/known"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/settings"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/standin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// options are the flags that every command takes, with the settings file.
type options struct {
	settings.Settings
	configFile string
	schemas    *hclmerge.Schemas

	// outer has the stand-ins of the run that started this process. It is empty if there is no such run.
	outer standin.Dir
	// isStandIn says that this process was started under a scanner's name.
	isStandIn bool
}

func (o *options) declare(root *cobra.Command) {
	o.Settings = settings.New()
	flags := root.PersistentFlags()
	flags.Var(&o.Dialect, "dialect", "the engine that you deploy with; needed where there are both .tf and .tofu files")
	flags.Var(&o.FailOn, "fail-on", "exit with code 1 on an error, on a warning too, or never (default error)")
	flags.Bool("native", false, "serve every file in native syntax, under a name that ends in .tf; with =false, keep each file's syntax")
	flags.Var(&o.Without, "without", "act as if the override files that match were not on disk")
	flags.Var(o.Ignore, "ignore", "leave out the diagnostics of this code, in all files or in those that match")
	flags.StringVar(&o.Schemas, "schemas", "", "a `FILE` with the output of 'terraform providers schema -json'")
	flags.StringVar(&o.configFile, "config", "", "read the settings from `FILE`, and not from the nearest .tfoverlay.hcl")
}

// standsInFor reports whether this program has been started under the name of a scanner.
func (o *options) standsInFor(name string) bool {
	if name == "tfoverlay" {
		return false
	}
	s := options{Settings: settings.New(), outer: o.outer, isStandIn: true}
	_ = s.readSettings() // The command reads them again, and reports any fault.
	return slices.Contains(known.Scanners.Names(s.Scanners), name)
}

// readSettings adds the settings of the outer run, and then the settings file. A stand-in reads no
// settings file, since the outer run has read it already.
func (o *options) readSettings() error {
	if o.outer != "" {
		inherited, err := o.outer.Settings()
		o.Add(inherited)
		if err != nil || o.isStandIn {
			return err
		}
	}
	if file := cmp.Or(o.configFile, settings.Find()); file != "" {
		return o.Read(file)
	}
	return nil
}

// load completes the settings, once the flags are parsed.
func (o *options) load(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("native") {
		native, _ := cmd.Flags().GetBool("native") // GetBool fails only for an unknown flag.
		o.Native = &native
	}
	// A glob starts at the current directory, and at each directory that the command is given.
	starts := []string{"."}
	if !takesAScanner(cmd) {
		starts = append(starts, args...)
	}
	for i, dir := range starts {
		starts[i], _ = disk.RealPath(dir) // The command itself reports a directory that is missing.
	}
	schemasAsTyped := o.Schemas // StartAt makes the path absolute.
	o.StartAt(starts...)
	if err := o.readSettings(); err != nil {
		return &exit{statusUsage, err}
	}
	if o.Schemas == "" {
		return nil
	}
	if err := o.readSchemas(); err != nil {
		return disk.About("--schemas "+cmp.Or(schemasAsTyped, o.Schemas), err)
	}
	return nil
}

func (o *options) readSchemas() error {
	text, err := os.ReadFile(o.Schemas)
	if err != nil {
		return err
	}
	o.schemas, err = hclmerge.ParseSchemas(text)
	return err
}

// takesAScanner reports whether the arguments of a command are a command line, as those of run are.
func takesAScanner(cmd *cobra.Command) bool { return strings.Contains(cmd.Use, " -- ") }

// diskAt returns a directory, without the override files that --without names.
func (o *options) diskAt(root string) fs.FS { return o.patchedDiskAt(nil, root) }

// patchedDiskAt is like diskAt, for the disk with a patch.
func (o *options) patchedDiskAt(patch *disk.Patch, root string) fs.FS {
	if len(o.Without) == 0 {
		return patch.FS(root)
	}
	root, _ = disk.RealPath(root)
	return plan.Omit(patch.FS(root), func(name string, e fs.DirEntry) bool {
		return !e.IsDir() && o.isWithout(filepath.Join(root, name))
	})
}

// isWithout reports whether --without hides the file at a real path. An installed module's
// overrides are deployed, whatever their names, so only a glob that names .terraform hides those.
func (o *options) isWithout(file string) bool {
	if !hclmerge.IsOverride(filepath.Base(file)) {
		return false
	}
	isInstalled := names.In(names.ModulesDir, filepath.ToSlash(file))
	for _, glob := range o.Without {
		if isInstalled && !names.InDataDir(glob) {
			continue
		}
		if (settings.Globs{glob}).Match(file) {
			return true
		}
	}
	return false
}

// view returns the view of base, with the options that the flags choose.
func (o *options) view(base fs.FS) *overlayfs.FS {
	return overlayfs.New(base, func(opts *hclmerge.Options) { *opts = o.mergeOptions() })
}

func (o *options) mergeOptions() hclmerge.Options {
	opts := hclmerge.Options{Schemas: o.schemas}
	switch o.Dialect.Value {
	case "terraform":
		opts.Dialect = hclmerge.Terraform
	case "opentofu":
		opts.Dialect = hclmerge.OpenTofu
	}
	if o.Native != nil {
		opts.Native = *o.Native
		opts.OriginalSyntax = true // Native takes precedence.
	}
	return opts
}

// source returns a real directory to copy from. The patch may be nil.
func (o *options) source(patch *disk.Patch, root string) plan.Source {
	return plan.Source{Root: root, Patch: patch, Disk: o.patchedDiskAt(patch, root), Options: o.mergeOptions()}
}

// sourceFor is like source, for the whole disk as a scanner needs it. It leaves out what no scan
// wants: what the user excludes, our own temporary trees, and /dev, /proc and /sys.
func (o *options) sourceFor(patch *disk.Patch, inv *scanner.Invocation) plan.Source {
	s := o.source(patch, disk.Root(inv.Dir))
	s.Options.OriginalSyntax = true
	if o.Native == nil {
		s.Options.Native = !inv.KeepsSyntax
	}
	temps, _ := disk.RealPath(os.TempDir())
	s.Skips = func(name string, _ bool) bool {
		file := filepath.Join(s.Root, name)
		// An excluded directory is listed only if a path leads into it, and then all of it is needed.
		isExcluded := o.Exclude.Match(file) && !o.Exclude.Match(filepath.Dir(file))
		isOurs := strings.HasPrefix(path.Base(name), disk.TempPrefix) && filepath.Dir(file) == temps
		return isExcluded || isOurs || slices.Contains([]string{"/dev", "/proc", "/sys"}, file)
	}
	return s
}
