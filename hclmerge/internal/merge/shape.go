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
func (m *merger) decideForms(g group, peers []*tree.Node, sc scope) (decided []*tree.Node) {
	if !slices.ContainsFunc(g.nodes, func(n *tree.Node) bool { return n.Form == tree.Property }) {
		return m.read.keepLastArgument(g.nodes)
	}
	// From JSON to JSON, the kind matters only to whether a base stays.
	matters := func(n *tree.Node) bool { return !m.writesJSON() || n.Vacant() }
	if !slices.ContainsFunc(g.nodes, matters) {
		sc.builtIn = nil
	}
	item := shapeOf(g, peers, sc)
	for _, n := range g.nodes {
		if n.Form != tree.Property {
			decided = append(decided, n)
			continue
		}
		if matters(n) {
			item.reportDoubt(m.read, n)
		}
		switch {
		case item.Kind == schema.Block && n.Vacant():
			if len(peers) > 0 {
				m.read.diags.Add(diag.VacantBlock(n.Span()))
			}
		case item.Kind == schema.Block && m.writesJSON():
			decided = append(decided, n)
		case item.Kind == schema.Block:
			decided = append(decided, m.read.withoutVacant(m.read.asBlocks(n, item.Labels))...)
		case item.Kind == schema.Either && !m.writesJSON() && len(g.nodes) == 1 && couldBeBlocks(n):
			// The engine reads it as an argument, but Trivy would miss that.
			decided = append(decided, m.read.asBlocks(n, 0)...)
		default:
			n.Form = tree.Argument
			decided = append(decided, n)
		}
	}
	return m.read.keepLastArgument(decided)
}

// A shape is how a provider takes a name, and how sure that is.
type shape struct {
	schema.Item
	guessed bool
	doubt   string // as in a match
}

// reportDoubt warns of each guess, and once in a primary of a provider in doubt.
func (s shape) reportDoubt(r *reader, n *tree.Node) {
	if s.guessed {
		r.diags.Add(diag.Guessed(n, s.Kind == schema.Block))
	} else if s.doubt != "" && !slices.Contains(r.doubted, s.doubt) {
		r.doubted = append(r.doubted, s.doubt)
		r.diags.Add(diag.ShapeInDoubt(n, s.Kind == schema.Block, s.doubt))
	}
}

// couldBeBlocks reports whether n holds objects whose keys are all names.
func couldBeBlocks(n *tree.Node) bool {
	_, isOpen := kindOfValue(n.Name, n.Value)
	return isOpen
}

func shapeOfKind(kind schema.Kind) shape { return shape{Item: schema.Item{Kind: kind}} }

// shapeOf asks the given schemas, then how the base spells the name, then the
// built-in shapes, then the value, and last of all guesses.
func shapeOf(g group, peers []*tree.Node, sc scope) shape {
	if item := sc.schemaOf(g.id); item.Kind != schema.Unknown {
		return shape{Item: item}
	}
	if slices.ContainsFunc(g.nodes, cannotBeBlocks) {
		return shapeOfKind(schema.Argument)
	}
	if spelled := spelledKind(peers, g.nodes); spelled.Kind != schema.Unknown {
		// Neither spelling rules out that the provider takes both.
		if item, ok := sc.either(g.id); ok {
			return shape{Item: item}
		}
		return shape{Item: spelled}
	}
	if item, doubt := sc.builtIn.lookup(g.id); item.Kind != schema.Unknown {
		return shape{Item: item, doubt: doubt}
	}
	hasValue := func(n *tree.Node) bool { return !n.Vacant() }
	values := filter(g.nodes, func(n *tree.Node) bool { return n.Form == tree.Property && hasValue(n) })
	if len(values) > 0 && len(g.nodes) > 1 {
		return shapeOfKind(schema.Block) // An argument cannot repeat.
	}
	// A null or [] tells nothing, but the value that it would replace may.
	values = append(values, filter(peers, hasValue)...)
	if len(values) == 0 {
		return shapeOfKind(schema.Argument)
	}
	kind, guessed := kindOfValue(g.id.Name, values[0].Value)
	return shape{Item: schema.Item{Kind: kind}, guessed: guessed}
}

// cannotBeBlocks reports whether n is a JSON property that holds a scalar, or a
// list with one.
func cannotBeBlocks(n *tree.Node) bool {
	return isProperty(n) && !n.Vacant() && !skim.IsObject(n.Value) && len(objectsIn(n.Value)) == 0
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
