package tree

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

func topLevel(t *testing.T, text string, syntax source.Syntax) []*Node {
	t.Helper()
	nodes, err := TopLevel(&source.File{Text: []byte(text), Syntax: syntax}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return nodes
}

func describe(nodes []*Node) (lines []string) {
	for _, n := range nodes {
		lines = append(lines, fmt.Sprintf("%s %s", n, n.Value.Bytes()))
	}
	return lines
}

func TestNativeItems(t *testing.T) {
	nodes := topLevel(t, "# apart\n\n# above\nb x \"\\u0079\" {} # beside\na = [1]\n", source.Native)
	if diff := cmp.Diff([]string{`b "x" "y" {}`, `"a" [1]`}, describe(nodes)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := string(nodes[0].Lines.Bytes()); got != "# above\nb x \"\\u0079\" {} # beside\n" {
		t.Errorf("its lines are %q", got)
	}
}

func TestJSONBlocks(t *testing.T) {
	nodes := topLevel(t, `{"//": 0, "b": [{"x": [{"n": 1}, {"n": 2}], "y": null}, {"x": {}}], "c": {"x": 1}}`, source.JSON)
	blocks, err := nodes[0].Blocks(1, nil)
	if diff := cmp.Diff([]string{`b "x" {"n": 1}`, `b "x" {"n": 2}`, `"b" null`, `b "x" {}`}, describe(blocks)); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if _, err := nodes[1].Blocks(1, nil); err == nil || string(err.At.Bytes()) != "1" {
		t.Errorf("a number as a body gives %v", err)
	}
}

func TestASlotKeepsItsHistory(t *testing.T) {
	a, b := Group{Name: "a"}, Group{Name: "b"}
	body := NewBody(topLevel(t, "a = 0\nc = 0\n", source.Native), func(n *Node) Group { return Group{Name: n.Name} })
	n := topLevel(t, "a = 1\na = 2\na = 3\nb = 4\nd = 5\nb = 6\n", source.Native)
	body.Ignore(a, n[0])
	body.Ignore(b, n[3])
	if body.changed() || len(body.Slots) != 2 {
		t.Fatal("what is ignored has changed the body")
	}
	for _, next := range n[1:3] {
		body.Remove(a)
		body.Put(a, next)
	}
	body.Put(Meta("a"), n[4])
	body.Put(b, n[5])

	got := describe(body.Nodes())
	for _, past := range append(body.History(a), body.History(b)...) {
		got = append(got, fmt.Sprintf("%s ignored=%v", past.Value.Bytes(), past.Ignored))
	}
	want := []string{`"a" 3`, `"c" 0`, `"d" 5`, `"b" 6`, "1 ignored=true", "0 ignored=false", "2 ignored=false", "4 ignored=true"}
	if diff := cmp.Diff(want, got); diff != "" || !body.changed() {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := describe(body.Original(a)); !slices.Equal(got, []string{`"a" 0`}) {
		t.Errorf("the original is %q", got)
	}
}
