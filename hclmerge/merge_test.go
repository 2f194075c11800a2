package hclmerge_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// The rules are tested by the cases in overlayfs, through Merge as well.

func ExampleMerge() {
	view, diags := hclmerge.Merge(map[string][]byte{
		"main.tf": []byte(`resource "aws_instance" "web" {
  ami           = "ami-1"
  instance_type = "t3.micro"
}
`),
		"override.tf.json": []byte(`{"resource": {"aws_instance": {"web": {"ami": "${var.ami}", "depends_on": []}}}}`),
	}, hclmerge.Options{})

	fmt.Print(string(view["main.tf"]))
	for _, d := range diags {
		fmt.Println(hclmerge.CodeOf(d), "at", d.Subject)
	}
	// Output:
	// resource "aws_instance" "web" {
	//   ami = var.ami
	//   instance_type = "t3.micro"
	// }
	// no-effect at override.tf.json:1,61-73
}

func utf16LE(text string) (encoded string) {
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded += string([]byte{byte(unit), byte(unit >> 8)})
	}
	return encoded
}

func TestEncodingsAreNamed(t *testing.T) {
	const native, json = "locals { a = \"é\" }\n", `{"locals": {"a": 1}}`
	for _, c := range []struct{ name, text, want string }{
		{"override.tf", utf16LE("\ufeff" + native), "encoding: This file is not UTF-8"},
		{"override.tf", utf16LE(native), "encoding: This file is not UTF-8"},
		{"override.tf.json", utf16LE("\ufeff" + json), "encoding: This file is not UTF-8"},
		{"override.tf.json", utf16LE(json), "syntax: "}, // Zero bytes are valid UTF-8.
		{"override.tf.json", "\ufeff" + json, "encoding: This file starts with a byte order mark"},
		{"override.tf", strings.Replace(native, "é", "\xe9", 1), "encoding: This file is not UTF-8"},
		{"override.tf", "\x00GITCRYPT\x00\x8f\xa1z\xe2\x11q\x7f\xc3", "encoding: This file is binary, and may be encrypted"},
		{"override.tf", "locals {\r}\r", "encoding: The engines do not take a CR alone"},
		{"a.tf", utf16LE("\ufeff" + native), "encoding: This file is not UTF-8"},
		{"a.tf.json", utf16LE("\ufeff" + json), "encoding: This file is not UTF-8"},
		{"a.tf.json", "\ufeff" + json, "encoding: This file starts with a byte order mark"},
	} {
		files := map[string][]byte{"main.tf": []byte(native), "x_override.tf": []byte(native), c.name: []byte(c.text)}
		view, diags := hclmerge.Merge(files, hclmerge.Options{})
		if len(diags) != 1 || !strings.HasPrefix(string(hclmerge.CodeOf(diags[0]))+": "+diags[0].Detail, c.want) || string(view[c.name]) != c.text {
			t.Errorf("%s with %q: got %v", c.name, c.text, diags)
		}
	}
}

func TestLatin1CommentsMerge(t *testing.T) {
	view, diags := hclmerge.Merge(map[string][]byte{
		"main.tf":     []byte("# caf\xe9\nlocals {\n  a = 1\n}\n"),
		"override.tf": []byte("locals {\n  a = 2 # th\xe9\n}\n"),
	}, hclmerge.Options{})
	if got := string(view["main.tf"]); len(diags) > 0 || got != "# caf\xe9\nlocals {\n  a = 2 # th\xe9\n}\n" {
		t.Errorf("got %q, %v", got, diags)
	}
}

func TestABrokenHomeFileTakesOverridesUnlessItIsUTF16(t *testing.T) {
	for home, takes := range map[string]bool{"# caf\xe9\nlocals {\n": true, utf16LE("\ufefflocals {}\n"): false} {
		view, _ := hclmerge.Merge(map[string][]byte{"main.tf": []byte(home), "override.tf": []byte("provider p {}")}, hclmerge.Options{})
		if got := string(view["main.tf"]); (got != home) != takes {
			t.Errorf("%q became %q", home, got)
		}
	}
}

func TestACommentThatSwallowsTheFile(t *testing.T) {
	_, diags := hclmerge.Merge(map[string][]byte{"override.tf": []byte("# Old line ends.\rprovider \"p\" {}\r")}, hclmerge.Options{})
	if len(diags) != 1 || hclmerge.CodeOf(diags[0]) != "no-effect" || !strings.Contains(diags[0].Detail, "CR alone") {
		t.Errorf("got %v", diags)
	}
}

