package hclmerge_test

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

func TestATracerAsksForEachModuleOnceAndOnlyIfItIsReached(t *testing.T) {
	var asked []string
	links := []hclmerge.Link{{From: ".", Name: "used", To: "absent"}, {From: ".", Name: "idle", To: "idle"}}
	tracer := hclmerge.NewGraph(".", links, func(dir string) *hclmerge.Module {
		asked = append(asked, dir)
		if dir != "." {
			return newModule(nil, hclmerge.Options{})
		}
		return newModule(map[string]string{
			"main.tf":     "locals { a = module.used.x }\nlocals { b = module.used.y }\nmodule used {}\nmodule idle {}\n",
			"override.tf": "module used { size = 1 }\nmodule idle { size = 1 }\n",
		}, hclmerge.Options{})
	})
	for line := 1; line <= 2; line++ {
		if got := tracer.Causes(hcl.Range{Filename: "main.tf", Start: hcl.Pos{Line: line}}); !slices.Equal(got, []hclmerge.Cause{{Dir: ".", Index: 1}}) {
			t.Errorf("line %d: got %v", line, got)
		}
	}
	if !slices.Equal(asked, []string{".", "absent"}) {
		t.Errorf("asked for %q", asked)
	}
}

// FuzzCauses checks that any text can be traced, and that the causes of a byte are
// among the changes of its module, which calls itself.
func FuzzCauses(f *testing.F) {
	f.Add("resource a b {\n  count = var.n\n  dynamic d {\n    for_each = a.b[*].c\n    content { e = d.value }\n  }\n}\nvariable n {}\n", "variable n { default = 1 }\n")
	f.Add("module m { n = module.m.o }\noutput o { value = data.a.b[local.x].c }\ncheck c {\n  data a b {}\n}\n", `{"data": {"a": {"b": {"c": "${var.n}"}}}}`)
	f.Add(`{"resource": {"aws_instance": {"a": {"root_block_device": [{"x": "${self.y}"}], "dynamic": {"d": null}}}}, "locals": null}`, "resource aws_instance a {\n  root_block_device {}\n}\n")
	f.Add("resource a {}\nprovider {}\nterraform = 1\nlocals { a = [module, data.a, resource +] }\nfoo a b { c = self }\n", "action a b { c = 1 }\nlocals { a = b.c }\n")
	f.Fuzz(func(t *testing.T, primary, override string) {
		files := map[string]string{}
		for name, text := range map[string]string{"main.tf": primary, "override.tf": override} {
			if len(text) > 0 && text[0] == '{' {
				name += ".json"
			}
			files[name] = text
		}
		m := newModule(files, hclmerge.Options{})
		changes := m.Explain()
		tracer := hclmerge.NewGraph(".", []hclmerge.Link{{From: ".", Name: "m", To: "."}}, func(string) *hclmerge.Module { return m })
		for name, text := range files {
			for offset := range min(len(text), 500) {
				at := hcl.Range{Filename: name, Start: hcl.Pos{Byte: offset}}
				tracer.Constant(at)
				for _, cause := range tracer.Causes(at) {
					if cause.Index >= len(changes) {
						t.Fatalf("%v is no change", cause)
					}
				}
			}
		}
	})
}
