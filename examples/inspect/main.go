// Inspect summarises a module with terraform-config-inspect twice, as it is on
// disk and through the view.
//
//	cd examples/inspect && go run . testdata/module
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/hashicorp/terraform-config-inspect/tfconfig"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: inspect DIR")
	}
	disk := os.DirFS(os.Args[1])
	onDisk, _ := tfconfig.LoadModuleFromFilesystem(tfconfig.WrapFS(disk), ".") // This side is only for comparison.
	inView, err := load(disk)
	fmt.Printf("On disk:\n%sIn the view:\n%s", summarise(onDisk), summarise(inView))
	if err != nil {
		log.Fatal(err)
	}
}

// load reads the module at the top of fsys, with its overrides merged. It returns the module even with an
// error, which may be about a subdirectory.
func load(fsys fs.FS) (*tfconfig.Module, error) {
	view := overlayfs.New(fsys, overlayfs.WithNative())
	module, diags := tfconfig.LoadModuleFromFilesystem(tfconfig.WrapFS(view), ".")
	return module, errors.Join(view.Validate("."), diags.Err())
}

func summarise(module *tfconfig.Module) string {
	summary := fmt.Sprintf("  required_version: %q\n", module.RequiredCore)
	for _, name := range slices.Sorted(maps.Keys(module.Variables)) {
		v := module.Variables[name]
		summary += fmt.Sprintf("  variable %s: type %q, default %v, description %q\n", name, v.Type, v.Default, v.Description)
	}
	for _, name := range slices.Sorted(maps.Keys(module.ModuleCalls)) {
		call := module.ModuleCalls[name]
		summary += fmt.Sprintf("  module %s: source %q, version %q\n", name, call.Source, call.Version)
	}
	return summary
}
