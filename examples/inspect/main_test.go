package main

import (
	"io/fs"
	"os"
	"testing"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func TestSummarise(t *testing.T) {
	disk := os.DirFS("testdata/module")
	for _, c := range []struct {
		why  string
		fsys fs.FS
		want string
	}{
		{"on disk, constraints pile up and an override replaces a whole entry", disk, `  required_version: ["~> 1.5.0" ">= 1.9"]
  variable replicas: type "", default 3, description ""
  module network: source "example/network/aws", version ""
`},
		{"in the view, it is what Terraform has", overlayfs.New(disk), `  required_version: [">= 1.9"]
  variable replicas: type "number", default 3, description "How many to run"
  module network: source "example/network/aws", version "2.1.0"
`},
	} {
		if got, err := summarise(c.fsys); err != nil || got != c.want {
			t.Errorf("%s: got %v\n%s", c.why, err, got)
		}
	}
}
