package render

import (
	"strings"
	"testing"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/eval"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// render returns a primary whose first block has taken the arguments of the
// first block of an override.
func render(t *testing.T, primary, override string) string {
	t.Helper()
	firstBlock := func(text string) (*tree.Node, []*tree.Node) {
		f := &source.File{Text: []byte(text)}
		if strings.HasPrefix(text, "{") {
			f.Syntax = source.JSON
		}
		top, err := tree.TopLevel(f, nil)
		if err != nil {
			t.Fatal(err)
		}
		top[0].Form = tree.Block
		items, _ := top[0].Items()
		for _, n := range items {
			n.Form = tree.Argument
		}
		return top[0], items
	}
	byName := func(n *tree.Node) tree.Group { return tree.Group{Name: n.Name} }
	base, own := firstBlock(primary)
	base.Body = tree.NewBody(own, byName)
	_, incoming := firstBlock(override)
	for _, n := range incoming {
		base.Body.Remove(byName(n))
		base.Body.Put(byName(n), n)
	}
	r := Renderer{Primary: base.File(), Syntax: base.File().Syntax, Evaluator: new(eval.Evaluator)}
	out := r.Render([]*tree.Node{base}, nil)
	if len(r.Errors) > 0 {
		t.Fatal(r.Errors)
	}
	return string(out.Bytes())
}

func TestRender(t *testing.T) {
	const native, json = "b {\n  x = f(2) # new\n  y = 3\n}\n", `{"b": {"x": "${f(2)}", "y": 3}}`
	for _, c := range []struct{ what, primary, override, want string }{
		{"layout and comments", "b {\r\n\t# old\r\n\tx = 1\r\n\tk   = 0\r\n}\r\n# end", native, "b {\r\n\tx = f(2) # new\r\n\tk   = 0\r\n\ty = 3\r\n}\r\n# end"},
		{"one line", "b { x = 1 }\n", json, "b {\n  x = f(2)\n  y = 3\n}\n"},
		{"a waiver keeps off a new neighbour", "b {\n  k = 0 #trivy:ignore:a\n}\n", json, "b {\n  k = 0 #trivy:ignore:a\n\n  x = f(2)\n  y = 3\n}\n"},
		{"compact JSON", `{"b": {"x": 1, "k": 0}}`, native, `{"b": {"x": "${f(2)}", "k": 0, "y": 3}}`},
		{"tall JSON", "{\n \"b\": {\n  \"k\": 0\n }\n}\n", json, "{\n \"b\": {\n  \"k\": 0,\n  \"x\": \"${f(2)}\",\n  \"y\": 3\n }\n}\n"},
	} {
		if got := render(t, c.primary, c.override); got != c.want {
			t.Errorf("%s: got %q, want %q", c.what, got, c.want)
		}
	}
}
