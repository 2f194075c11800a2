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

	outer     standin.Dir // that of the run which this process is within, if any
	isStandIn bool        // this process was started under a scanner's name
}

func (o *options) declare(root *cobra.Command) {
	o.Settings = settings.New()
	flags := root.PersistentFlags()
	flags.Var(&o.Dialect, "dialect", "whose rules to follow; needed where there are both .tf and .tofu files")
	flags.Var(&o.FailOn, "fail-on", "exit with status 1 on an error, on a warning too, or never (default error)")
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

// readSettings adds those of the outer run, and then those of the settings file. A stand-in of
// that run has them already.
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
	if native, _ := cmd.Flags().GetBool("native"); cmd.Flags().Changed("native") {
		o.Native = &native
	}
	// A glob starts at the current directory, and at those that the command is given.
	starts := []string{"."}
	if !takesAScanner(cmd) {
		starts = append(starts, args...)
	}
	for i, dir := range starts {
		starts[i], _ = disk.RealPath(dir) // The command says so if it is no directory.
	}
	schemas := o.Schemas
	o.StartAt(starts...)
	if err := o.readSettings(); err != nil {
		return &exit{statusUsage, err}
	}
	if o.Schemas == "" {
		return nil
	}
	text, err := os.ReadFile(o.Schemas)
	if err == nil {
		o.schemas, err = hclmerge.ParseSchemas(text)
	}
	if err != nil {
		return disk.About("--schemas "+cmp.Or(schemas, o.Schemas), err)
	}
	return nil
}

func takesAScanner(cmd *cobra.Command) bool { return strings.Contains(cmd.Use, " -- ") }

// diskAt returns a directory, without the override files that --without names.
func (o *options) diskAt(root string) fs.FS { return o.patchedDiskAt(nil, root) }

// patchedDiskAt is like diskAt, for the disk with a patch.
func (o *options) patchedDiskAt(patch *disk.Patch, root string) fs.FS {
	if len(o.Without) == 0 {
		return patch.FS(root)
	}
	root, _ = disk.RealPath(root)
	return plan.Omit(patch.FS(root), func(name string, e fs.DirEntry) bool { return !e.IsDir() && o.isWithout(filepath.Join(root, name)) })
}

// isWithout reports whether --without hides the file at a real path. An installed module's
// overrides are deployed, whatever their names, so only a glob that names .terraform hides those.
func (o *options) isWithout(file string) bool {
	isInstalled := names.In(names.ModulesDir, filepath.ToSlash(file))
	return hclmerge.IsOverride(filepath.Base(file)) && slices.ContainsFunc(o.Without, func(glob string) bool {
		return (!isInstalled || names.InDataDir(glob)) && settings.Globs{glob}.Match(file)
	})
}

// view returns the view of base, as the flags would have it.
func (o *options) view(base fs.FS) *overlayfs.FS {
	return overlayfs.New(base, func(opts *hclmerge.Options) { *opts = o.mergeOptions() })
}

func (o *options) mergeOptions() hclmerge.Options {
	dialect := map[string]hclmerge.Dialect{"terraform": hclmerge.Terraform, "opentofu": hclmerge.OpenTofu}[o.Dialect.Value]
	return hclmerge.Options{Dialect: dialect, Schemas: o.schemas, Native: o.Native != nil && *o.Native, OriginalSyntax: o.Native != nil}
}

// source returns a real directory to copy from. The patch may be nil.
func (o *options) source(patch *disk.Patch, root string) plan.Source {
	return plan.Source{Root: root, Patch: patch, Disk: o.patchedDiskAt(patch, root), Options: o.mergeOptions()}
}

// sourceFor is like source, for the whole disk as a scanner needs it. It leaves out what no scan
// wants: what the user excludes, our own temporary trees, and the system's.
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

// A tree is a directory that the user named, in a view of the whole disk, so that module calls can
// be followed out of it.
type tree struct {
	root, name string // the root of the disk, and the directory's name from there
	shown      func(name string) string
}

func treeAt(dir string) (tree, error) {
	resolved, err := realDirectory(dir)
	root := disk.Root(resolved)
	top, _ := disk.Within(root, resolved)
	return tree{root, top, func(name string) string {
		relative, _ := filepath.Rel(resolved, filepath.Join(root, name)) // Both are absolute, and on one volume.
		return disk.Join(dir, relative)
	}}, err
}

// realDirectory returns the real path of a directory that the user named.
func realDirectory(dir string) (string, error) {
	switch info, err := os.Stat(dir); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s: no such directory", dir)
	case err != nil:
		return "", disk.About(dir, err)
	case !info.IsDir():
		return "", fmt.Errorf("%s is a file, not a directory: name the directory that holds it", dir)
	}
	return disk.RealPath(dir)
}

func dirArgument(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}
