package shape

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// The cases in overlayfs test shapes from schemas. These tests are of what is decided
// with none.

// groupIn returns the first group in the body of a resource, which is in JSON if it
// starts with a brace.
func groupIn(r *reader.Reader, body string) (reader.Group, reader.Scope) {
	name, text := "a.tf", "resource t a {\n"+body+"\n}"
	if strings.HasPrefix(body, "{") {
		name, text = "a.tf.json", `{"resource": {"t": {"a": `+body+"}}}"
	}
	block := r.WantedBlocks(&source.File{Name: name, Text: []byte(text), Syntax: modfile.SyntaxOf(name)}, nil)[0]
	sc := r.ScopeOf(block)
	if groups := r.Groups(block, sc); len(groups) > 0 {
		return groups[0], sc
	}
	return reader.Group{}, sc
}

// describe returns the form of each node, and then the code of each diagnostic.
func describe(nodes []*tree.Node, r *reader.Reader) string {
	var words []string
	for _, n := range nodes {
		words = append(words, map[tree.Form]string{tree.Argument: "argument", tree.Block: "block"}[n.Form])
	}
	for _, d := range r.Diags {
		words = append(words, d.Code)
	}
	return strings.Join(words, " ")
}

func TestForms(t *testing.T) {
	for _, c := range []struct{ base, override, want string }{
		{"", `{"x": [1]}`, "argument"},
		{"", `{"x": {"not a name": 1}}`, "argument"},
		{"", `{"x": {}, "x": {}}`, "block block"},
		{"x {}", `{"x": [{}, {}]}`, "block block"},
		{"x = {}", `{"x": {"a": 1}}`, "argument"},
		{"x {}", `{"x": []}`, "no-effect"},
		{"", `{"x": {"a": 1}}`, "block guessed-kind"},
		{"", `{"extra_tags": {"a": 1}}`, "argument guessed-kind"},
		{"", `{"default_tags": {"tags": "${a}"}}`, "block guessed-kind"},
	} {
		r := reader.New(reader.Config{})
		base, _ := groupIn(r, c.base)
		override, sc := groupIn(r, c.override)
		if got := describe(NewDecider(r, source.Native).Forms(override, base.Nodes, sc), r); got != c.want {
			t.Errorf("%s over %q: got %q, want %q", c.override, c.base, got, c.want)
		}
	}
}

func TestResolveClash(t *testing.T) {
	for _, c := range []struct{ base, override, want string }{
		{"x = 1", "x = 2", "argument, base replaced: true"},
		{"x {}", "x = []", "argument mixed-kinds, base replaced: false"},
		{"x = []", "x {}", "block mixed-kinds, base replaced: false"},
	} {
		r := reader.New(reader.Config{})
		base, _ := groupIn(r, c.base)
		override, sc := groupIn(r, c.override)
		kept, isReplaced := NewDecider(r, source.Native).ResolveClash(override, override.Nodes, base.Nodes, base.Nodes, sc)
		if got := fmt.Sprintf("%s, base replaced: %t", describe(kept, r), isReplaced(base.Nodes[0])); got != c.want {
			t.Errorf("%q over %q: got %q, want %q", c.override, c.base, got, c.want)
		}
	}
}
