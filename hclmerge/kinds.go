package hclmerge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// This file decides whether a name of a provider's is an argument or a block.
// JSON does not say, and in native syntax the base and the override may differ.

const useSchemas = `To settle it, give the output of "terraform providers schema -json" to --schemas, or WithSchemas in Go.`

// settle returns the items of g with each JSON property made an argument or
// blocks. Peers are the items that g replaces.
func (m *merger) settle(g group, peers []*tree.Node, sc scope) (settled []*tree.Node) {
	if !slices.ContainsFunc(g.nodes, func(n *tree.Node) bool { return n.Form == tree.Property }) {
		return m.lastArgument(g.nodes)
	}
	item, guessed := kindOf(g, peers, sc)
	for _, n := range g.nodes {
		if n.Form != tree.Property {
			settled = append(settled, n)
			continue
		}
		// From JSON to JSON, the kind matters only to whether a base stays.
		if guessed && (!m.primary.JSON || n.Vacant()) {
			m.reportGuess(n, item.Kind)
		}
		switch {
		case item.Kind == schema.Block && n.Vacant():
			if len(peers) > 0 {
				m.reportVacant(n)
			}
		case item.Kind == schema.Block && m.primary.JSON:
			settled = append(settled, n)
		case item.Kind == schema.Block:
			settled = append(settled, m.withoutVacant(m.asBlocks(n, item.Labels))...)
		case item.Kind == schema.Either && !m.primary.JSON && len(g.nodes) == 1 && len(objectsIn(n.Value)) > 0:
			// The engine reads it as an argument, but Trivy would miss that.
			settled = append(settled, m.asBlocks(n, 0)...)
		default:
			n.Form = tree.Argument
			settled = append(settled, n)
		}
	}
	return m.lastArgument(settled)
}

func (m *merger) reportGuess(n *tree.Node, kind schema.Kind) {
	taken := "an argument"
	if kind == schema.Block {
		taken = "a block"
	}
	m.report(guessedKind, n.Header, fmt.Sprintf(
		"JSON does not say whether %s is an argument or a block, and it was taken for %s. %s", n, taken, useSchemas))
}

// kindOf asks the schema, then how the base spells the name, then the value,
// and last of all guesses.
func kindOf(g group, peers []*tree.Node, sc scope) (item schema.Item, guessed bool) {
	if item, ok := sc.schema[g.name]; ok {
		return item, false
	}
	var values []source.Span
	for _, n := range g.nodes {
		if n.Form == tree.Property && !n.Vacant() {
			values = append(values, n.Value)
		}
	}
	if slices.ContainsFunc(values, func(v source.Span) bool { return len(objectsIn(v)) == 0 }) {
		return schema.Item{Kind: schema.Argument}, false
	}
	for _, n := range slices.Concat(peers, g.nodes) {
		switch {
		case isDynamic(n):
			return schema.Item{Kind: schema.Block}, false
		case n.JSON():
		case n.Form == tree.Block:
			return schema.Item{Kind: schema.Block, Labels: len(n.Labels)}, false
		default:
			return schema.Item{Kind: schema.Argument}, false
		}
	}
	if len(values) > 0 && len(g.nodes) > 1 {
		return schema.Item{Kind: schema.Block}, false // An argument cannot repeat.
	}
	// A null or [] tells nothing, but the value that it would replace may.
	for _, n := range peers {
		if !n.Vacant() {
			values = append(values, n.Value)
		}
	}
	if len(values) == 0 {
		return schema.Item{Kind: schema.Argument}, false
	}
	item.Kind, guessed = kindOfValue(g.name, values[0])
	return item, guessed
}

func kindOfValue(name string, v source.Span) (kind schema.Kind, guessed bool) {
	objects := objectsIn(v)
	if len(objects) == 0 {
		return schema.Argument, false
	}
	flat := skim.IsObject(v)
	var keys []string
	for _, object := range objects {
		for member := range skim.Members(object) {
			switch key := skim.Unquote(member.Key); {
			case key == tree.CommentKey:
			case !expr.IsName(key):
				return schema.Argument, false
			default:
				keys = append(keys, key)
				flat = flat && !skim.IsObject(member.Value) && !skim.IsArray(member.Value)
			}
		}
	}
	lastWord := name[strings.LastIndexByte(name, '_')+1:]
	// The aws provider's default_tags is a block around one map, called tags.
	wrapsMap := name != lastWord && slices.Equal(keys, []string{lastWord})
	if flat && !wrapsMap && slices.Contains(mapWords, lastWord) {
		return schema.Argument, true
	}
	return schema.Block, true
}

