package merge

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// This file deals with the three ways to repeat a block: count, for_each and
// OpenTofu's enabled.

// A repetition is one of the three arguments, and the block that would hold it.
type repetition struct {
	name  string
	block *tree.Node // the merged block, or its lifecycle block for enabled
}

func (r repetition) group() tree.Group { return tree.Meta(r.name) }

// item returns the argument as it is in the view, or nil if it is not set.
func (r repetition) item() *tree.Node { return mergedItem(r.block, r.name) }

// isInBase reports whether the base was written with the argument.
func (r repetition) isInBase() bool { return len(r.block.Body.Original(r.group())) > 0 }

// keepOneRepetition leaves a merged block with one way to repeat. The engines refuse two
// ways in one block, but if the two come from different blocks, the way with the higher
// rank wins.
func (m *merger) keepOneRepetition(b mergedBlock) {
	r := m.read
	count, forEach := repetition{"count", b.base}, repetition{"for_each", b.base}
	ranked := []repetition{count, forEach}
	if lifecycle := mergedItem(b.base, "lifecycle"); lifecycle != nil && r.Dialect == modfile.OpenTofu {
		r.Open(lifecycle, b.scope.Within(lifecycle))
		enabled := repetition{"enabled", lifecycle}
		ranked = []repetition{count, enabled, forEach}
		if b.base.Name == "module" {
			ranked = []repetition{count, forEach, enabled}
		}
	}
	ranked = slices.DeleteFunc(ranked, func(way repetition) bool { return way.item() == nil })
	for i := 1; i < len(ranked); i++ {
		best, other := ranked[0], ranked[i]
		winner, loser := best.item(), other.item()
		bothInBase := best.isInBase() && other.isInBase()
		if bothInBase || b.inOneBlock(winner, loser) {
			continue // The engine refuses the files. Keep both, so that it refuses the view too.
		}
		if loser.InOverride() {
			other.block.Body.Revoke(other.group())
			r.Diags.Add(diag.RepetitionIgnored(loser, winner, r.Dialect.String()))
		} else {
			removed := other.block.Body.Remove(other.group())
			m.checkReplaced(removed, b.scope)
			best.block.Body.NoteReplaced(best.group(), loser)
			r.Diags.Add(diag.RepetitionWins(winner, loser))
		}
	}
}

// checkRepetition reports an override block that has two ways to repeat. The engine
// refuses such a block, and the view would hide the error by keeping only one way.
func checkRepetition(r *reader.Reader, override reader.GroupList, sc reader.Scope) {
	ways := slices.Concat(override.Nodes(tree.Meta("count")), override.Nodes(tree.Meta("for_each")))
	for _, lifecycle := range override.Nodes(tree.Meta("lifecycle")) {
		if len(ways) == 1 && r.Dialect == modfile.OpenTofu {
			isEnabled := func(n *tree.Node) bool { return n.Name == "enabled" }
			items := r.Items(lifecycle, sc.Within(lifecycle))
			ways = append(ways, tree.Filter(items, isEnabled)...)
		}
	}
	if last := len(ways) - 1; last > 0 && ways[0].Name != ways[last].Name {
		r.Diags.Add(diag.RepetitionTwice(ways[last], ways[0]))
	}
}

// checkRepetitionInCheck warns if an override gives count or for_each to the data block
// of a check. The engine accepts that from an override, but not in the merged text.
func checkRepetitionInCheck(r *reader.Reader, data *tree.Node) {
	for _, name := range []string{"count", "for_each"} {
		if n := mergedItem(data, name); n != nil && n.InOverride() {
			r.Diags.Add(diag.RepetitionInCheck(n))
		}
	}
}
