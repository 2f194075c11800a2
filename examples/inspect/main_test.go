package main

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/terraform-config-inspect/tfconfig"
)

func TestOnDiskAnOverrideReplacesAWholeEntry(t *testing.T) {
	const want = `  required_version: ["~> 1.5.0" ">= 1.9"]
  variable replicas: type "", default 3, description ""
  module network: source "example/network/aws", version ""
`
	module, diags := tfconfig.LoadModule("testdata/module")
	if got := summarise(module); diags.HasErrors() || got != want {
		t.Errorf("got %v\n%s", diags, got)
	}
}

func TestTheViewHasWhatTerraformHas(t *testing.T) {
	const want = `  required_version: [">= 1.9"]
  variable replicas: type "number", default 3, description "How many to run"
  module network: source "example/network/aws", version "2.1.0"
`
	module, err := load(os.DirFS("testdata/module"))
	if err != nil {
		t.Fatal(err)
	}
	if got := summarise(module); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestTofuFilesAreRead(t *testing.T) {
	module, err := load(fstest.MapFS{
		"a.tofu":      {Data: []byte(`variable "a" {}`)},
		"b.tofu.json": {Data: []byte(`{"variable": {"b": {}}}`)},
	})
	if err != nil || len(module.Variables) != 2 {
		t.Errorf("got %+v, %v", module, err)
	}
}

func TestAnErrorInASubdirectoryLosesNothing(t *testing.T) {
	module, err := load(fstest.MapFS{
		"main.tf":              {Data: []byte(`variable "a" {}`)},
		"test/bad/override.tf": {Data: []byte(`variable "b" {`)},
	})
	if err == nil || module == nil || len(module.Variables) != 1 {
		t.Errorf("got %+v, %v", module, err)
	}
}
