package hclmerge_test

import (
	"io/fs"
	"maps"
	"strings"
	"testing"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// unreadable is the text of a file that newModule fails to read.
const unreadable = "unreadable"

func newModule(files map[string]string, opts hclmerge.Options) *hclmerge.Module {
	entries := map[string]fs.FileMode{}
	for name := range files {
		entries[name] = 0
	}
	return hclmerge.NewModule(".", entries, func(name string, _ int) ([]byte, error) {
		if files[name] == unreadable {
			return nil, fs.ErrPermission
		}
		return []byte(files[name]), nil
	}, opts)
}

func TestSensitive(t *testing.T) {
	type files = map[string]string
	for name, c := range map[string]struct {
		files files // beside override.tf, with BLOCK for the type of the block
		want  bool
	}{
		"no flag":                {files{"main.tf": `BLOCK x {}`}, false},
		"false":                  {files{"main.tf": `BLOCK x { sensitive = false }`}, false},
		"false as a string":      {files{"main.tf.json": `{"BLOCK": {"x": {"ephemeral": "false"}}}`}, false},
		"on another block":       {files{"main.tf": "BLOCK x {}\nBLOCK y { sensitive = true }"}, false},
		"an orphan":              {files{}, false},
		"in the base":            {files{"main.tf": `BLOCK x { sensitive = true }`}, true},
		"ephemeral":              {files{"main.tf": `BLOCK x { ephemeral = true }`}, true},
		"in JSON":                {files{"main.tf.json": `{"BLOCK": {"x": {"sensitive": true}}}`}, true},
		"in one of two bases":    {files{"a.tf": `BLOCK x { sensitive = true }`, "b.tf": `BLOCK x {}`}, true},
		"in a later override":    {files{"main.tf": `BLOCK x {}`, "z_override.tf": `BLOCK x { sensitive = true }`}, true},
		"in an orphan":           {files{"a_override.tf": `BLOCK x { sensitive = true }`}, true},
		"cleared by an override": {files{"main.tf": `BLOCK x { sensitive = true }`, "z_override.tf": `BLOCK x { sensitive = false }`}, true},
		"set and cleared":        {files{"main.tf": `BLOCK x {}`, "a_override.tf": "BLOCK x { ephemeral = true }\nBLOCK x { ephemeral = false }"}, true},
		"computed":               {files{"main.tf": `BLOCK x { sensitive = local.flag }`}, true},
		"a broken primary":       {files{"a.tf": `BLOCK x { sensitive = true`, "main.tf": ""}, true},
		"a broken home file":     {files{"main.tf": `BLOCK x { sensitive = true`}, true},
		"an unreadable primary":  {files{"a.tf": unreadable, "main.tf": ""}, true},
		"a dialect is needed":    {files{"a.tofu": `BLOCK x { sensitive = true }`, "main.tf": ""}, true},
	} {
		for block, item := range map[string]string{"variable": "default", "output": "value"} {
			all := files{"override.tf": "BLOCK x {\n  " + item + " = 1\n  description = \"d\"\n}\nlocals { x = 1 }\n"}
			maps.Copy(all, c.files)
			for name, text := range all {
				all[name] = strings.ReplaceAll(text, "BLOCK", block)
			}
			changes := newModule(all, hclmerge.Options{}).Explain()
			if len(changes) < 3 {
				t.Errorf("%s, %s: got only %v", name, block, changes)
			}
			for _, change := range changes {
				if want := c.want && change.Address != "local.x"; change.Sensitive != want {
					t.Errorf("%s: %s has Sensitive %t", name, change.Address, change.Sensitive)
				}
			}
		}
	}
}

func TestAnErasedMethodWasReplacedAndNotIgnored(t *testing.T) {
	state := func(item string) string {
		return "terraform {\n  encryption {\n    state { " + item + " }\n  }\n}\n"
	}
	changes := newModule(map[string]string{
		"main.tf":       state("method = method.unencrypted.a"),
		"a_override.tf": state("method = method.unencrypted.b"),
		"b_override.tf": state(""),
	}, hclmerge.Options{Dialect: hclmerge.OpenTofu}).Explain()
	if len(changes) != 1 || len(changes[0].Used) != 0 || len(changes[0].Unused) != 2 || len(changes[0].Ignored) != 0 {
		t.Errorf("want two methods that were each in force, and then replaced; got %+v", changes)
	}
}
