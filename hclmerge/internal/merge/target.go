package merge

import (
	"fmt"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A target is something that overrides change: a top-level block, a local value or a
// terraform setting. All the primaries share its nodes, so clone a node before changing it.
type target struct {
	key    reader.Key
	rule   *lang.Rule
	layers []layer // in the order that they apply
	bytes  int     // the size of all the layers
}

// A layer is one override of a target.
type layer struct {
	reader.Group
	container *tree.Node   // the locals or terraform block that holds the override, if any
	outranked []*tree.Node // items in the same file that lose to this layer, as a backend loses to a cloud block
}

// blocksOf returns the block of each layer of a target that is a top-level block.
func blocksOf(layers []layer) []*tree.Node {
	blocks := make([]*tree.Node, len(layers))
	for i, l := range layers {
		blocks[i] = l.Nodes[0]
	}
	return blocks
}

// alias returns the alias of a provider, or "" if t has no alias.
func (t *target) alias() string {
	if t.rule.Aliased {
		return t.key.Item.Name
	}
	return ""
}

// needsBase reports whether it is an error for t to have no base. A terraform setting and a
// provider with no alias need no base. Nor does a refused block, which has its own error.
func (t *target) needsBase() bool {
	if container := t.layers[0].container; container != nil {
		return container.Name == "locals"
	}
	isDefaultProvider := t.rule.Aliased && t.alias() == ""
	return !t.rule.Refused && !isDefaultProvider
}

// At returns the place of the target's first override.
func (t *target) At() source.Span { return t.layers[0].Nodes[0].Header }

// String names the target as diagnostics do.
func (t *target) String() string {
	first := t.layers[0]
	switch {
	case first.container != nil:
		return "the local value " + first.Nodes[0].String()
	case t.alias() != "":
		return fmt.Sprintf("%s with the alias %.100q", first.Nodes[0], t.alias())
	}
	return first.Nodes[0].String()
}

// hasNativeBlock reports whether t is a resource, data or provider block that an override changes in
// native syntax. Trivy misreads such a block in JSON.
func (t *target) hasNativeBlock() bool {
	return slices.ContainsFunc(t.layers, func(l layer) bool {
		block := l.Nodes[0]
		isMisread := l.container == nil && slices.Contains([]string{"resource", "data", "provider"}, block.Name)
		if !isMisread || block.JSON() {
			return false
		}
		items, _ := block.Items() // There is no error, since hcl has parsed the file.
		return len(items) > 0
	})
}
