// Basic prints the files of a module as Terraform sees them.
//
//	go run ./examples/basic examples/aws
package main

import (
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: basic DIR")
	}
	if err := run(os.Stdout, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer, dir string) error {
	view := overlayfs.New(os.DirFS(dir), overlayfs.WithNative())
	if err := view.Validate("."); err != nil {
		return err
	}
	entries, err := view.ReadDir(".")
	if err != nil {
		return err
	}
	for _, e := range entries {
		name := e.Name()
		if e.IsDir() || !hclmerge.IsConfig(name) {
			continue
		}
		text, err := fs.ReadFile(view, name)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "# %s\n%s\n", name, text); err != nil {
			return err
		}
	}
	return nil
}
