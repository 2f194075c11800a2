package hclmerge

import (
	"fmt"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// settleRepetition keeps one of count, for_each and OpenTofu's enabled. The
// engines refuse two in one block, but from two files they take one by rank.
func settleRepetition(m *merger, b merged) {
	type way struct {
		name string
		in   *tree.Node
	}
	count, forEach := way{"count", b.base}, way{"for_each", b.base}
	ranked := []way{count, forEach}
	if lifecycle := now(b.base, "lifecycle"); lifecycle != nil && m.opts.Dialect == OpenTofu {
		m.open(lifecycle, b.scope.within(lifecycle))
		if enabled := (way{"enabled", lifecycle}); b.base.Name == "module" {
			ranked = []way{count, forEach, enabled}
		} else {
			ranked = []way{count, enabled, forEach}
		}
	}
	ranked = slices.DeleteFunc(ranked, func(w way) bool { return now(w.in, w.name) == nil })
	for i := 1; i < len(ranked); i++ {
		best, other := ranked[0], ranked[i]
		winner, loser := now(best.in, best.name), now(other.in, other.name)
		bothInBase := len(best.in.Body.Original(meta(best.name))) > 0 && len(other.in.Body.Original(meta(other.name))) > 0
		if bothInBase || b.together(winner, loser) {
			continue // The engine refuses that, and so it will the view.
		}
		m.checkDisplaced(other.in.Body.Remove(meta(other.name), everything), b.scope)
		if loser.File() != m.primary {
			m.report(noEffect, loser.Header, fmt.Sprintf("%s ignores %s here, because %s (%s) wins over it from any file. Use only one of them.",
				m.engine(), loser, winner, place(winner.Header)))
		} else {
			m.report(countWins, winner.Header, fmt.Sprintf("%s wins over the base's %s (%s), which is left out of the view. Use only one of them.",
				winner, loser, place(loser.Header)))
		}
	}
}

// checkRepetition reports two ways to repeat in one override block, of which the
// view may keep only one.
func (m *merger) checkRepetition(override groupList, sc scope) {
	ways := slices.Concat(override.nodes(meta("count")), override.nodes(meta("for_each")))
	for _, lifecycle := range override.nodes(meta("lifecycle")) {
		if len(ways) == 1 && m.opts.Dialect == OpenTofu {
			ways = append(ways, slices.DeleteFunc(m.items(lifecycle, sc.within(lifecycle)), func(n *tree.Node) bool { return n.Name != "enabled" })...)
		}
	}
	if last := len(ways) - 1; last > 0 && ways[0].Name != ways[last].Name {
		m.report(invalidValue, ways[last].Header, fmt.Sprintf("One block cannot have both %s and %s. Remove one.", ways[0], ways[last]))
	}
}

func (m *merger) reportRepeatedInCheck(data *tree.Node) {
	for _, name := range []string{"count", "for_each"} {
		if n := now(data, name); n != nil && n.File() != m.primary {
			m.report(inexact, n.Header, fmt.Sprintf(
				"The engine takes %s on a data block within a check only from an override, and would refuse the merged text. "+
					"Move the data block to the top level.", n))
		}
	}
}

// checkAction reports what crashes Terraform, though the merge of it is plain.
func checkAction(m *merger, b merged) {
	for _, override := range b.overrides {
		if !slices.ContainsFunc(m.items(override, b.scope), func(n *tree.Node) bool { return n.Name == "config" }) {
			m.report(notOverridable, override.Header, "Terraform crashes on an override of an action that has no config block. Add one, even if it is empty.")
		}
	}
}

// checkSchema holds a merged block against its schema, if there is one.
func checkSchema(m *merger, b merged) {
	if b.scope.schema == nil {
		return
	}
	m.checkSchemaIn(b.base, b.scope, b)
	for _, escape := range b.base.Body.Group(meta(escapeName)) {
		m.checkSchemaIn(escape, b.scope.within(escape), b)
	}
}

func (m *merger) checkSchemaIn(block *tree.Node, sc scope, b merged) {
	for _, n := range m.open(block, sc).Nodes() {
		r, name := sc.classify(n)
		if r != providerItem {
			continue
		}
		item, known := sc.schema[name]
		switch {
		case !known:
			m.report(unknownArgument, n.Header, fmt.Sprintf(
				"%s has nothing called %s. The engine ignores it in an overridden block, but would refuse the merged text, which keeps it. "+
					"Correct the name, or remove it.", b.base, n))
		case item.Required && b.base.File() == m.primary && !sc.rule.aliased && !b.baseHas(name):
			m.reportIncomplete(b.base, n)
		}
	}
}

// baseHas reports whether the base's own text has an item of the provider's.
func (b merged) baseHas(name string) bool {
	return slices.ContainsFunc(append(b.base.Body.Original(meta(escapeName)), b.base), func(block *tree.Node) bool {
		return block.Body != nil && len(block.Body.Original(name)) > 0
	})
}

// checkConnection warns where the engine would refuse the merged text, because
// it holds a connection against a destroy provisioner only within one block.
func checkConnection(m *merger, b merged) {
	connection := now(b.base, "connection")
	provisioners := b.base.Body.Group(meta("provisioner"))
	if connection == nil || len(provisioners) == 0 || !slices.ContainsFunc(m.items(connection, b.scope.within(connection)), refersBeyondSelf) {
		return
	}
	for _, p := range provisioners {
		onDestroy := slices.ContainsFunc(m.items(p, scope{rule: provisioner}), func(n *tree.Node) bool {
			return n.Name == "when" && n.Form == tree.Argument && keyword(n) == "destroy"
		})
		if onDestroy && !b.together(p, connection) {
			m.report(inexact, p.Header, fmt.Sprintf(
				"This provisioner runs on destroy, and the connection (%s) refers to more than self. The engine allows that across files, "+
					"but would refuse the merged text. Have the connection refer only to self.", place(connection.Header)))
			return
		}
	}
}

func refersBeyondSelf(n *tree.Node) bool {
	if n.Form != tree.Argument {
		return false
	}
	e := shape(n)
	if e == nil {
		return false
	}
	for _, reference := range e.Variables() {
		if !slices.Contains([]string{"self", "count", "each", "path", "terraform", "tofu"}, reference.RootName()) {
			return true
		}
	}
	return false
}
