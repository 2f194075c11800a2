// Package shape decides whether an item is an argument or a block, where the language
// leaves that to a provider. JSON spells the two alike, and in native syntax a base
// and its override may disagree.
package shape

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Decider chooses between argument and block for the items of one primary.
type Decider struct {
	read       *reader.Reader
	writesJSON bool           // the view is in JSON
	doubted    []schema.Doubt // the doubts that have been reported
}

// NewDecider returns a decider for a view in the given syntax. It reports to r.
func NewDecider(r *reader.Reader, view source.Syntax) *Decider {
	return &Decider{read: r, writesJSON: view == source.JSON}
}

// Forms returns the items of g, with each JSON property turned into an argument or into
// blocks. The peers are the items that g replaces.
func (d *Decider) Forms(g reader.Group, peers []*tree.Node, sc reader.Scope) (decided []*tree.Node) {
	if !slices.ContainsFunc(g.Nodes, func(n *tree.Node) bool { return n.Form == tree.Property }) {
		return d.keepLastArgument(g.Nodes)
	}
	// From JSON to JSON the text is the same for either kind. The kind then matters only
	// for a null or [], which replaces an argument but leaves blocks as they are.
	matters := func(n *tree.Node) bool { return !d.writesJSON || n.Vacant() }
	if !slices.ContainsFunc(g.Nodes, matters) {
		sc = sc.WithoutBuiltIn()
	}
	item := shapeOf(g, peers, sc)
	for _, n := range g.Nodes {
		if n.Form != tree.Property {
			decided = append(decided, n)
			continue
		}
		if matters(n) {
			d.reportDoubt(item, n)
		}
		switch {
		case item.Kind == schema.Block && n.Vacant():
			// A null or [] makes no block, and does not remove the base's blocks.
			if len(peers) > 0 {
				d.read.Diags.Add(diag.VacantBlock(n.Span()))
			}
		case item.Kind == schema.Block && d.writesJSON:
			decided = append(decided, n)
		case item.Kind == schema.Block:
			blocks := d.read.AsBlocks(n, item.Labels)
			decided = append(decided, d.read.WithoutVacant(blocks)...)
		case item.Kind == schema.Either && !d.writesJSON && len(g.Nodes) == 1 && couldBeBlocks(n):
			// The engine reads the property as an argument, but Trivy sees only blocks.
			decided = append(decided, d.read.AsBlocks(n, 0)...)
		default:
			n.Form = tree.Argument
			decided = append(decided, n)
		}
	}
	return d.keepLastArgument(decided)
}

// A shape is how a provider takes a name, and how certain that knowledge is.
type shape struct {
	schema.Item
	guessed bool
	doubt   schema.Doubt
}

// reportDoubt warns if the shape of n is a guess. It also warns if the shape may be
// of another version than the module's, but only once for each doubt.
func (d *Decider) reportDoubt(s shape, n *tree.Node) {
	asBlock := s.Kind == schema.Block
	if s.guessed {
		d.read.Diags.Add(diag.Guessed(n, asBlock))
	}
	if s.doubt == (schema.Doubt{}) || slices.Contains(d.doubted, s.doubt) {
		return
	}
	d.doubted = append(d.doubted, s.doubt)
	if s.doubt.Rival != "" {
		d.read.Diags.Add(diag.VersionsDisagree(n, s.doubt.Release, s.doubt.Rival))
	} else {
		d.read.Diags.Add(diag.ShapeInDoubt(n, asBlock, s.doubt.Release))
	}
}

// isVacant reports whether each JSON property among some items is a null or [].
func isVacant(nodes []*tree.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *tree.Node) bool { return isProperty(n) && !n.Vacant() })
}

// couldBeBlocks reports whether n holds objects whose keys are all names.
func couldBeBlocks(n *tree.Node) bool {
	_, couldBeEither := kindOfValue(n.Name, n.Value)
	return couldBeEither
}

func shapeOfKind(kind schema.Kind) shape { return shape{Item: schema.Item{Kind: kind}} }

// shapeOf returns how the provider takes the name of g. It asks the given schemas, then
// the base's spelling, then the built-in shapes, then the value, and last of all it
// guesses.
func shapeOf(g reader.Group, peers []*tree.Node, sc reader.Scope) shape {
	if item := sc.SchemaOf(g.ID); item.Kind != schema.Unknown {
		return shape{Item: item}
	}
	if slices.ContainsFunc(g.Nodes, cannotBeBlocks) {
		return shapeOfKind(schema.Argument)
	}
	if spelled := spelledKind(peers, g.Nodes); spelled.Kind != schema.Unknown {
		// Whichever way the base spells the name, the provider may take both.
		if item, ok := sc.Either(g.ID); ok {
			return shape{Item: item}
		}
		return shape{Item: spelled}
	}
	allVacant := isVacant(slices.Concat(g.Nodes, peers))
	if item, doubt := sc.BuiltIn(g.ID, allVacant); item.Kind != schema.Unknown {
		return shape{Item: item, doubt: doubt}
	}
	return shapeOfValues(g, peers)
}

// shapeOfValues judges the shape of g by its values alone, and may guess.
func shapeOfValues(g reader.Group, peers []*tree.Node) shape {
	hasValue := func(n *tree.Node) bool { return !n.Vacant() }
	values := tree.Filter(g.Nodes, func(n *tree.Node) bool { return n.Form == tree.Property && hasValue(n) })
	if len(values) > 0 && len(g.Nodes) > 1 {
		return shapeOfKind(schema.Block) // An argument cannot repeat.
	}
	// A null or [] tells nothing, but the value that it would replace may.
	values = append(values, tree.Filter(peers, hasValue)...)
	if len(values) == 0 {
		return shapeOfKind(schema.Argument)
	}
	kind, guessed := kindOfValue(g.ID.Name, values[0].Value)
	return shape{Item: schema.Item{Kind: kind}, guessed: guessed}
}

// cannotBeBlocks reports whether n is a JSON property that holds a scalar, or a
// list with an element that is not an object.
func cannotBeBlocks(n *tree.Node) bool {
	return isProperty(n) && !n.Vacant() && !skim.IsObject(n.Value) && len(objectsIn(n.Value)) == 0
}

// spelledKind returns the kind that some items show by their syntax. If they show
// both kinds, the result is Block, so that a null or [] removes nothing.
func spelledKind(lists ...[]*tree.Node) (item schema.Item) {
	for _, nodes := range lists {
		for _, n := range nodes {
			switch {
			case lang.IsDynamic(n):
				return schema.Item{Kind: schema.Block}
			case n.JSON():
				continue // JSON does not show the kind.
			case n.Form == tree.Block:
				return schema.Item{Kind: schema.Block, Labels: len(n.Labels)}
			default:
				item.Kind = schema.Argument
			}
		}
	}
	return item
}

// keepLastArgument drops every argument but the last, since two of one name would not parse.
// It reports the repeats.
func (d *Decider) keepLastArgument(nodes []*tree.Node) []*tree.Node {
	if len(nodes) < 2 {
		return nodes
	}
	arguments := tree.Filter(nodes, func(n *tree.Node) bool { return n.Form == tree.Argument })
	d.read.ReportRepeats(arguments)
	return tree.Filter(nodes, func(n *tree.Node) bool {
		return n.Form != tree.Argument || n == arguments[len(arguments)-1]
	})
}
