package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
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
	return o.view(os.DirFS(root))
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
