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

// wantedKind returns how the provider takes the name of g, for ResolveClash. The built-in
// shapes may be of another version than the user's provider, so they are used only where
// JSON leaves the form open.
func (d *Decider) wantedKind(g reader.Group, old, peers []*tree.Node, sc reader.Scope) schema.Kind {
	given := sc.SchemaOf(g.ID).Kind
	if given != schema.Unknown || len(old) == 0 {
		return given
	}
	both := slices.Concat(old, g.Nodes)
	onlySomeAreOpen := slices.ContainsFunc(both, isProperty) && !allAreProperties(both)
	if !onlySomeAreOpen || slices.ContainsFunc(both, cannotBeBlocks) {
		return schema.Unknown
	}
	if spelledKind(peers).Kind != schema.Unknown {
		return sc.BuiltInEither(g.ID).Kind
	}
	item, doubt := sc.BuiltIn(g.ID, isVacant(both))
	first := g.Nodes[0]
	hasBlocks := formOf(first, item.Kind) == tree.Block
	wantsBlocks := item.Kind == schema.Block
	if hasBlocks != wantsBlocks {
		d.reportDoubt(shape{Item: item, doubt: doubt}, first)
	}
	return item.Kind
}

// ResolveClash returns which of the incoming items of g go into the view, and a function that
// says which of the old items leave the view. The function may be nil if no item is
// kept. The incoming items are what [Decider.Forms] returned for g and peers.
//
// Usually all the incoming items replace all the old items. But if one side has an argument
// and the other has blocks, the engine takes the form that the provider wants, from whichever
// side has that form, and ignores the other side.
func (d *Decider) ResolveClash(
	g reader.Group, incoming, old, peers []*tree.Node, sc reader.Scope,
) (kept []*tree.Node, isReplaced func(*tree.Node) bool) {
	if g.Rule != lang.ProviderItem {
		return incoming, anyNode
	}
	want := d.wantedKind(g, old, peers, sc)
	if len(old) == 0 || len(incoming) == 0 {
		return incoming, anyNode
	}
	first := incoming[0]
	if want == schema.Unknown && allAreProperties(old) {
		if isProperty(first) {
			return incoming, anyNode // One property replaces another, whatever their form.
		}
		if first.Form == tree.Argument && d.isGuessedBlocks(old[0], first.Name) {
			// JSON cannot keep both forms. An override that writes an argument shows that
			// the guess is wrong. But a null or [] is more likely an attempt to remove the
			// blocks, which has no effect.
			removesBlocks := lang.IsNull(first) || lang.IsEmptyList(first)
			d.read.Diags.Add(diag.Guessed(first, removesBlocks))
			if removesBlocks {
				return nil, nil
			}
		}
	}

	bringsArgument := hasForm(incoming, tree.Argument, want)
	bringsBlocks := hasForm(incoming, tree.Block, want)
	blocksOverArgument := bringsBlocks && hasForm(old, tree.Argument, want)
	argumentOverBlocks := bringsArgument && hasForm(old, tree.Block, want)
	if !blocksOverArgument && !argumentOverBlocks {
		return incoming, anyNode
	}
	if want != schema.Unknown {
		return d.keepWantedForm(incoming, old[0], want), anyNode
	}
	// Nothing says which form the provider wants, so the view keeps both. An incoming item
	// replaces only the old items of its own form, and the old items whose form is open.
	d.read.Diags.Add(diag.MixedKinds(first, old[0]))
	return incoming, func(n *tree.Node) bool {
		switch formOf(n, want) {
		case tree.Argument:
			return bringsArgument
		case tree.Block:
			return bringsBlocks
		default:
			return true
		}
	}
}

// isGuessedBlocks reports whether an old JSON property has no decided form, and a guess from
// its name and value gives blocks. The form is decided only when an override's property is
// put into a native view.
func (d *Decider) isGuessedBlocks(old *tree.Node, name string) bool {
	if old.InOverride() && !d.writesJSON {
		return false
	}
	kind, _ := kindOfValue(name, old.Value)
	return kind == schema.Block
}

// keepWantedForm returns the incoming items that have the form which the provider wants, and
// warns that the engine ignores the rest. If the provider takes both forms, the argument wins.
func (d *Decider) keepWantedForm(incoming []*tree.Node, old *tree.Node, want schema.Kind) (kept []*tree.Node) {
	wanted := tree.Argument
	if want == schema.Block {
		wanted = tree.Block
	}
	for _, n := range incoming {
		if formOf(n, want) == wanted {
			kept = append(kept, n)
		} else {
			d.read.Diags.Add(diag.WrongForm(n, old, d.read.Dialect.String(), wanted == tree.Block))
		}
	}
	return kept
}

func anyNode(*tree.Node) bool { return true }

// isProperty reports whether the text of n leaves its form open, as JSON does
// for all but a dynamic block.
func isProperty(n *tree.Node) bool { return n.JSON() && !lang.IsDynamic(n) }

func allAreProperties(nodes []*tree.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *tree.Node) bool { return !isProperty(n) })
}

// hasForm reports whether the engine sees any of nodes in the given form.
func hasForm(nodes []*tree.Node, form tree.Form, want schema.Kind) bool {
	return slices.ContainsFunc(nodes, func(n *tree.Node) bool { return formOf(n, want) == form })
}

// formOf returns the form in which the engine sees n, if the provider wants the given kind.
// It returns Property for JSON that could be either an argument or blocks.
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
