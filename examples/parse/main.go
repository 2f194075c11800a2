// Parse reads a module with hcl, and prints each top-level argument with its place on disk.
//
//	go run ./examples/parse examples/aws
package main

import (
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: parse DIR")
	}
	if err := printArguments(os.Stdout, os.DirFS(os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

func printArguments(w io.Writer, fsys fs.FS, opts ...overlayfs.Option) error {
	view := overlayfs.New(fsys, append(opts, overlayfs.WithNative())...)
	entries, err := view.ReadDir(".")
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.IsDir() || !hclmerge.IsConfig(e.Name()) || path.Ext(e.Name()) != ".tf" {
			continue
		}
		text, err := view.ReadFile(e.Name())
		if err != nil {
			return err
		}
		file, diags := hclsyntax.ParseConfig(text, e.Name(), hcl.InitialPos)
		if diags.HasErrors() {
			return view.MapDiagnostics(diags)
		}
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			for _, argument := range block.Body.Attributes {
				value := argument.Expr.Range()
				at, err := view.Origin(value)
				if err != nil {
					return err
				}
				causes := view.Causes(".", at)
				_, _ = fmt.Fprintf(w, "%s at %s:%d has %d causes\n", value.SliceBytes(text), at.Filename, at.Start.Line, len(causes))
			}
		}
	}
	return view.Validate(".")
}
