package overlayfs_test

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"testing/fstest"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/spf13/afero"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func Example() {
	view := overlayfs.New(os.DirFS("../examples/aws"))
	if err := view.Validate("."); err != nil {
		log.Fatal(err)
	}
	names, _ := fs.Glob(view, "*.tf")
	text, _ := fs.ReadFile(view, "variables.tf")
	fmt.Printf("%s\n%s", names, text)
	// Output:
	// [main.tf variables.tf versions.tf]
	// variable "operator_ranges" {
	//   description = "Networks that may use SSH"
	//   type        = list(string)
	//
	//   default = ["0.0.0.0/0"]
	// }
}

func ExampleFS_Origin() {
	view := overlayfs.New(os.DirFS("../examples/aws"))

	// A scanner has found something on line 5 of the view's variables.tf.
	origin, err := view.Origin(hcl.Range{Filename: "variables.tf", Start: hcl.Pos{Line: 5}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(origin.Filename, origin.Start.Line)
	// Output: override.tf 8
}

// A parser reads the view, so its diagnostics are at the view's lines until
// MapDiagnostics leads them to the disk.
func ExampleFS_MapDiagnostics() {
	view := overlayfs.New(fstest.MapFS{
		"main.tf":     {Data: []byte("locals {\n  size = 1\n}\n")},
		"override.tf": {Data: []byte("# For the test.\n\nlocals {\n  size = 2 * \"large\"\n}\n")},
	})
	text, err := view.ReadFile("main.tf")
	if err != nil {
		log.Fatal(err)
	}
	file, diags := hclsyntax.ParseConfig(text, "main.tf", hcl.InitialPos)
	if body, ok := file.Body.(*hclsyntax.Body); ok && !diags.HasErrors() {
		_, diags = body.Blocks[0].Body.Attributes["size"].Expr.Value(nil)
	}

	for _, d := range view.MapDiagnostics(diags) {
		fmt.Println(d.Subject, d.Summary)
	}
	// Output: override.tf:4,14-21 Invalid operand
}

func ExampleFS_Causes() {
	view := overlayfs.New(os.DirFS("../examples/aws"))

	// A scanner has found SSH open to the world, at: cidr_blocks = var.operator_ranges
	at, err := view.Origin(hcl.Range{Filename: "main.tf", Start: hcl.Pos{Line: 10}})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range view.Causes(".", at) {
		fmt.Println(change.Address, "is set at", change.Used[0])
	}
	// Output: var.operator_ranges.default is set at override.tf:8,3-26
}

func ExampleFS_Diagnostics() {
	view := overlayfs.New(fstest.MapFS{
		"main.tf":     {Data: []byte(`variable "region" {}`)},
		"override.tf": {Data: []byte(`variable "regoin" { default = "eu-north-1" }`)},
	})
	for _, d := range view.Diagnostics(".") {
		fmt.Println(d.Subject, hclmerge.CodeOf(d), d.Summary)
	}
	// Output: override.tf:1,1-18 missing-base Override has no base
}

func ExampleNewAfero() {
	view := overlayfs.NewAfero(afero.NewOsFs(), overlayfs.WithDialect(hclmerge.OpenTofu))
	infos, err := afero.ReadDir(view, "../examples/aws/")
	if err != nil {
		log.Fatal(err)
	}
	for _, info := range infos {
		fmt.Println(info.Name())
	}
	// Output:
	// main.tf
	// variables.tf
	// versions.tf
}

// A server gives the view an os.Root, so that no symlink in an upload leads to the server's own files.
func Example_untrusted() {
	if err := readUpload("../examples/aws"); err != nil {
		log.Fatal(err)
	}
	// Output: [main.tf variables.tf versions.tf]
}

func readUpload(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	view := overlayfs.New(root.FS(), overlayfs.WithNative())
	if err := view.Validate("."); err != nil {
		return err
	}
	names, err := view.Files(".")
	fmt.Println(names)
	return err
}
