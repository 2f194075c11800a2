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

// keepOneRepetition leaves a merged block with one way to repeat. The engines refuse two
// in one block, but if the two come from different blocks they take the one of higher
// rank.
func (m *merger) keepOneRepetition(b mergedBlock) {
	r := m.read
	type way struct {
		name string
		in   *tree.Node
	}
	count, forEach := way{"count", b.base}, way{"for_each", b.base}
	ranked := []way{count, forEach}
	if lifecycle := mergedItem(b.base, "lifecycle"); lifecycle != nil && r.Dialect == modfile.OpenTofu {
		r.Open(lifecycle, b.scope.Within(lifecycle))
		enabled := way{"enabled", lifecycle}
		ranked = []way{count, enabled, forEach}
		if b.base.Name == "module" {
			ranked = []way{count, forEach, enabled}
		}
	}
	ranked = slices.DeleteFunc(ranked, func(w way) bool { return mergedItem(w.in, w.name) == nil })
	inBase := func(w way) bool { return len(w.in.Body.Original(tree.Meta(w.name))) > 0 }
	for i := 1; i < len(ranked); i++ {
		best, other := ranked[0], ranked[i]
		winner, loser := mergedItem(best.in, best.name), mergedItem(other.in, other.name)
		if inBase(best) && inBase(other) || b.inOneBlock(winner, loser) {
			continue // The engine refuses that, and so it will the view.
		}
		if loser.InOverride() {
			other.in.Body.Revoke(tree.Meta(other.name))
			r.Diags.Add(diag.RepetitionIgnored(loser, winner, r.Dialect.String()))
		} else {
			m.checkReplaced(other.in.Body.Remove(tree.Meta(other.name)), b.scope)
			best.in.Body.NoteReplaced(tree.Meta(best.name), loser)
			r.Diags.Add(diag.RepetitionWins(winner, loser))
		}
	}
}

// checkRepetition reports an override block that has two ways to repeat. The engine
// refuses that, and the view would hide it by keeping only one.
func checkRepetition(r *reader.Reader, override reader.GroupList, sc reader.Scope) {
	ways := slices.Concat(override.Nodes(tree.Meta("count")), override.Nodes(tree.Meta("for_each")))
	for _, lifecycle := range override.Nodes(tree.Meta("lifecycle")) {
		if len(ways) == 1 && r.Dialect == modfile.OpenTofu {
			isEnabled := func(n *tree.Node) bool { return n.Name == "enabled" }
			ways = append(ways, tree.Filter(r.Items(lifecycle, sc.Within(lifecycle)), isEnabled)...)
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
