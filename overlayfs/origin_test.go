package overlayfs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

var traced = map[string]string{
	"a.tf": `resource "r" "a" {
  replaced = "base"
  größe    = "kept"
}

variable "v" {
  type    = number
  default = "007"
}
`,
	"b.tf.json": `{
  "resource": {"r": {"b": {
    "kept": 1,
    "by_native": 2,
    "by_json": 3
  }}}
}
`,
	"c.tf": "# Home.\n",
	"d.md": "untouched\n",
	"override.tf": `provider "moved" {}

resource "r" "a" {
    replaced = [
      "é", "over",
    ]
    added {
        inner = 1
    }
}

resource "r" "b" {
  by_native = upper("x")
}

variable "v" { type = string }
`,
	"override.tf.json": `{"resource": {"r": {
  "a": {
    "converted": "${var.v}",
    "block": {
      "list": [1, "two"]
    }
  },
  "b": {"by_json": 30}
}}}
`,
}

func TestOrigin(t *testing.T) {
	view := overlayfs.New(mapFS(traced), overlayfs.WithOriginalSyntax())
	for _, c := range []struct{ why, file, text, want, wantText string }{
		{"kept text moves down", "a.tf", `größe    = "kept"`, "a.tf:3,3-20", ""},
		{"a replaced argument", "a.tf", "replaced = [", "override.tf:4,5-17", ""},
		{"columns count characters", "a.tf", `"over"`, "override.tf:5,12-18", ""},
		{"an added block, indented anew", "a.tf", "added {\n    inner = 1\n  }", "override.tf:7,5-9,6", "added {\n        inner = 1\n    }"},
		{"a range is cut to the file of its start", "a.tf", "\"a\" {\n  replaced", "a.tf:1,14-2,1", "\"a\" {\n"},
		{"an argument from JSON", "a.tf", "converted = var.v", "override.tf.json:3,5-28", `"converted": "${var.v}"`},
		{"part of a converted value", "a.tf", `"two"`, "override.tf.json:5,19-24", ""},
		{"a converted default", "a.tf", `"7"`, "a.tf:8,13-18", `"007"`},
		{"a moved block", "c.tf", `provider "moved" {}`, "override.tf:1,1-20", ""},
		{"kept JSON", "b.tf.json", `"kept": 1`, "b.tf.json:3,5-14", ""},
		{"native text in JSON", "b.tf.json", `"by_native": "${upper(\"x\")}"`, "override.tf:13,3-25", `by_native = upper("x")`},
		{"JSON in JSON", "b.tf.json", `"by_json": 30`, "override.tf.json:8,9-22", ""},
		{"an untouched file", "d.md", "touch", "d.md:1,3-8", ""},
	} {
		content, err := view.ReadFile(c.file)
		must(t, err)
		before, _, found := strings.Cut(string(content), c.text)
		if !found {
			t.Fatalf("%s: the view has no %q:\n%s", c.why, c.text, content)
		}
		if c.wantText == "" {
			c.wantText = c.text
		}
		r := hcl.Range{Filename: c.file, Start: posAfter(before), End: posAfter(before + c.text)}
		origin, err := view.Origin(r)
		if got := origin.SliceBytes([]byte(traced[origin.Filename])); origin.String() != c.want || string(got) != c.wantText {
			t.Errorf("%s: got %v, %q, %v; want %s", c.why, origin, got, err, c.want)
		}

		r.Start.Byte, r.End.Byte = 0, 0
		if again, err := view.Origin(r); again.String() != c.want {
			t.Errorf("%s, with no offsets: got %v, %v", c.why, again, err)
		}
	}
}

func posAfter(text string) hcl.Pos {
	last := text[strings.LastIndex(text, "\n")+1:]
	return hcl.Pos{Line: 1 + strings.Count(text, "\n"), Column: 1 + len([]rune(last)), Byte: len(text)}
}

func TestOriginOfLines(t *testing.T) {
	view := overlayfs.New(mapFS(traced))
	for lines, want := range map[[2]int]string{
		{1, 16}: "a.tf:1-4", {2, 4}: "override.tf:4-6", {5, 0}: "a.tf:3-3", {7, 9}: "override.tf:7-9",
		{11, 11}: "override.tf.json:3-3", {13, 15}: "override.tf.json:4-6",
		{99, 99}: "origin a.tf: there is no line 99", {5, 2}: "origin a.tf: the range ends on line 2, before it starts",
	} {
		origin, err := view.Origin(hcl.Range{Filename: "a.tf", Start: hcl.Pos{Line: lines[0]}, End: hcl.Pos{Line: lines[1]}})
		got := fmt.Sprintf("%s:%d-%d", origin.Filename, origin.Start.Line, origin.End.Line)
		if err != nil {
			got = err.Error()
		}
		if got != want || origin.Start.Column+origin.End.Column != 0 {
			t.Errorf("lines %v: got %s (%v), want %s", lines, got, origin, want)
		}
	}
	for _, name := range []string{"override.tf", "missing.tf", "../a.tf"} {
		if origin, err := view.Origin(hcl.Range{Filename: name, Start: hcl.InitialPos}); err == nil {
			t.Errorf("%s is not in the view, but leads to %v", name, origin)
		}
	}
}
