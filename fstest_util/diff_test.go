package fstest_util_test

import (
	"fmt"
	"testing"

	"github.com/tfoverlay/tfoverlay/fstest_util"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func ExampleDiff() {
	view := overlayfs.New(tree(
		"main.tf", `variable "size" { default = 1 }`,
		"override.tf", `variable "size" { type = number }`,
	))
	want := tree("main.tf", `
		variable size {
		  type    = number # Layout, order and comments do not count.
		  default = 1
		}`)
	fmt.Printf("%q\n", fstest_util.Diff(want, view))
	fmt.Print(fstest_util.Diff(tree("other.tf", ""), view))
	// Output:
	// ""
	// main.tf is not wanted
	// other.tf is missing
}

func TestDiff(t *testing.T) {
	for _, c := range []struct {
		why, file, a, b string
		equal           bool
	}{
		{"layout in expressions", "a.tf", "x = [1,2]\ny = {a=1,b=f(c)}", "y = {\n  b = f(\nc)\n  \"a\" = 1 # c\n}\nx = [\n1,\n2,\n]\n", true},
		{"indentation of a flush heredoc", "a.tf", "x = <<-A\n  ${a}\n  A\n", "x = <<-B\n      ${a}\nB\n", true},
		{"indentation of a plain heredoc", "a.tf", "x = <<A\n  a\nA\n", "x = <<A\na\nA\n", false},
		{"order of top-level blocks", "a.tf", "r a {}\nr { x = 1 }\nr {}", "r {}\nr { x = 1 }\nr a {}", true},
		{"order of nested blocks of one type", "a.tf", "r {\np a {}\np b {}\n}", "r {\np b {}\np a {}\n}", false},
		{"an argument against a block", "a.tf", "x = {}", "x {}", false},
		{"a string against a number", "a.tf", "x = 1", `x = "1"`, false},
		{"big numbers", "a.tf", "x = 10000000000000000000001", "x = 10000000000000000000002", false},
		{"grouping", "a.tf", "x = (a + b) * c", "x = a + b * c", false},
		{"operators", "a.tf", "x = a < b", "x = a <= b", false},
		{"a computed key", "a.tf", "x = { a = 1 }", "x = { (a) = 1 }", false},
		{"splats", "a.tf", "x = a[*].b[0]", "x = a.*.b[0]", false},
		{"a loop's condition", "a.tf", "x = [for a in b : a]", "x = [for a in b : a if c]", false},
		{"layout and comments in JSON", "a.tf.json", `{"//": 1, "locals": {"a": 1, "b": "\u0061"}}`, `{"locals":{"b":"a","//":2,"a":1}}`, true},
		{`"//" in a JSON value`, "a.tf.json", `{"locals": {"a": {"//": 1}}}`, `{"locals": {"a": {"//": 2}}}`, false},
		{"a repeated JSON key", "a.tf.json", `{"locals": {"a": 1}, "locals": {}}`, `{"locals": {}}`, false},
		{"text that does not parse", "a.tf", "x = (", "x =  (", false},
		{"another kind of file", "a.md", "x = 1", "x =  1", false},
	} {
		if diff := fstest_util.Diff(tree(c.file, c.a), tree(c.file, c.b)); (diff == "") != c.equal {
			t.Errorf("%s: equal should be %t, got %q", c.why, c.equal, diff)
		}
	}
}
