// Package merge folds overrides into their bases. An [Indexer] sorts what the override
// files hold by target. A [Primary] finds the bases in one file, and has a merger fold
// the overrides of each into it.
//
// Nothing here reads a file or keeps a result. Goroutines may share an [Index] once it
// is made. Everything else is for one goroutine.
package merge

import (
	"cmp"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/shape"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A merger folds overrides into the bases of one primary. It changes the tree,
// and leaves it in a state that can be written in the syntax of the view.
type merger struct {
	read    *reader.Reader
	decide  *shape.Decider
	syntax  source.Syntax // of the view
	primary string        // the primary's path, for diagnostics

	omit  waiver.Set // comments that must not come along from an override
	steps int        // the work so far, as spend counts it
	// overrides has the blocks that have been folded into each base, nested ones too.
	overrides map[*tree.Node][]*tree.Node
}

func newMerger(r *reader.Reader, view source.Syntax, primary string) *merger {
	return &merger{read: r, decide: shape.NewDecider(r, view), syntax: view, primary: primary, overrides: map[*tree.Node][]*tree.Node{}}
}

func (m *merger) writesJSON() bool { return m.syntax == source.JSON }

// spend counts steps of work on a block, and reports whether the merge may go on. The
// work needs a limit because it grows with the number of overrides times the number of
// items in their base.
func (m *merger) spend(steps int, block *tree.Node) bool {
	m.steps += steps
	if m.steps > skim.MaxSteps {
		m.read.Fail(skim.TooManySteps(block.Span()))
	}
	return m.read.Failure == nil
}

// foldBlock folds layers into a top-level block, and then takes the steps that
// its rule names.
func (m *merger) foldBlock(base *tree.Node, layers []layer) {
	b := mergedBlock{base: base, overrides: blocksOf(layers)}
	b.scope = m.read.ScopeOf(base, b.overrides...)
	for _, override := range b.overrides {
		m.fold(base, override, b.scope)
	}
	if m.read.Failure != nil {
		return
	}
	for _, step := range b.scope.Rule.Finish {
		m.finish(step, b)
	}
	m.reportWaiversInStrings(base)
}

// foldSetting folds a local value or a terraform setting into its container.
func (m *merger) foldSetting(container *tree.Node, t *target) {
	for _, l := range t.layers {
		m.noteOverride(container, l.container)
		m.apply(container, l.Clone(), m.read.ScopeOf(container))
		container.Body.Ignore(l.ID, l.outranked...)
	}
}

// fold merges one override block into its base.
func (m *merger) fold(base, override *tree.Node, sc reader.Scope) {
	const perBlock, bytesPerStep = 16, 16
	body := m.read.Open(base, sc)
	if !m.spend(perBlock+override.Value.Len()/bytesPerStep, base) {
		return
	}
	m.noteOverride(base, override)

	// What is in a "_" block shares one namespace with the plain items.
	var list reader.GroupList
	var escapes []*tree.Node
	for _, n := range m.read.Items(override, sc) {
		if sc.GroupOf(n) != reader.EscapeGroup {
			list.Add(n, sc)
			continue
		}
		escapes = append(escapes, n)
		for _, inner := range m.read.Items(n, sc.Within(n)) {
			g := list.Add(inner, sc.Within(n))
			if sc.Rule.Items[inner.Name] != nil {
				g.Escape = n
			}
		}
	}
	m.read.ReportRepeats(escapes)
	checkRepetition(m.read, list, sc)

	for name, rule := range sc.Rule.Items {
		if rule != nil && rule.ErasedIfAbsent && list.Nodes(tree.Meta(name)) == nil {
			body.Remove(tree.Meta(name))
		}
	}
	for _, g := range list.Groups {
		m.apply(base, g, sc)
	}
}

// apply merges one group of an override block into its base.
func (m *merger) apply(base *tree.Node, g reader.Group, sc reader.Scope) {
	body := m.read.Open(base, sc)
	if !m.spend(body.Size(g.ID), base) {
		return
	}
	if m.read.IsIgnored(g, body.Group(g.ID)) {
		body.Ignore(g.ID, g.Nodes...)
		return
	}
	if g.Rule.Refused {
		m.read.ReportRefused(g)
	}
	if g.Rule.Required && !base.InOverride() && len(body.Original(g.ID)) == 0 {
		m.read.Diags.Add(diag.IncompleteBase(g.Nodes[0], base))
	}
	switch g.Rule.Action {
	case lang.Replace:
		m.replace(base, g, sc)
	case lang.Add:
		m.put(body, g, m.dropUnwritable(g.Nodes, false), nil, sc)
	case lang.Merge:
		if g.Rule.Single {
			m.read.ReportRepeats(g.Nodes)
		}
		for _, n := range g.Nodes {
			m.foldNested(body, g, n, sc)
		}
	}
}

// foldNested folds n into the block of its kind in body.
func (m *merger) foldNested(body *tree.Body, g reader.Group, n *tree.Node, sc reader.Scope) {
	bases := body.Group(g.ID)
	switch {
	case len(bases) > 0:
		for i := 0; i < len(bases) && m.read.Failure == nil; i++ {
			m.fold(bases[i], n, sc.Within(n))
		}
	case g.Rule.Implied:
		shell := n.Shell()
		m.fold(shell, n, sc.Within(n))
		if len(shell.Body.Nodes()) > 0 {
			body.Put(g.ID, shell)
		} else {
			body.Ignore(g.ID, shell)
		}
	default:
		m.put(body, g, []*tree.Node{n}, nil, sc)
	}
}

// replace puts the items of g in the place of the base's items of that group,
// whether those stand in the base itself or in its "_" block.
func (m *merger) replace(base *tree.Node, g reader.Group, sc reader.Scope) {
	bodies := []*tree.Body{base.Body}
	for _, escape := range base.Body.Group(reader.EscapeGroup) {
		bodies = append(bodies, m.read.Open(escape, sc.Within(escape)))
	}
	// Old has the items that the group has now. Peers adds those that the base was
	// written with, since all of them show whether the name is an argument or a block.
	var old, peers []*tree.Node
	destination := base.Body
	for _, body := range slices.Backward(bodies) {
		if nodes := body.Group(g.ID); len(nodes) > 0 {
			old, destination = append(nodes, old...), body
		}
		peers = append(peers, body.Original(g.ID)...)
	}
	peers = append(peers, old...)
	if !m.spend(4*len(bodies)+len(peers), base) {
		return
	}

	// The engine ignores a name that no provider could have, as it does any
	// unknown name in an overridden block. Elsewhere it refuses it.
	nodes := m.dropUnwritable(m.decide.Forms(g, peers, sc), sc.Rule.Items[lang.Escape] != nil)
	nodes, isReplaced := m.decide.ResolveClash(g, nodes, old, peers, sc)
	if len(nodes) < len(g.Nodes) {
		destination.Ignore(g.ID, leftOut(g.Nodes, nodes)...)
	}
	if len(nodes) == 0 {
		return
	}
	for _, body := range bodies {
		m.checkReplaced(body.RemoveFunc(g.ID, isReplaced), sc)
	}
	if g.Escape != nil {
		destination = bodies[len(bodies)-1]
		if destination == base.Body {
			shell := g.Escape.Shell()
			base.Body.Put(reader.EscapeGroup, shell)
			destination = shell.Body
		}
		sc = sc.Within(g.Escape)
	}
	m.put(destination, g, nodes, reader.SpellingOf(peers), sc)
}

// leftOut returns the nodes of all that are not in kept. A JSON property counts as kept
// if blocks that were made from it are. Both lists must be in the order of one file.
func leftOut(all, kept []*tree.Node) []*tree.Node {
	return tree.Filter(all, func(n *tree.Node) bool {
		i, _ := slices.BinarySearchFunc(kept, n.Value.Start, func(k *tree.Node, start int) int { return cmp.Compare(k.Value.Start, start) })
		return i == len(kept) || !n.Holds(kept[i])
	})
}

// put checks nodes, converts those that are in the other syntax than the view, and adds
// them to a body. Spelled has the items that they replace, which show which of the names
// within them are blocks.
func (m *merger) put(body *tree.Body, g reader.Group, nodes []*tree.Node, spelled *reader.Spelling, sc reader.Scope) {
	for _, n := range nodes {
		if n.InOverride() {
			m.read.CheckValue(n, g.Rule)
		}
		if !sc.Nested {
			m.reportWaiversLostInJSON(n)
		}
		if g.Rule.NativeComputes && m.writesJSON() && !n.JSON() {
			if _, err := m.read.Eval.Evaluate(n.Value, n.Mode); err != nil {
				n.Mode = expr.Template
				m.read.Diags.Add(diag.NotInJSON(n))
			}
		}
		if n.Form != tree.Block || !m.needsConverting(n) {
			continue
		}
		inner := sc.Within(n)
		inner.Nested = true
		if !inner.Rule.Transparent {
			inner.Spelled = spelled
		}
		item, either := sc.Either(g.ID)
		inner.Element = either || sc.Element && inner.Rule.Transparent
		m.convert(n, inner)
		if either && m.writesJSON() && !lang.IsDynamic(n) {
			m.asElement(n, item.Body, nodes)
		}
	}
	if len(nodes) == 0 {
		return
	}
	if first := nodes[0]; m.writesJSON() && !sc.Nested && g.Rule == lang.ProviderItem && first.Form == tree.Block && !first.JSON() {
		m.read.Diags.Add(diag.BlockInJSON(first, m.primary, len(spelled.Peers()) > 0 && !sc.Knows(g.ID)))
	}
	body.Put(g.ID, nodes...)
}
