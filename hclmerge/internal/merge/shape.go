package merge

import (
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// This file decides whether a JSON property that the language leaves to a
// provider is an argument or a block.

// decideForms returns the items of g with each JSON property made an argument or
// blocks. Peers are the items that g replaces.
func (f *folder) decideForms(g group, peers []*tree.Node, sc scope) (decided []*tree.Node) {
	if !slices.ContainsFunc(g.nodes, func(n *tree.Node) bool { return n.Form == tree.Property }) {
		return f.read.keepLastArgument(g.nodes)
	}
	item, guessed := kindOf(g, peers, sc)
	for _, n := range g.nodes {
		if n.Form != tree.Property {
			decided = append(decided, n)
			continue
		}
		// From JSON to JSON, the kind matters only to whether a base stays.
		if guessed && (!f.writesJSON() || n.Vacant()) {
			f.read.diags.Add(diag.Guessed(n, item.Kind == schema.Block))
		}
		switch {
		case item.Kind == schema.Block && n.Vacant():
			if len(peers) > 0 {
				f.read.diags.Add(diag.VacantBlock(n.Span()))
			}
		case item.Kind == schema.Block && f.writesJSON():
			decided = append(decided, n)
		case item.Kind == schema.Block:
			decided = append(decided, f.read.withoutVacant(f.read.asBlocks(n, item.Labels))...)
		case item.Kind == schema.Either && !f.writesJSON() && len(g.nodes) == 1 && len(objectsIn(n.Value)) > 0:
			// The engine reads it as an argument, but Trivy would miss that.
			decided = append(decided, f.read.asBlocks(n, 0)...)
		default:
			n.Form = tree.Argument
			decided = append(decided, n)
		}
	}
	return f.read.keepLastArgument(decided)
}

// kindOf asks the schema, then how the base spells the name, then the value,
// and last of all guesses.
func kindOf(g group, peers []*tree.Node, sc scope) (item schema.Item, guessed bool) {
	if item := sc.schemaOf(g.id); item.Kind != schema.Unknown {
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
	item.Kind, guessed = kindOfValue(g.id.Name, values[0])
	return item, guessed
}

// spelledKind returns the kind that some items show by their syntax. If they show
// both it is Block, since a null or [] then removes nothing.
func spelledKind(lists ...[]*tree.Node) (item schema.Item) {
	for _, nodes := range lists {
		for _, n := range nodes {
			switch {
			case lang.IsDynamic(n):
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
