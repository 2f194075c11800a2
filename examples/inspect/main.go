// Inspect summarises a module with terraform-config-inspect twice, as it is on
// disk and through the view.
//
//	cd examples/inspect && go run . testdata/module
package main

import (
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
	view := overlayfs.New(disk)
	if err := view.Validate("."); err != nil {
		log.Fatal(err)
	}
	for i, fsys := range []fs.FS{disk, view} {
		summary, err := summarise(fsys)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s:\n%s", []string{"On disk", "In the view"}[i], summary)
	}
}

func summarise(fsys fs.FS) (string, error) {
	module, diags := tfconfig.LoadModuleFromFilesystem(tfconfig.WrapFS(fsys), ".")
	if diags.HasErrors() {
		return "", diags.Err()
	}
	summary := fmt.Sprintf("  required_version: %q\n", module.RequiredCore)
	for _, name := range slices.Sorted(maps.Keys(module.Variables)) {
		v := module.Variables[name]
		summary += fmt.Sprintf("  variable %s: type %q, default %v, description %q\n", name, v.Type, v.Default, v.Description)
	}
	for _, name := range slices.Sorted(maps.Keys(module.ModuleCalls)) {
		call := module.ModuleCalls[name]
		summary += fmt.Sprintf("  module %s: source %q, version %q\n", name, call.Source, call.Version)
	}
	return summary, nil
}
