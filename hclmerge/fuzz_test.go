package hclmerge_test

import (
	"bytes"
	"cmp"
	"io/fs"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

func parse(name string, text []byte) (*hcl.File, hcl.Diagnostics) {
	if strings.HasSuffix(name, ".json") {
		return hcljson.Parse(text, name)
	}
	return hclsyntax.ParseConfig(text, name, hcl.InitialPos)
}

// nameFor gives text the extension of the syntax that it seems to be in.
func nameFor(stem string, text []byte) string {
	if bytes.HasPrefix(text, []byte("{")) || bytes.HasPrefix(text, []byte("[")) {
		return stem + ".tf.json"
	}
	return stem + ".tf"
}

func moduleOf(files map[string][]byte, opts hclmerge.Options) *hclmerge.Module {
	entries := map[string]fs.FileMode{}
	for name := range files {
		entries[name] = 0
	}
	return hclmerge.NewModule(".", entries, func(name string, _ int) ([]byte, error) { return files[name], nil }, opts)
}

// FuzzMerge checks that the merge never panics, that valid inputs give a view
// that parses, and that every line of a view has an origin.
func FuzzMerge(f *testing.F) {
	seeds := []string{
		"resource \"r\" \"a\" { # trivy:ignore:x\n  count = 1\n  x = <<E\n}\nE\n  y {\n    z = 1 #checkov:skip=c\n  }\n  _ { w = 1 }\n  lifecycle { ignore_changes = all }\n}\n",
		"resource r a {\r\n\tfor_each = {}\r\n\ty = []\r\n\tdynamic \"x\" {\r\n\t\tcontent {}\r\n\t}\r\n\tprovisioner p { when = destroy }\r\n\tconnection { h = a }\r\n}",
		`{"resource": {"r": {"a": {"x": {"k": "${a}"}, "y": null, "dynamic": {"w": {"content": {}}}, "_": {"count": 1}, "lifecycle": [{"ignore_changes": ["a"]}]}}}}`,
		"variable v {\n  type = list(object({ a = optional(number, 1), b = optional(tuple([any]), [[]]) }))\n  default = [for n in [1] : { a = n * 2 }]\n}\n",
		`[{"variable": {"v": {"type": "set(object({a = string}))", "default": [{"a": "1"}], "nullable": false}}}, {"output": {"o": [{"value": 1}]}}]`,
		"locals { a = 1 }\nprovider p { alias = \"b\" }\nterraform {\n  required_version = \"1\"\n  backend b {}\n  required_providers { p = {} }\n  encryption {\n    state { enforced = true }\n  }\n}\n",
		"{\n  \"locals\": {\n    \"a\": \"${~ b ~}\"\n  },\n  \"provider\": {\"p\": [{\"alias\": \"b\"}, {}]},\n  \"terraform\": {\"cloud\": {}, \"required_providers\": {\"p\": \"1\"}}\n}\n",
		"check c {\n  data d a {}\n}\ndata d a { count = 1 }\nmodule m { source = \"a\" }\nremoved {}\naction a b {\n  config { c = 1 }\n}\n",
		`{"//": "tflint-ignore-file: a", "resource": {"aws_security_group": {"a": {"//": "a trivy:ignore:b c", "ingress": [{"self": null}], "tags": {"${a}": "%{if \"a\" == b}${[for c in d: c.*.e]}%{endif}"}}}}, "check": {"c": {"data": {"d": {"a": {}}}}}}`,
	}
	for i, primary := range seeds {
		for j, override := range seeds {
			f.Add([]byte(primary), []byte(override), []byte(seeds[(i+j)%len(seeds)]), (i+j)%2 == 0, false)
			f.Add([]byte(primary), []byte(override), []byte(seeds[(i+j)%len(seeds)]), (i+j)%2 == 1, true)
		}
	}
	f.Fuzz(func(t *testing.T, primary, first, second []byte, tofu, native bool) {
		if len(primary)+len(first)+len(second) > 4096 {
			return
		}
		name := nameFor("main", primary)
		files := map[string][]byte{name: primary, nameFor("a_override", first): first, nameFor("b_override", second): second}
		opts := hclmerge.Options{Dialect: hclmerge.Terraform, Native: native}
		if tofu {
			opts.Dialect = hclmerge.OpenTofu
		}
		m := moduleOf(files, opts)
		for _, d := range m.Diagnostics() {
			if text, ok := files[d.Subject.Filename]; !ok || d.Subject.End.Byte > len(text) || hclmerge.CodeOf(d) == "" {
				t.Errorf("this has no code, or no place on disk: %v", d)
			} else if hclmerge.CodeOf(d) == "internal" {
				t.Error(d)
			}
		}
		served := cmp.Or(m.Renamed(name), name)
		if native && m.Hides(nameFor("a_override", first)) && !strings.HasSuffix(served, ".tf") && !m.Diagnostics().HasErrors() {
			t.Error("the primary stays in JSON, with no error")
		}
		merged, err := m.File(served)
		if err != nil {
			t.Fatal(err)
		}
		if merged == nil || merged.Sources == nil {
			return
		}
		if _, diags := parse(name, primary); !diags.HasErrors() {
			if _, diags := parse(served, merged.Content); diags.HasErrors() {
				t.Fatalf("the view does not parse: %v\n%s", diags, merged.Content)
			}
		}
		for line := range bytes.Count(merged.Content, []byte("\n")) + 1 {
			at := hcl.Pos{Line: line + 1}
			origin, err := merged.Origin(hcl.Range{Start: at, End: at})
			text, ok := files[origin.Filename]
			if err != nil || !ok || origin.Start.Line > origin.End.Line || origin.End.Line > bytes.Count(text, []byte("\n"))+1 {
				t.Fatalf("line %d leads to %v, %v\n%s", at.Line, origin, err, merged.Content)
			}
		}
	})
}
