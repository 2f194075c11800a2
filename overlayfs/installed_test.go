package overlayfs_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

const manifest = ".terraform/modules/modules.json"

func TestStaleModule(t *testing.T) {
	const registry, github = "registry.terraform.io/a/b/aws", "git::https://github.com/a/b.git"
	for _, c := range []struct {
		source, version, recorded string
		stale                     bool
	}{
		{"a/b/aws", "", registry, false},
		{"a/b/aws", ">= 1.0, < 2.0", registry, false},
		{"a/b/aws//x/", "~> 1.1", "registry.opentofu.org/a/b/aws//x", false},
		{"Registry.Terraform.io/a/b/aws", "1.2.0", registry, false},
		{"example.com:443/a/b/aws", "", "example.com:443/a/b/aws", false},
		{"github.com/a/b//x?ref=v/1&depth=1", "", github + "//x?depth=1&ref=v%2F1", false},
		{"github.com/a/b/x", "", github + "//x", false},
		{"git@github.com:a/b.git?ref=1", "", "git::ssh://git@github.com/a/b.git?ref=1", false},
		{"bitbucket.org/a/b", "", "git::https://bitbucket.org/a/b.git", false},
		{"bucket.s3-eu-west-1.amazonaws.com/m.zip", "", "s3::https://s3-eu-west-1.amazonaws.com/bucket/m.zip", false},
		{"/opt/m", "", "file:///opt/m", false},
		{"./x/../y/", "", "./y", false},

		{"a/b/aws", "~> 2.0", registry, true},
		{"a/c/aws", "", registry, true},
		{"example.com/a/b/aws", "", registry, true},
		{"a/b/aws//x", "", registry, true},
		{"github.com/a/b?ref=V1", "", github + "?ref=v1", true},
		{"github.com/a/b//Prod", "", github + "//prod", true},
		{"../y", "", "./y", true},
		{"./a/b/aws", "", registry, true},
	} {
		call := fmt.Sprintf("\nmodule m {\n  source = %q\n}\n", c.source)
		if c.version != "" {
			call = strings.Replace(call, "\n}", fmt.Sprintf("\n  version = %q\n}", c.version), 1)
		}
		diags := overlayfs.New(mapFS(map[string]string{
			"main.tf": `module m { source = "old" }`, "override.tf": call,
			manifest: fmt.Sprintf(`{"Modules": [{"Key": "m", "Source": %q, "Version": "1.2.0", "Dir": "gone"}]}`, c.recorded),
		})).Diagnostics(".")
		diags = slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool { return hclmerge.CodeOf(d) == hclmerge.CodeOutsideView })
		place := map[bool]string{false: "override.tf:3,3-9", true: "override.tf:4,3-10"}[c.version != ""]
		if c.stale != (len(diags) > 0) || c.stale && !strings.HasPrefix(diags[0].Error(), place+": Installed module") {
			t.Errorf("%+v: got %v", c, diags)
		}
	}
}

func TestACommentAcceptsAStaleModule(t *testing.T) {
	const accept = " # tfoverlay:ignore:stale-module"
	diags := overlayfs.New(mapFS(map[string]string{
		"main.tf":     "module a { source = \"./old\" }\nmodule b { source = \"./old\" }\n",
		"override.tf": "module a { source = \"./new\" }\nmodule b { source = \"./new\" }" + accept,
		"plain.tf":    "module c { source = \"./new\" }" + accept,
		manifest:      `{"Modules": [{"Key": "a", "Source": "./old"}, {"Key": "b", "Source": "./old"}, {"Key": "c", "Source": "./old"}]}`,
	})).Diagnostics(".")
	if len(diags) != 1 || !strings.HasPrefix(diags[0].Error(), "override.tf:1,") {
		t.Errorf("want an error for module a alone, got %v", diags)
	}
}

