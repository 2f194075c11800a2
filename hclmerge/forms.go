package hclmerge

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// This file deals with a name that is an argument on one side and blocks on the
// other, or that a provider takes in both forms.

// reconcile returns which of an override's items go into the view, and which of
// the old ones leave it. That is all of both, unless one side has an argument
// and the other has blocks: the engine then takes the form that the provider
// wants from whichever side has it, and ignores the other.
func (m *merger) reconcile(old, incoming []*tree.Node, want schema.Kind) (kept []*tree.Node, doomed func(*tree.Node) bool) {
	if len(old) == 0 || len(incoming) == 0 {
		return incoming, everything
	}
	first := incoming[0]
	if want == schema.Unknown && !slices.ContainsFunc(old, func(n *tree.Node) bool { return !isProperty(n) }) {
		if isProperty(first) {
			return incoming, everything // One property replaces another, whatever it is.
		}
		if kind, _ := kindOfValue(first.Name, old[0].Value); m.primary.JSON() && first.Form == tree.Argument && kind == schema.Block {
			// One property cannot keep both. The user knows that it is an
			// argument, unless this is an attempt to remove blocks.
			if m.isBlank(first) {
				m.reportGuess(first, schema.Block)
				return nil, nil
			}
			m.reportGuess(first, schema.Argument)
		}
	}
	has := func(nodes []*tree.Node, form tree.Form) bool {
		return slices.ContainsFunc(nodes, func(n *tree.Node) bool { return formOf(n, want) == form })
	}
	clash := has(old, tree.Argument) && has(incoming, tree.Block) || has(old, tree.Block) && has(incoming, tree.Argument)
	if !clash {
		return incoming, everything
	}
	if want == schema.Unknown {
		m.report(mixedKinds, first.Header, fmt.Sprintf(
			"%s is an argument on one side and a block on the other (%s). The engine keeps the form that the provider wants, "+
				"even if that is the base's, so the view has both. Write both in one form. %s", first, place(old[0].Header), useSchemas))
		comes := map[tree.Form]bool{tree.Argument: has(incoming, tree.Argument), tree.Block: has(incoming, tree.Block), tree.Property: true}
		return incoming, func(n *tree.Node) bool { return comes[formOf(n, want)] }
	}
	wanted, why := tree.Argument, "the provider takes an argument of this name, which wins over blocks"
	if want == schema.Block {
		wanted, why = tree.Block, "the provider takes blocks of this name, and no argument"
	}
	return slices.DeleteFunc(incoming, func(n *tree.Node) bool {
		if formOf(n, want) != wanted {
			m.report(noEffect, n.Header, fmt.Sprintf("%s ignores %s here, because %s. Write it as the base does (%s).",
				m.engine(), n, why, place(old[0].Header)))
		}
		return formOf(n, want) != wanted
	}), everything
}

// isProperty reports whether the text of n leaves its form open, as JSON does
// for all but a dynamic block.
func isProperty(n *tree.Node) bool { return n.JSON() && !isDynamic(n) }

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

// isBlank reports whether n is an argument that is null or [].
func (m *merger) isBlank(n *tree.Node) bool {
	return n.Form == tree.Argument && (ifNull.holds(m, n, nil) || ifEmptyList.holds(m, n, nil))
}

// asElement fits a native block for a JSON primary, where the provider takes its
// name in both forms. The engine then reads it as an element of a list, which
// must have every attribute.
func (m *merger) asElement(block *tree.Node, attributes schema.Body, group []*tree.Node) {
	block.InList = true
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if len(block.Body.Group(name)) == 0 {
			null := source.Computed("null", block.Header)
			block.Body.Put(name, &tree.Node{Form: tree.Argument, Name: name, Header: block.Header, Value: null})
		}
	}
	if slices.ContainsFunc(group, isDynamic) {
		m.report(inexact, block.Header, fmt.Sprintf(
			"In JSON the engine reads %s as an argument, and then refuses the dynamic block of that name. "+
				"Write them all as dynamic blocks, or the base in native syntax.", block))
	}
}