// mapWords end the names of arguments that are nearly always maps.
var mapWords = []string{"tags", "labels", "annotations", "variables", "triggers", "keepers", "parameters", "headers"}

// objectsIn returns v if it is an object, or its elements if all are objects.
func objectsIn(v source.Span) (objects []source.Span) {
	if skim.IsObject(v) {
		return []source.Span{v}
	}
	for element := range skim.Members(v) {
		if !skim.IsObject(element.Value) {
			return nil
		}
		objects = append(objects, element.Value)
	}
	return objects
}

// spellings returns the items of some native blocks by name, looking through
// dynamic blocks to their content.
func spellings(blocks []*tree.Node) map[string][]*tree.Node {
	spelled := map[string][]*tree.Node{}
	for i := 0; i < len(blocks); i++ {
		block := blocks[i]
		if block.JSON() || block.Form != tree.Block {
			continue
		}
		items, _ := block.Items() // What was skimmed before an error will do.
		for _, n := range items {
			switch {
			case isDynamic(block):
				if n.Name == "content" {
					blocks = append(slices.Clip(blocks), n)
				}
			case isDynamic(n):
				spelled[n.Labels[0]] = append(spelled[n.Labels[0]], n)
			default:
				spelled[n.Name] = append(spelled[n.Name], n)
			}
		}
	}
	return spelled
}

// reconcile returns which of an override's items go into the view, and which of
// the old ones leave it. That is all of both, unless one side has an argument
// and the other has blocks: the engine then takes the form that the provider
// wants from whichever side has it, and ignores the other.
func (m *merger) reconcile(old, incoming []*tree.Node, want schema.Kind) (kept []*tree.Node, doomed func(*tree.Node) bool) {
	if len(old) == 0 || len(incoming) == 0 {
		return incoming, everything
	}
	has := func(nodes []*tree.Node, form tree.Form) bool {
		return slices.ContainsFunc(nodes, func(n *tree.Node) bool { return formOf(n, want) == form })
	}
	first := incoming[0]
	if want == schema.Unknown && !first.JSON() && old[0].JSON() && m.primary.JSON && !isDynamic(old[0]) && m.isBlank(first) {
		// One property cannot keep both, and the base's blocks must not vanish.
		if kind, _ := kindOfValue(first.Name, old[0].Value); kind == schema.Block {
			m.reportGuess(first, kind)
			return nil, nil
		}
	}
	clash := has(old, tree.Argument) && has(incoming, tree.Block) || has(old, tree.Block) && has(incoming, tree.Argument)
	if !clash {
		return incoming, everything
	}
	if want == schema.Unknown {
		m.report(mixedKinds, first.Header, fmt.Sprintf(
			"%s is an argument on one side and a block on the other (%s). The engine keeps the form that the provider wants, "+
				"even if that is the base's, so the view has both. Write both in one form. %s", first, place(old[0].Header), useSchemas))
		return incoming, func(n *tree.Node) bool { return has(incoming, formOf(n, want)) || formOf(n, want) == tree.Property }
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

// formOf returns the form that the engine sees, or Property for JSON that could
// be either.
func formOf(n *tree.Node, want schema.Kind) tree.Form {
	switch {
	case !n.JSON() || isDynamic(n):
		return n.Form
	case want == schema.Block:
		return tree.Block
	case want != schema.Unknown, !n.Vacant() && len(objectsIn(n.Value)) == 0:
		return tree.Argument
	}
	return tree.Property
}

// isBlank reports whether n is an argument that is null or [].
func (m *merger) isBlank(n *tree.Node) bool {
	return n.Form == tree.Argument && (ifNull.holds(m, n, nil) || ifEmptyList.holds(m, n, nil))
}
