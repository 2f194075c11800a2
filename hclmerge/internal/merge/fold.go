package merge

import (
	"cmp"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
)

// A merger folds overrides into the bases of one primary. It changes the tree,
// and leaves it in a state that can be written in the syntax of the view.
type merger struct {
	read    *reader
	syntax  source.Syntax // of the view
	primary string        // its name, for diagnostics

	omit     waiver.Set          // comments that must not come along from an override
	replaced []source.Span       // native items of the primary that have left the view
	steps    int                 // of work so far
	nested   map[*tree.Node]bool // the nested blocks that overrides have been folded into
}

func (m *merger) writesJSON() bool { return m.syntax == source.JSON }

// spend counts steps of work on a block, and reports whether the merge may go on.
// Many overrides of a block with many items cost the product of the two.
func (m *merger) spend(steps int, block *tree.Node) bool {
	m.steps += steps
	if m.steps > skim.MaxSteps {
		m.read.fail(skim.TooManySteps(block.Span()))
	}
	return m.read.failure == nil
}

var escapeGroup = tree.Meta(lang.Escape)

// foldBlock folds layers into a top-level block, and then takes the steps that
// its rule names.
func (m *merger) foldBlock(base *tree.Node, layers []layer) {
	b := mergedBlock{base: base, overrides: blocksOf(layers)}
	b.scope = m.read.scopeOf(base, b.overrides...)
	for _, override := range b.overrides {
		m.fold(base, override, b.scope)
	}
	if m.read.failure != nil {
		return
	}
	for _, step := range b.scope.rule.Finish {
		m.finish(step, b)
	}
	reportWidenedWaivers(&m.read.diags, base)
	m.reportWaiversInStrings(base)
}

// foldSetting folds a local value or a terraform setting into its container.
func (m *merger) foldSetting(container *tree.Node, t *target) {
	for _, l := range t.layers {
		m.apply(container, l.clone(), m.read.scopeOf(container))
		container.Body.Ignore(l.id, l.outranked...)
	}
}

// fold merges one override block into its base.
func (m *merger) fold(base, override *tree.Node, sc scope) {
	const perBlock, bytesPerStep = 16, 16
	body := m.read.open(base, sc)
	if !m.spend(perBlock+override.Value.Len()/bytesPerStep, base) {
		return
	}
	m.dropWaivers(override)

	// What is in a "_" block shares one namespace with the plain items.
	var list groupList
	var escapes []*tree.Node
	for _, n := range m.read.items(override, sc) {
		if sc.groupOf(n) != escapeGroup {
			list.add(n, sc)
			continue
		}
		escapes = append(escapes, n)
		for _, inner := range m.read.items(n, sc.within(n)) {
			g := list.add(inner, sc.within(n))
			if sc.rule.Items[inner.Name] != nil {
				g.escape = n
			}
		}
	}
	m.read.reportRepeats(escapes)
	checkRepetition(m.read, list, sc)

	for name, rule := range sc.rule.Items {
		if rule != nil && rule.ErasedIfAbsent && list.nodes(tree.Meta(name)) == nil {
			body.Remove(tree.Meta(name))
		}
	}
	for _, g := range list.groups {
		m.apply(base, g, sc)
	}
}

// apply merges one group of an override block into its base.
func (m *merger) apply(base *tree.Node, g group, sc scope) {
	body := m.read.open(base, sc)
	if !m.spend(body.Size(g.id), base) {
		return
	}
	if m.read.isIgnored(g, body.Group(g.id)) {
		body.Ignore(g.id, g.nodes...)
		return
	}
	if g.rule.Refused {
		m.read.reportRefused(g)
	}
	if g.rule.Required && !base.InOverride() && len(body.Original(g.id)) == 0 {
		m.read.diags.Add(diag.IncompleteBase(g.nodes[0], base))
	}
	switch g.rule.Action {
	case lang.Replace:
		m.replace(base, g, sc)
	case lang.Add:
		m.put(body, g, m.dropUnwritable(g.nodes, false), nil, sc)
	case lang.Merge:
		if g.rule.Single {
			m.read.reportRepeats(g.nodes)
		}
		for _, n := range g.nodes {
			m.foldNested(body, g, n, sc)
		}
	}
}