func TestParseSchemasRefusesOtherFiles(t *testing.T) {
	const empty = `{"format_version": "1.0"}`
	for text, valid := range map[string]bool{
		empty: true, "\ufeff" + empty: true, utf16LE("\ufeff" + empty): true,
		`{"format_version": "1.0", "provider_schemas": {"a": null, "b": {"resource_schemas": {"c": null, "d": {}}}}}`: true,
		"": false, "null": false, "{}": false, "[]": false, utf16LE(empty): false, `{"format_version": "9.0"}`: false,
		`{"format_version": "1.2", "terraform_version": "1.15.5"}`:                                                                              false,
		`{"format_version": "1.0", "provider_schemas": {"b": {"provider": {"block": {"attributes": {"a": {"type": ["object", {}, ["x"]]}}}}}}}`: false,
	} {
		if _, err := hclmerge.ParseSchemas([]byte(text)); (err == nil) != valid {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestCodeOfOtherDiagnostics(t *testing.T) {
	for _, d := range []*hcl.Diagnostic{nil, {}, {Extra: "syntax"}} {
		if code := hclmerge.CodeOf(d); code != "" {
			t.Errorf("%#v has the code %q", d, code)
		}
	}
}

func TestCalls(t *testing.T) {
	for name, text := range map[string]string{
		"main.tf": "resource aws_s3_object o { source = \"../o\" }\n# module c { source = \"../c\" }\n" +
			"module a {\n  version = \"1\"\n  source = \"../\\u00e9\"\n  x = { source = 1 }\n}\nmodule b { source = var.b }\n",
		"main.tf.json": `{"resource": {"aws_s3_object": {"o": {"source": "../o"}}},` + "\n\n\n\n" +
			`"module": {"a": {"version": "1", "source": "../é"},` + "\n\n\n" + `"b": {"source": "${var.b}"}}}`,
	} {
		got := ""
		for _, c := range hclmerge.Calls(name, []byte(text)) {
			got += fmt.Sprintf("%s %q %q %d; ", c.Name, c.Source, c.Version, c.SourceRange.Start.Line)
		}
		if want := `a "../é" "1" 5; b "" "" 8; `; got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestNamesThatLookLikeOurOwn(t *testing.T) {
	for _, c := range []struct{ base, override, want string }{
		{`{"resource": {"r": {"a": {"count": 2}}}}`, `{"resource": {"r": {"a": {"=count": 0}}}}`, `"count": 2`},
		{`{"resource": {"r\u0000a": {"b": {"x": 1}}}}`, `{"resource": {"r": {"a\u0000b": {"x": 2}}}}`, `"x": 1`},
		{`{"provider": {"p": {"alias": "a", "x": 1}}}`, `{"provider": {"p\u0000a": {"x": 2}}}`, `"x": 1`},
	} {
		view, _ := hclmerge.Merge(map[string][]byte{"main.tf.json": []byte(c.base), "override.tf.json": []byte(c.override)}, hclmerge.Options{})
		if !strings.Contains(string(view["main.tf.json"]), c.want) {
			t.Errorf("%s has displaced %s: %s", c.override, c.want, view["main.tf.json"])
		}
	}
}

func TestAProviderNamedLikeAKeyword(t *testing.T) {
	for _, reference := range []string{"null", "null.west", "true.west"} {
		for base, want := range map[string]string{"resource r a { provider = false.east }": "provider = " + reference, `{"resource": {"r": {"a": {}}}}`: `"provider": "` + reference + `"`} {
			name := nameFor("main", []byte(base))
			view, diags := hclmerge.Merge(map[string][]byte{name: []byte(base), "override.tf": []byte("resource r a { provider = " + reference + " }")}, hclmerge.Options{OriginalSyntax: true})
			if len(diags) > 0 || !strings.Contains(string(view[name]), want) {
				t.Errorf("got %s, %v", view[name], diags)
			}
		}
	}
}

// The provider of a resource decides which of its JSON properties are blocks, and an
// override may name another provider. In hashicorp/aws, parameter_overrides is a map.
// With no shapes to go by, an object of that name is guessed to be a block.
func TestConversionUsesTheProviderThatAnOverrideNames(t *testing.T) {
	const versions = `terraform {
  required_providers {
    ours   = { source = "example/ours" }
    amazon = { source = "hashicorp/aws" }
  }
}`
	resource := func(body string) []byte {
		return []byte(`{"resource": {"aws_cloudformation_stack_set_instance": {"a": {` + body + `}}}}`)
	}
	for _, c := range []struct{ inBase, inOverride, want string }{
		{"ours", "amazon", "parameter_overrides = {"},
		{"amazon", "ours", "parameter_overrides {"},
	} {
		// The first block is a base in a primary, or else an orphan that stands in for one.
		for first, served := range map[string]string{"main.tf.json": "main.tf.json.tf", "a_override.tf.json": "versions.tf"} {
			view, _ := hclmerge.Merge(map[string][]byte{
				"versions.tf":        []byte(versions),
				first:                resource(`"provider": "` + c.inBase + `", "parameter_overrides": {"k": "v"}`),
				"b_override.tf.json": resource(`"provider": "` + c.inOverride + `"`),
			}, hclmerge.Options{Native: true})
			if got := string(view[served]); !strings.Contains(got, c.want) || !strings.Contains(got, "provider = "+c.inOverride) {
				t.Errorf("%s over %s in %s: want %q in\n%s", c.inOverride, c.inBase, first, c.want, got)
			}
		}
	}
}

func TestADialectPrintsItsName(t *testing.T) {
	if got := fmt.Sprint(hclmerge.Terraform, hclmerge.OpenTofu, hclmerge.Dialect(0)); got != "terraform opentofu unset" {
		t.Errorf("got %q", got)
	}
}
