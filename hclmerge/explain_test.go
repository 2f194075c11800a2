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

func TestLost(t *testing.T) {
	const disk = "root_block_device"
	for name, c := range map[string]struct{ base, override, want string }{
		"arguments and blocks":       {"d {\nsize = 1\nkey = 1\ninner {}\n}", "d { size = 2 }", "inner key"},
		"nothing":                    {"d { size = 1 }", "d {\nsize = 2\nmore = 1\n}", ""},
		"deeper":                     {"d {\ninner {\na = 1\nb = 1\n}\n}", "d {\ninner { a = 2 }\n}", "inner.b"},
		"from several":               {"d { a = 1 }\nd { b = 1 }\nd { c = 1 }", "d { b = 2 }\nd {}", "a c"},
		"a map":                      {"d = { a = 1 }", "d = { b = 1 }", ""},
		"a block that merges":        {"lifecycle { prevent_destroy = true }", "lifecycle { create_before_destroy = true }", ""},
		"the language's own":         {"connection {\nhost = 1\nuser = 1\n}", "connection { host = 2 }", "user"},
		"dynamic in the base":        {"dynamic d {\nfor_each = []\ncontent {\na = 1\nb = 1\n}\n}", "d { a = 2 }", "b"},
		"dynamic within":             {"d {\ninner {\na = 1\nb = 1\n}\n}", `{"d": {"dynamic": {"inner": {"for_each": [], "content": {"a": 1}}}}}`, "inner.b"},
		"a JSON base":                {`{"d": [{"a": 1, "b": 1, "unset": null, "//": ""}]}`, "d { a = 2 }", "b"},
		"JSON, by its shape":         {`{"` + disk + `": {"encrypted": true, "tags": {"a": 1}}}`, `{"` + disk + `": {"tags": {}}}`, "encrypted"},
		"a map in JSON":              {`{"tags": {"a": 1}}`, `{"tags": {"b": 1}}`, ""},
		"JSON that replaces nothing": {disk + " { encrypted = true }", `{"ami": 1, "` + disk + `": []}`, ""},
	} {
		files := map[string]string{}
		for file, body := range map[string]string{"main.tf": c.base, "override.tf": c.override} {
			if strings.HasPrefix(body, "{") {
				files[file+".json"] = `{"resource": {"aws_instance": {"a": ` + body + "}}}"
			} else {
				files[file] = "resource aws_instance a {\n" + body + "\n}\n"
			}
		}
		for _, native := range []bool{false, true} {
			changes := newModule(files, hclmerge.Options{Native: native}).Explain()
			var lost []string
			for _, change := range changes {
				lost = append(lost, change.Lost...)
			}
			if got := strings.Join(lost, " "); got != c.want || len(changes) == 0 {
				t.Errorf("%s: %d changes lose %q, want %q", name, len(changes), got, c.want)
			}
		}
	}
}