// foldNested folds n into the block of its kind in body.
func (m *merger) foldNested(body *tree.Body, g group, n *tree.Node, sc scope) {
	bases := body.Group(g.id)
	switch {
	case len(bases) > 0:
		for i := 0; i < len(bases) && m.read.failure == nil; i++ {
			base := bases[i]
			m.fold(base, n, sc.within(n))
			m.noteNested(base)
		}
	case g.rule.Implied:
		shell := n.Shell()
		m.fold(shell, n, sc.within(n))
		if len(shell.Body.Nodes()) > 0 {
			body.Put(g.id, shell)
		} else {
			body.Ignore(g.id, shell)
		}
	default:
		m.put(body, g, []*tree.Node{n}, nil, sc)
	}
}

// replace puts the items of g in the place of the base's items of that group,
// whether those stand in the base itself or in its "_" block.
func (m *merger) replace(base *tree.Node, g group, sc scope) {
	bodies := []*tree.Body{base.Body}
	for _, escape := range base.Body.Group(escapeGroup) {
		bodies = append(bodies, m.read.open(escape, sc.within(escape)))
	}
	// Old is what the group has now, and peers all that shows how it is spelled.
	var old, peers []*tree.Node
	destination := base.Body
	for _, body := range slices.Backward(bodies) {
		if nodes := body.Group(g.id); len(nodes) > 0 {
			old, destination = append(nodes, old...), body
		}
		peers = append(peers, body.Original(g.id)...)
	}
	peers = append(peers, old...)
	if !m.spend(4*len(bodies)+len(peers), base) {
		return
	}

	// The engine ignores a name that no provider could have, as it does any
	// unknown name in an overridden block. Elsewhere it refuses it.
	nodes := m.dropUnwritable(m.decideForms(g, peers, sc), sc.rule.Items[lang.Escape] != nil)
	isReplaced := anyNode
	if g.rule == lang.ProviderItem {
		nodes, isReplaced = m.resolveClash(old, nodes, m.wantedKind(g, old, peers, sc))
	}
	if len(nodes) < len(g.nodes) {
		destination.Ignore(g.id, leftOut(g.nodes, nodes)...)
	}
	if len(nodes) == 0 {
		return
	}
	for _, body := range bodies {
		m.checkReplaced(body.RemoveFunc(g.id, isReplaced), sc)
	}
	if g.escape != nil {
		destination = bodies[len(bodies)-1]
		if destination == base.Body {
			shell := g.escape.Shell()
			base.Body.Put(escapeGroup, shell)
			destination = shell.Body
		}
		sc = sc.within(g.escape)
	}
	m.put(destination, g, nodes, &spelling{nodes: peers}, sc)
}

// leftOut returns those of all that are not kept, either themselves or as blocks.
// Both lists are in the order of one file.
func leftOut(all, kept []*tree.Node) []*tree.Node {
	return filter(all, func(n *tree.Node) bool {
		i, _ := slices.BinarySearchFunc(kept, n.Value.Start, func(k *tree.Node, start int) int { return cmp.Compare(k.Value.Start, start) })
		return i == len(kept) || !n.Holds(kept[i])
	})
}

// put adds nodes to a body. Spelled has the items that they replace, which show
// how the names within them are spelled.
func (m *merger) put(body *tree.Body, g group, nodes []*tree.Node, spelled *spelling, sc scope) {
	for _, n := range nodes {
		if n.InOverride() {
			m.read.checkValue(n, g.rule)
		}
		if !sc.nested {
			m.reportWaiversLostInJSON(n)
		}
		if g.rule.NativeComputes && m.writesJSON() && !n.JSON() {
			if _, err := m.read.eval.Evaluate(n.Value, n.Mode); err != nil {
				n.Mode = expr.Template
				m.read.diags.Add(diag.NotInJSON(n))
			}
		}
		if n.Form != tree.Block || !m.needsConverting(n) {
			continue
		}
		inner := sc.within(n)
		inner.nested = true
		if !inner.rule.Transparent {
			inner.spelled = spelled
		}
		item, either := sc.either(g.id)
		inner.element = either || sc.element && inner.rule.Transparent
		m.convert(n, inner)
		if either && m.writesJSON() && !lang.IsDynamic(n) {
			m.asElement(n, item.Body, nodes)
		}
	}
	if len(nodes) == 0 {
		return
	}
	if first := nodes[0]; m.writesJSON() && !sc.nested && g.rule == lang.ProviderItem && first.Form == tree.Block && !first.JSON() {
		m.read.diags.Add(diag.BlockInJSON(first, m.primary, len(spelled.peers()) > 0 && !sc.knows(g.id)))
	}
	body.Put(g.id, nodes...)
}
