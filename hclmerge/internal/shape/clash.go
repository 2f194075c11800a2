package shape

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// This file deals with a name that is an argument on one side and blocks on the
// other, or that a provider takes in both forms.

// wantedKind returns how the provider takes the name of g, for ResolveClash. The
// built-in shapes may be of another version than the user's, so they only settle
// what JSON leaves open.
func (d *Decider) wantedKind(g reader.Group, old, peers []*tree.Node, sc reader.Scope) schema.Kind {
	given, both := sc.SchemaOf(g.ID).Kind, slices.Concat(old, g.Nodes)
	properties := len(tree.Filter(both, isProperty))
	if given != schema.Unknown || len(old) == 0 || properties == 0 || properties == len(both) || slices.ContainsFunc(both, cannotBeBlocks) {
		return given
	}
	if spelledKind(peers).Kind != schema.Unknown {
		return sc.BuiltInEither(g.ID).Kind
	}
	item, doubt := sc.BuiltIn(g.ID, isVacant(both))
	if first := g.Nodes[0]; (formOf(first, item.Kind) == tree.Block) != (item.Kind == schema.Block) {
		d.reportDoubt(shape{Item: item, doubt: doubt}, first)
	}
	return item.Kind
}

// ResolveClash returns which of the incoming items of g go into the view, and which of
// the old ones leave it. Incoming is what [Decider.Forms] returned for g and peers.
//
// Usually all the incoming items replace all the old ones. But if one side has an
// argument and the other has blocks, the engine takes the form that the provider wants,
// from whichever side has it, and ignores the other.
func (d *Decider) ResolveClash(g reader.Group, incoming, old, peers []*tree.Node, sc reader.Scope) (kept []*tree.Node, isReplaced func(*tree.Node) bool) {
	if g.Rule != lang.ProviderItem {
		return incoming, anyNode
	}
	want := d.wantedKind(g, old, peers, sc)
	if len(old) == 0 || len(incoming) == 0 {
		return incoming, anyNode
	}
	first := incoming[0]
	if want == schema.Unknown && !slices.ContainsFunc(old, func(n *tree.Node) bool { return !isProperty(n) }) {
		if isProperty(first) {
			return incoming, anyNode // One property replaces another, whatever it is.
		}
		undecided := d.writesJSON || !old[0].InOverride()
		if kind, _ := kindOfValue(first.Name, old[0].Value); undecided && first.Form == tree.Argument && kind == schema.Block {
			// The old property is only guessed to be blocks, and JSON cannot keep both
			// forms. An override that writes an argument shows that it is one. But a
			// null or [] is more likely an attempt to remove the blocks.
			removesBlocks := lang.IsNull(first) || lang.IsEmptyList(first)
			d.read.Diags.Add(diag.Guessed(first, removesBlocks))
			if removesBlocks {
				return nil, nil
			}
		}
	}
	has := func(nodes []*tree.Node, form tree.Form) bool {
		return slices.ContainsFunc(nodes, func(n *tree.Node) bool { return formOf(n, want) == form })
	}
	clash := has(old, tree.Argument) && has(incoming, tree.Block) || has(old, tree.Block) && has(incoming, tree.Argument)
	if !clash {
		return incoming, anyNode
	}
	if want == schema.Unknown {
		d.read.Diags.Add(diag.MixedKinds(first, old[0]))
		replaced := map[tree.Form]bool{tree.Argument: has(incoming, tree.Argument), tree.Block: has(incoming, tree.Block), tree.Property: true}
		return incoming, func(n *tree.Node) bool { return replaced[formOf(n, want)] }
	}
	wanted := tree.Argument
	if want == schema.Block {
		wanted = tree.Block
	}
	for _, n := range incoming {
		if formOf(n, want) == wanted {
			kept = append(kept, n)
		} else {
			d.read.Diags.Add(diag.WrongForm(n, old[0], d.read.Dialect.String(), wanted == tree.Block))
		}
	}
	return kept, anyNode
}

func anyNode(*tree.Node) bool { return true }

// isProperty reports whether the text of n leaves its form open, as JSON does
// for all but a dynamic block.
func isProperty(n *tree.Node) bool { return n.JSON() && !lang.IsDynamic(n) }

// formOf returns the form that the engine sees, or Property for JSON that could
// be either.
func formOf(n *tree.Node, want schema.Kind) tree.Form {
	switch {
	case !isProperty(n):
		return n.Form
	case want == schema.Block:
		return tree.Block
	case want != schema.Unknown:
		return tree.Argument
	case n.Vacant():
		return tree.Property
	case n.Form == tree.Property && len(objectsIn(n.Value)) == 0:
		return tree.Argument
	}
	return n.Form
}