// TestStaleModuleAfterARealInit takes modules.json from the engines.
func TestStaleModuleAfterARealInit(t *testing.T) {
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program, func(t *testing.T) {
			need(t, program, "tls")
			need(t, "git", "tls")
			upstream := onDisk(t, map[string]string{"sub/main.tf": `module inner { source = "../inner/" }`, "inner/main.tf": "", "other/main.tf": ""})
			for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm one", "tag v1"} {
				_, err := runIn(upstream, "git", strings.Fields(args)...)
				must(t, err)
			}
			dir := onDisk(t, map[string]string{
				"main.tf":   fmt.Sprintf("module git { source = \"git::file://%s//sub?ref=v1\" }\nmodule local { source = \"./b\" }\n", filepath.ToSlash(upstream)),
				"a/main.tf": `module nested { source = "../b" }`, "b/main.tf": "", "override.tf": `module local { source = "./b/../a/" }`,
			})
			_, err := runIn(dir, program, "init")
			must(t, err)
			wantCodes(t, overlayfs.New(os.DirFS(dir)).Diagnostics("."))

			const installed = ".terraform/modules/git/"
			must(t, os.CopyFS(dir, mapFS(map[string]string{
				installed + "sub/override.tf": `module inner { source = "../other" }`, installed + "inner/override.tf": "{",
				"a/override.tf": `module nested { source = "../c" }`,
			})))
			wantCodes(t, overlayfs.New(os.DirFS(dir)).Diagnostics("."),
				installed+"inner/override.tf syntax", installed+"sub/override.tf stale-module", "a/override.tf stale-module")
		})
	}
}

func TestOddManifests(t *testing.T) {
	for text, want := range map[string][]string{
		``: nil, `{}`: nil, `{"Modules": [`: {manifest + " syntax"}, `{"Modules": 1}`: {manifest + " syntax"},
		`{"Modules": [{"Key": "a", "Dir": "../out"}, {"Key": "b", "Dir": "/out"}, {"Key": "c", "Dir": "../../out"}]}`: nil,
		`{"Modules": [{"Key": "a", "Dir": ".in"}, {"Key": "b", "Dir": ".in"}, {"Key": "c", "Dir": ".orphan"}]}`:       {".in/override.tf syntax"},
	} {
		spy := &spyFS{base: mapFS(map[string]string{
			"m/" + manifest: text, "m/main.tf": "module a {}", "out/override.tf": "{", "m/.in/override.tf": "{", "m/.orphan/override.tf": local("a", ""),
		})}
		sub, err := fs.Sub(overlayfs.New(spy), "m")
		view, ok := sub.(*overlayfs.FS)
		if err != nil || !ok {
			t.Fatalf("Sub gives %T, %v", sub, err)
		}
		wantCodes(t, view.Diagnostics("."), want...)
		if opened := spy.take(); slices.ContainsFunc(opened, func(name string) bool { return !strings.HasPrefix(name+"/", "m/") }) {
			t.Errorf("%s: it opened %q", text, opened)
		}
	}
}

func TestNearMiss(t *testing.T) {
	const main = "terraform {\n  required_version = \"1\"\n  backend a {}\n}\nprovider p {}\nlocals { a = 1 }\nresource r a {}\nmoved {}\n"
	for text, repeats := range map[string]bool{
		"resource r a {}": true, "locals { a = 2 }": true, "provider p {}": true, "terraform {\n  cloud {}\n}": true,
		"data r a {}": false, "locals { b = 2 }": false, `provider p { alias = "b" }`: false, "moved {}": false,
		"terraform { required_version = \"1\" }": false, "variable v {}\nvariable v {}": false,
	} {
		var want []string
		if repeats {
			want = append(want, "My-Override.tf near-miss")
		}
		wantCodes(t, overlayfs.New(mapFS(map[string]string{"main.tf": main, "My-Override.tf": text})).Diagnostics("."), want...)
	}
}

func TestAComputedSourceThatAnOverrideCanAffect(t *testing.T) {
	const base = "variable ref { default = \"v1\" }\nvariable other {}\nlocals { repo = \"github.com/a/b\" }\n"
	for _, c := range []struct {
		source, override string
		stale            bool
	}{
		{`"${local.repo}?ref=${var.ref}"`, `variable ref { default = "v2" }`, false},
		{`"${local.repo}?ref=${var.ref}"`, `variable ref { default = "v3" }`, true},
		{`"${local.repo}?ref=${lower(var.ref)}"`, `variable ref { default = "v2" }`, true},
		{`"${local.repo}?ref=${lower(var.ref)}"`, `variable other { default = 1 }`, false},
		{`local.repo`, `locals { repo = local.repo }`, true},
		{`"github.com/a/b?ref=v2"`, `module m { input = 1 }`, false},
	} {
		err := overlayfs.New(mapFS(map[string]string{
			"main.tf": base + "module m { source = " + c.source + " }\n", "override.tf": c.override,
			manifest: `{"Modules": [{"Key": "m", "Source": "git::https://github.com/a/b.git?ref=v2", "Version": "2.0.0", "Dir": "gone"}]}`,
		})).Validate(".")
		if (err != nil) != c.stale {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
