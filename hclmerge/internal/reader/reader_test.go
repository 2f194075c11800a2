package reader

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// The rules are tested by the cases in overlayfs. These tests are of the reading.

func fileOf(name, text string) *source.File {
	return &source.File{Name: name, Text: []byte(text), Syntax: modfile.SyntaxOf(name)}
}

func blocksIn(t *testing.T, r *Reader, f *source.File) []*tree.Node {
	t.Helper()
	blocks, d := r.AllBlocks(f, diag.FileAsOnDisk)
	if d != nil {
		t.Fatal(d.Detail)
	}
	return blocks
}

func TestBothSyntaxesGiveTheSameGroups(t *testing.T) {
	for name, text := range map[string]string{
		"a.tf":      "resource t a {\n  disk {}\n  count = 1\n  dynamic disk {}\n  lifecycle {}\n}\n",
		"a.tf.json": `{"resource": {"t": {"a": {"disk": {}, "count": 1, "dynamic": {"disk": {}}, "lifecycle": {}}}}}`,
	} {
		r := New(Config{})
		block := blocksIn(t, r, fileOf(name, text))[0]
		var got []string
		for _, g := range r.Groups(block, r.ScopeOf(block)) {
			got = append(got, fmt.Sprintf("%d %s, meta %t", len(g.Nodes), g.ID.Name, g.ID.Meta))
		}
		if want := []string{"2 disk, meta false", "1 count, meta true", "1 lifecycle, meta true"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAProviderIsMatchedByTheValueOfItsAlias(t *testing.T) {
	r := New(Config{})
	var keys []Key
	for _, block := range blocksIn(t, r, fileOf("a.tf", "provider p { alias = \"1\" }\nprovider p { alias = 1 }\nprovider p {}\n")) {
		k, err := r.BlockKey(block, r.Rules.Items["provider"])
		if err != nil {
			t.Fatal(err.Reason)
		}
		keys = append(keys, k)
	}
	if keys[0] != keys[1] || keys[0] == keys[2] {
		t.Errorf("got %+v; want only the first two to be equal", keys)
	}
}

func TestOtherPrimariesAreAskedOnlyIfThisOneHasNoRequirements(t *testing.T) {
	const resource = "resource aws_instance a {}\n"
	for text, wantAsked := range map[string]bool{
		resource: true,
		resource + "terraform {\n  required_providers {}\n}\n": false,
	} {
		r, f, asked := New(Config{}), fileOf("a.tf", text), false
		r.UseBuiltInShapes(f, func() Requirements { return nil }, func() Requirements {
			asked = true
			return nil
		})
		item, _ := r.ScopeOf(blocksIn(t, r, f)[0]).BuiltIn(tree.Group{Name: "root_block_device"}, false)
		if item.Kind != schema.Block || asked != wantAsked {
			t.Errorf("%q: got the kind %v, and asked is %t", text, item.Kind, asked)
		}
	}
}
