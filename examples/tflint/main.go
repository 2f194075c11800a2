// Tflint runs real tflint rules in process twice, on a module as it is on disk
// and through the view.
//
//	cd examples/tflint && go run . testdata/module
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/hashicorp/go-version"
	"github.com/spf13/afero"
	sdk "github.com/terraform-linters/tflint-plugin-sdk/tflint"
	"github.com/terraform-linters/tflint-ruleset-terraform/rules"
	ruleset "github.com/terraform-linters/tflint-ruleset-terraform/terraform"
	"github.com/terraform-linters/tflint/plugin"
	"github.com/terraform-linters/tflint/terraform"
	"github.com/terraform-linters/tflint/tflint"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func main() {
	fail := log.New(os.Stderr, "", 0).Fatal
	if len(os.Args) != 2 {
		fail("usage: tflint DIR")
	}
	log.SetOutput(io.Discard) // tflint logs each step.

	disk := afero.NewOsFs()
	view := newView()
	for _, fsys := range []afero.Fs{disk, view} {
		issues, err := lint(fsys, os.Args[1])
		if err != nil {
			fail(err)
		}
		fmt.Println(fsys.Name() + ":")
		for _, issue := range issues {
			fmt.Println(" ", issue)
		}
	}
	if err := view.Validate(os.Args[1]); err != nil {
		fail(err)
	}
}

// newView serves every file under a name that ends in .tf, since tflint reads no .tofu file.
func newView() *overlayfs.Afero {
	return overlayfs.NewAfero(afero.NewOsFs(), overlayfs.WithNative())
}

// lint returns the issues in a module. Of a view, it gives the places on disk.
func lint(fsys afero.Fs, dir string) (issues []string, err error) {
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	loader, err := terraform.NewLoader(afero.Afero{Fs: fsys}, cwd)
	if err != nil {
		return nil, err
	}
	root, _, err := tflint.BuildRunners(loader, tflint.EmptyConfig(), cwd, dir)
	if err != nil {
		return nil, err
	}
	server := plugin.NewGRPCServer(root, root, loader.Files(), version.Must(version.NewVersion("0.25.0")))
	for _, rule := range []sdk.Rule{rules.NewTerraformRequiredVersionRule(), rules.NewTerraformRequiredProvidersRule()} {
		if err := rule.Check(ruleset.NewRunner(runner{server: server, files: root.Files()})); err != nil {
			return nil, err
		}
	}
	for _, issue := range root.LookupIssues().Sort() {
		at := issue.Range
		if view, ok := fsys.(*overlayfs.Afero); ok {
			// A rule may name a file that does not exist, and then there is no origin.
			if origin, err := view.Origin(at); err == nil {
				at = origin
			}
		}
		issues = append(issues, fmt.Sprintf("%s:%d: %s", at.Filename, at.Start.Line, issue.Message))
	}
	return issues, nil
}
