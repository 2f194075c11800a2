package outline

import (
	"fmt"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.tf", "\ufeff# A.\r\nresource a \"b\" {\r\n}\r\nvariable \"v\" {}\r\nlocals {}", "a.b 2-3, var.v 4-4, locals 5-5, true"},
		{"a.tofu.json", `{"data": {"a": {"b": {}}}, "moved": [{"from": "a.b", "to": "a.c"}]}`, "data.a.b 0-0, moved 0-0, true"},
		{"a.tf", "module m {}\nmodule n {", "module.m 1-1, false"},
		{"a.tf.json", "{", "false"},
	} {
		blocks, ok := Read(c.name, []byte(c.text))
		got := ""
		for _, b := range blocks {
			got += fmt.Sprintf("%s %d-%d, ", b.Address(), b.First, b.Last)
			if b.Parse() == nil {
				t.Errorf("%s does not parse", b.Address())
			}
		}
		if got += fmt.Sprint(ok); got != c.want {
			t.Errorf("%q gives %q, want %q", c.text, got, c.want)
		}
	}
}

func TestABlockThatWouldOverflowTheStackIsNotParsed(t *testing.T) {
	blocks, _ := Read("a.tf", []byte("locals {\n  a = "+strings.Repeat("!", 400_000)+"true\n}\n"))
	if len(blocks) != 1 || blocks[0].Parse() != nil {
		t.Errorf("got %d blocks, or a body", len(blocks))
	}
}

func TestEssence(t *testing.T) {
	essenceOf := func(text string) string {
		blocks, _ := Read("a.tf", []byte(text))
		return blocks[0].Essence()
	}
	want := essenceOf("r a {\n  x = [1, 2]\n  y = \"a b\"\n  n { v = 1 }\n  n { v = 2 }\n}\n")
	for text, isSame := range map[string]bool{
		"r b { # A.\r\n  n { v=1 }\r\n  y = \"a b\"\r\n  n {\r\n v = 2\r\n}\r\n  x = [\r\n1,\r\n2,\r\n]\r\n}": true,
		"r a {\n  x = [1, 2]\n  y = \"a  b\"\n  n { v = 1 }\n  n { v = 2 }\n}\n":                              false,
		"r a {\n  x = [12]\n  y = \"a b\"\n  n { v = 1 }\n  n { v = 2 }\n}\n":                                 false,
		"r a {\n  x = [1, 2]\n  y = \"a b\"\n  n { v = 2 }\n  n { v = 1 }\n}\n":                               false,
	} {
		if got := essenceOf(text); (got == want) != isSame {
			t.Errorf("%q gives %s", text, got)
		}
	}
}
