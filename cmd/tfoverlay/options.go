package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// options are the flags that every command takes.
type options struct {
	dialect, failOn choice
	native          bool
	without         globs
	ignore          codes
	schemasFile     string
	schemas         *hclmerge.Schemas // read on first use
}

func (o *options) declare(root *cobra.Command) {
	o.dialect.among = []string{"terraform", "opentofu"}
	o.failOn.among = []string{"error", "warning", "never"}
	flags := root.PersistentFlags()
	flags.Var(&o.dialect, "dialect", "whose rules to follow; needed where there are .tofu files")
	flags.Var(&o.failOn, "fail-on", "the least diagnostic that gives exit status 1 (default error for check, else never)")
	flags.BoolVar(&o.native, "native", false, "serve every file in native syntax, under a name that ends in .tf (the default for run)")
	flags.Var(&o.without, "without", "act as if the override files that match were not on disk")
	flags.Var(&o.ignore, "ignore", "leave out the diagnostics of this code")
	flags.StringVar(&o.schemasFile, "schemas", "", "a `FILE` with the output of 'terraform providers schema -json'")
}

// A choice is a flag that takes one of a few words.
type choice struct {
	value string
	among []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.among, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.among, value) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.among, ", "))
	}
	c.value = value
	return nil
}

// codes is a flag that takes the code of a diagnostic each time.
type codes []string

var allCodes = strings.Fields(`unreadable encoding syntax limit unknown-block dialect-needed missing-base incomplete-base
	not-overridable duplicate invalid-value invalid-default no-home internal no-effect repetition-conflict inexact
	unknown-argument guessed-kind mixed-kinds block-in-json over-budget near-miss stale-module waiver-dropped waiver-widened`)

func (c *codes) String() string { return strings.Join(*c, ",") }
func (c *codes) Type() string   { return "CODE" }

func (c *codes) Set(list string) error {
	for code := range strings.SplitSeq(list, ",") {
		if !slices.Contains(allCodes, code) {
			return fmt.Errorf("there is no code %q; the codes are %s", code, strings.Join(allCodes, ", "))
		}
		*c = append(*c, code)
	}
	return nil
}

// unignored returns diags without those that --ignore names.
func (o *options) unignored(diags hcl.Diagnostics) hcl.Diagnostics {
	return slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool { return slices.Contains(o.ignore, string(hclmerge.CodeOf(d))) })
}

// diskAt returns a directory, without the override files that --without
// names. A glob with a slash may start there, or at the current directory.
func (o *options) diskAt(root string) fs.FS {
	if len(o.without) == 0 {
		return export.DirFS(root)
	}
	cwd, _ := export.RealPath(".") // If there is none, no glob starts there.
	root, _ = export.RealPath(root)
	matches := o.without.matcher(root, root, cwd)
	namesInstalled := slices.ContainsFunc(o.without, func(glob string) bool { return strings.Contains(glob, ".terraform") })
	return filtered{export.DirFS(root), func(name string, e fs.DirEntry) bool {
		// An installed module's overrides are deployed, whatever their names.
		isInstalled := strings.Contains("/"+name, "/.terraform/modules/")
		return !e.IsDir() && hclmerge.IsOverride(e.Name()) && matches(name) && (!isInstalled || namesInstalled)
	}}
}

// module returns the view of one directory of base, with some files added.
func (o *options) module(base fs.FS, dir string, added map[string][]byte) *hclmerge.Module {
	entries, _ := fs.ReadDir(base, dir) // The view reports it if this fails.
	types := map[string]fs.FileMode{}
	for _, e := range entries {
		if info, err := fs.Stat(base, path.Join(dir, e.Name())); err == nil {
			types[e.Name()] = info.Mode().Type()
		}
	}
	for name := range added {
		types[name] = 0
	}
	read := func(name string, _ int) ([]byte, error) {
		if text, ok := added[name]; ok {
			return text, nil
		}
		return fs.ReadFile(base, path.Join(dir, name))
	}
	return hclmerge.NewModule(dir, types, read, o.mergeOptions())
}

// view returns the view of base, as the flags would have it.
func (o *options) view(base fs.FS) (*overlayfs.FS, error) {
	if o.schemasFile != "" && o.schemas == nil {
		text, err := os.ReadFile(o.schemasFile)
		if err == nil {
			o.schemas, err = hclmerge.ParseSchemas(text)
		}
		if err != nil {
			return nil, about("--schemas "+o.schemasFile, err)
		}
	}
	return overlayfs.New(base, func(opts *hclmerge.Options) { *opts = o.mergeOptions() }), nil
}

func (o *options) mergeOptions() hclmerge.Options {
	dialect := map[string]hclmerge.Dialect{"terraform": hclmerge.Terraform, "opentofu": hclmerge.OpenTofu}[o.dialect.value]
	return hclmerge.Options{Dialect: dialect, Schemas: o.schemas, Native: o.native}
}

// viewOf returns the view of a directory that the user named.
func (o *options) viewOf(dir string) (*overlayfs.FS, error) {
	root, err := realDirectory(dir)
	if err != nil {
		return nil, err
	}
	return o.view(o.diskAt(root))
}

// realDirectory returns the real path of a directory that the user named.
func realDirectory(dir string) (string, error) {
	switch info, err := os.Stat(dir); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s: no such directory", dir)
	case err != nil:
		return "", about(dir, err)
	case !info.IsDir():
		return "", fmt.Errorf("%s is a file, not a directory: name the directory that holds it", dir)
	}
	root, err := export.RealPath(dir)
	if err != nil {
		return "", about(dir, err)
	}
	return root, nil
}

// verdict returns the exit, if any, that --fail-on asks for.
func (o *options) verdict(diags hcl.Diagnostics) error {
	if o.failOn.value == "error" && diags.HasErrors() || o.failOn.value == "warning" && len(diags) > 0 {
		return &exit{status: statusFailure}
	}
	return nil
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
