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

// This file decides whether a JSON property that the language leaves to a
// provider is an argument or a block.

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
		if guessed && (!m.primary.JSON() || n.Vacant()) {
			m.reportGuess(n, item.Kind)
		}
		switch {
		case item.Kind == schema.Block && n.Vacant():
			if len(peers) > 0 {
				m.reportVacant(n)
			}
		case item.Kind == schema.Block && m.primary.JSON():
			settled = append(settled, n)
		case item.Kind == schema.Block:
			settled = append(settled, m.withoutVacant(m.asBlocks(n, item.Labels))...)
		case item.Kind == schema.Either && !m.primary.JSON() && len(g.nodes) == 1 && len(objectsIn(n.Value)) > 0:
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
	if item := spelledKind(peers, g.nodes); item.Kind != schema.Unknown {
		return item, false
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

// spelledKind returns the kind that some items show by their syntax. If they show
// both it is Block, since a null or [] then removes nothing.
func spelledKind(lists ...[]*tree.Node) (item schema.Item) {
	for _, nodes := range lists {
		for _, n := range nodes {
			switch {
			case isDynamic(n):
				return schema.Item{Kind: schema.Block}
			case n.JSON():
			case n.Form == tree.Block:
				return schema.Item{Kind: schema.Block, Labels: len(n.Labels)}
			default:
				item.Kind = schema.Argument
			}
		}
	}
	return item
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
	name = strings.TrimSuffix(name, "_all") // Most aws resources take tags_all.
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

// A spelling is the items of one name that an override replaces. They, and the
// items within them, show which names are blocks. It may be nil.
type spelling struct {
	nodes []*tree.Node
	inner map[string]*spelling // worked out on first use
}

func (s *spelling) peers() []*tree.Node {
	if s == nil {
		return nil
	}
	return s.nodes
}

// of returns the spelling of a name within these blocks.
func (s *spelling) of(name string) *spelling {
	if s == nil {
		return nil
	}
	if s.inner == nil {
		s.inner = map[string]*spelling{}
		for _, block := range s.nodes {
			s.learn(block)
		}
	}
	return s.inner[name]
}

func (s *spelling) learn(block *tree.Node) {
	if block.JSON() || block.Form != tree.Block {
		return
	}
	items, _ := block.Items() // What was skimmed before an error will do.
	for _, n := range items {
		name := n.Name
		switch {
		case isDynamic(block):
			if name == "content" {
				s.learn(n)
			}
			continue
		case isDynamic(n):
			name = n.Labels[0]
		}
		if s.inner[name] == nil {
			s.inner[name] = &spelling{}
		}
		s.inner[name].nodes = append(s.inner[name].nodes, n)
	}
}
