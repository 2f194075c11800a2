package overlayfs_test

import (
	"bytes"
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/afero"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

const stack = `{"resource": {"aws_instance": {
  "web": {
    "ami": "${var.ami}", "count": 12,
    "root_block_device": {
      "encrypted": false
    }
  }
}}}`

func TestNativeOriginsHaveLineAndColumn(t *testing.T) {
	files := map[string]string{"cdk.tf.json": stack, "x.tofu": "\nlocals { a = 1 }\n", "override.tf": "resource aws_instance web {\n  monitoring = true\n}\n"}
	view := overlayfs.New(mapFS(files), overlayfs.WithNative(), overlayfs.WithDialect(hclmerge.OpenTofu))
	for _, c := range []struct{ file, text, want string }{
		{"cdk.tf.json.tf", `resource "aws_instance" "web"`, "cdk.tf.json:2,3-8"},
		{"cdk.tf.json.tf", "var.ami", "cdk.tf.json:3,12-24"},
		{"cdk.tf.json.tf", "count = 12", "cdk.tf.json:3,26-37"},
		{"cdk.tf.json.tf", "root_block_device {\n    encrypted = false\n  }", "cdk.tf.json:4,5-6,6"},
		{"cdk.tf.json.tf", "false", "cdk.tf.json:5,20-25"},
		{"cdk.tf.json.tf", "monitoring", "override.tf:2,3-13"},
		{"x.tofu.tf", "a = 1", "x.tofu:2,10-15"},
	} {
		text, err := view.ReadFile(c.file)
		must(t, err)
		at := bytes.Index(text, []byte(c.text))
		origin, err := view.Origin(hcl.Range{Filename: c.file, Start: hcl.Pos{Byte: at}, End: hcl.Pos{Byte: at + len(c.text)}})
		if err != nil || origin.String() != c.want {
			t.Errorf("%s leads to %v, %v; want %s", c.text, origin, err, c.want)
		}
	}
	if _, err := view.Origin(hcl.Range{Filename: "cdk.tf.json", Start: hcl.InitialPos}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the name on disk gives %v", err)
	}
}

func TestNativeViewOfAfero(t *testing.T) {
	t.Chdir(onDisk(t, map[string]string{"x/cdk.tf.json": stack}))
	view := overlayfs.NewAfero(afero.NewOsFs(), overlayfs.WithNative())
	infos, err := afero.ReadDir(view, "./x/")
	must(t, err)
	text, err := afero.ReadFile(view, "./x/cdk.tf.json.tf")
	if err != nil || len(infos) != 1 || infos[0].Name() != "cdk.tf.json.tf" || infos[0].Size() != int64(len(text)) {
		t.Errorf("got %v, %q, %v", infos, text, err)
	}
}

func TestOtherPrimariesAreReadOnlyForAShape(t *testing.T) {
	for property, want := range map[string][]string{
		`"ami": "a", "key_name": null, "unheard_of": {}`: {".", "a.tf", "override.tf.json"},
		`"metadata_options": {}`:                         {".", "a.tf", "override.tf.json"},
		`"root_block_device": {}`:                        {".", "a.tf", "a.tf", "b.tf", "override.tf.json"},
	} {
		spy := &spyFS{base: mapFS(map[string]string{
			"a.tf": "resource aws_instance a {\n  metadata_options {}\n}\n", "b.tf": "terraform {\n  required_providers {}\n}\n", "c.tf": "",
			"override.tf.json": `{"resource": {"aws_instance": {"a": {` + property + `}}}}`,
		})}
		_, err := overlayfs.New(spy).ReadFile("a.tf")
		must(t, err)
		if diff := cmp.Diff(want, spy.take()); diff != "" {
			t.Errorf("for %s (-want +got):\n%s", property, diff)
		}
	}
}

func TestAnUnreadableJSONPrimaryKeepsItsName(t *testing.T) {
	files := mapFS(map[string]string{"cdk.tf.json": stack, "main.tf": ""})
	for served, want := range map[bool]string{false: "cdk.tf.json.tf", true: "cdk.tf.json"} {
		base := failing(files, "cdk.tf.json")
		view := overlayfs.New(base, overlayfs.WithNative())
		if entries, err := view.ReadDir("."); err != nil || entries[0].Name() != "cdk.tf.json" {
			t.Fatalf("got %v, %v", entries, err)
		}
		if served {
			_, err := view.ReadFile("main.tf")
			must(t, err)
		}
		base.down.Clear()
		if got := contents(t, view); len(got) != 2 || got[want] == nil || (view.Validate(".") != nil) != served {
			t.Errorf("with text served %v: got %q, %v", served, got, view.Validate("."))
		}
	}
}

func TestShapesOfAnotherProviderAreInDoubt(t *testing.T) {
	const doubted, guessed = "asks for another", "and it was taken for"
	for requirement, want := range map[string]string{
		`{ source = "aws" }`: "",
		`{ "source" = "example.com/HashiCorp/aws", version = ">= 4" }`: "",
		`"~> 5.0"`:                  "",
		`"~> 3.0"`:                  doubted,
		`{ source = "acme/aws" }`:   doubted,
		`{ source = "acme/other" }`: guessed,
	} {
		_, diags := hclmerge.Merge(map[string][]byte{
			"cdk.tf.json": []byte(stack), "versions.tf": []byte("terraform {\n  required_providers {\n    aws = " + requirement + "\n  }\n}\n"),
		}, hclmerge.Options{Native: true})
		if want == "" && len(diags) > 0 || want != "" && (len(diags) != 1 || hclmerge.CodeOf(diags[0]) != "guessed-kind" || !strings.Contains(diags[0].Detail, want)) {
			t.Errorf("%s: got %v", requirement, diags)
		}
	}
}

func TestRequiredProvidersChoosesTheShapes(t *testing.T) {
	const releases = `{"resource": {"helm_release": {"a": {"set": [{"name": "n"}]}, "b": {"set": [{"name": "n"}]}}}}`
	for version, want := range map[string]struct{ text, warning string }{
		"~> 3.0": {"set = [", ""},
		"~> 2.9": {"set {", ""},
		">= 2":   {"set = [", "also allows 2.17.0"},
		"~> 1.0": {"set {", "asks for another"},
	} {
		view, diags := hclmerge.Merge(map[string][]byte{
			"main.tf.json": []byte(releases), "versions.tf": []byte("terraform {\n  required_providers {\n    helm = \"" + version + "\"\n  }\n}\n"),
		}, hclmerge.Options{Native: true})
		if text := string(view["main.tf.json.tf"]); strings.Count(text, want.text) != 2 {
			t.Errorf("%s: want %q in:\n%s", version, want.text, text)
		}
		if want.warning == "" && len(diags) > 0 || want.warning != "" && (len(diags) != 1 || !strings.Contains(diags[0].Detail, want.warning)) {
			t.Errorf("%s: got %v", version, diags)
		}
	}
}
