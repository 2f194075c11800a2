// Package merge folds overrides into their bases. An [Indexer] sorts the contents of the
// override files by target. A [Primary] finds the bases in one file, and uses a merger to
// fold the overrides into each base.
//
// Nothing here reads a file or caches a result. Goroutines may share a finished [Index].
// Every other type is for one goroutine.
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

	omit  waiver.Set // the comments of overrides that must stay out of the view
	steps int        // the work so far, as spend counts it
	// overrides maps each base, top-level or nested, to the blocks that were folded into it.
	overrides map[*tree.Node][]*tree.Node
}

func newMerger(r *reader.Reader, view source.Syntax, primary string) *merger {
	return &merger{
		read:      r,
		decide:    shape.NewDecider(r, view),
		syntax:    view,
		primary:   primary,
		overrides: map[*tree.Node][]*tree.Node{},
	}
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
	list := m.groupOverride(override, sc)
	checkRepetition(m.read, list, sc)

	// Some items, such as an encryption method, are erased by an override that omits them.
	for name, rule := range sc.Rule.Items {
		if rule != nil && rule.ErasedIfAbsent && list.Nodes(tree.Meta(name)) == nil {
			body.Remove(tree.Meta(name))
		}
	}
	for _, g := range list.Groups {
		m.apply(base, g, sc)
	}
}

// groupOverride sorts the items of an override block into groups. The items in a "_" block
// share one namespace with the plain items, so they join the same list. A repeated "_"
// block is reported.
func (m *merger) groupOverride(override *tree.Node, sc reader.Scope) reader.GroupList {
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
			// Outside the "_" block, a name such as count would mean the language's own item.
			if sc.Rule.Items[inner.Name] != nil {
				g.Escape = n
			}
		}
	}
	m.read.ReportRepeats(escapes)
	return list
}

// apply merges one group of an override block into its base.
func (m *merger) apply(base *tree.Node, g reader.Group, sc reader.Scope) {
	body := m.read.Open(base, sc)
	if !m.spend(body.Size(g.ID), base) {
		return
	}
	if m.read.IsIgnored(g, body.Group(g.ID)) {
		m.read.ReportIgnored(g)
		body.Ignore(g.ID, g.Nodes...)
		return
	}
	if g.Rule.Refused {
		m.read.ReportRefused(g) // The group is still merged below, so that a scanner sees its text.
	}
	if g.Rule.Required && !base.InOverride() && len(body.Original(g.ID)) == 0 {
		m.read.Diags.Add(diag.IncompleteBase(g.Nodes[0], base))
	}
	switch g.Rule.Action {
	case lang.Replace:
		m.replace(base, g, sc)
	case lang.Add:
		const ignoresUnknownNames = false
		m.put(body, g, m.dropUnwritable(g.Nodes, ignoresUnknownNames), nil, sc)
	case lang.Merge:
		if g.Rule.Single {
			m.read.ReportRepeats(g.Nodes)
		}
		for _, n := range g.Nodes {
			m.foldNested(body, g, n, sc)
		}
	}
}

// foldNested folds the nested block n into each block of its group in body. If body has no
// such block, n is added. An implied block, such as lifecycle, is first folded into an
// empty block, so that the rules for its items still apply.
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

// replace puts the items of g in the place of the base's items of that group. The base's
// items may be in the base itself or in its "_" block.
func (m *merger) replace(base *tree.Node, g reader.Group, sc reader.Scope) {
	bodies := []*tree.Body{base.Body}
	for _, escape := range base.Body.Group(reader.EscapeGroup) {
		bodies = append(bodies, m.read.Open(escape, sc.Within(escape)))
	}
	// old is the items that the group has now. peers is old plus the items that the base
	// was written with, since any of them may show whether the name is an argument or a
	// block. destination is the first body that has an old item.
	var old, peers []*tree.Node
	destination := base.Body
	for _, body := range slices.Backward(bodies) {
		if nodes := body.Group(g.ID); len(nodes) > 0 {
			old = append(nodes, old...)
			destination = body
		}
		peers = append(peers, body.Original(g.ID)...)
	}
	peers = append(peers, old...)
	const stepsPerBody = 4 // Each body is searched several times.
	if !m.spend(stepsPerBody*len(bodies)+len(peers), base) {
		return
	}

	// In the overridden blocks that can hold a "_" block, such as a resource, the engine
	// ignores any unknown name, even a name that no provider could have. In other blocks
	// the engine refuses such a name.
	ignoresUnknownNames := sc.Rule.Items[lang.Escape] != nil
	incoming := m.decide.Forms(g, peers, sc)
	writable := m.dropUnwritable(incoming, ignoresUnknownNames)
	kept, replaces := m.decide.ResolveClash(g, writable, old, peers, sc)
	if len(kept) < len(g.Nodes) {
		destination.Ignore(g.ID, leftOut(g.Nodes, kept)...)
	}
	if len(kept) == 0 {
		return
	}
	for _, body := range bodies {
		removed := body.RemoveFunc(g.ID, replaces)
		m.checkReplaced(removed, sc)
	}
	if g.Escape != nil {
		m.put(escapeBody(bodies, g), g, kept, reader.SpellingOf(peers), sc.Within(g.Escape))
		return
	}
	m.put(destination, g, kept, reader.SpellingOf(peers), sc)
}

// escapeBody returns the body for a group that must stay in a "_" block. Bodies has the body of the base, and
// then the bodies of its "_" blocks. If the base has no such block, escapeBody adds one.
func escapeBody(bodies []*tree.Body, g reader.Group) *tree.Body {
	if len(bodies) > 1 {
		return bodies[len(bodies)-1]
	}
	shell := g.Escape.Shell()
	bodies[0].Put(reader.EscapeGroup, shell)
	return shell.Body
}

// leftOut returns the nodes that are in all but not in kept. A JSON property counts as kept
// if kept has blocks that were made from the property. Both lists must be from one file,
// and in the order of that file.
func leftOut(all, kept []*tree.Node) []*tree.Node {
	compareStart := func(k *tree.Node, start int) int { return cmp.Compare(k.Value.Start, start) }
	return tree.Filter(all, func(n *tree.Node) bool {
		i, _ := slices.BinarySearchFunc(kept, n.Value.Start, compareStart)
		return i == len(kept) || !n.Holds(kept[i])
	})
}

// put checks nodes, converts the blocks whose syntax differs from that of the view, and adds
// the nodes to body. The parameter replaced has the items that the nodes replace. Those
// items show which of the nested names are blocks.
func (m *merger) put(body *tree.Body, g reader.Group, nodes []*tree.Node, replaced *reader.Spelling, sc reader.Scope) {
	if len(nodes) == 0 {
		return
	}
	for _, n := range nodes {
		if n.InOverride() {
			m.read.CheckValue(n, g.Rule)
		}
		if !sc.Nested {
			m.reportWaiversLostInJSON(n)
		}
		if g.Rule.NativeComputes && m.writesJSON() && !n.JSON() {
			m.templateIfComputed(n)
		}
		if n.Form == tree.Block && m.needsConverting(n) {
			m.convertNested(n, g.ID, nodes, replaced, sc)
		}
	}
	first := nodes[0]
	putsNativeBlockInJSON := m.writesJSON() && first.Form == tree.Block && !first.JSON()
	if putsNativeBlockInJSON && !sc.Nested && g.Rule == lang.ProviderItem {
		unsure := len(replaced.Peers()) > 0 && !sc.Knows(g.ID)
		m.read.Diags.Add(diag.BlockInJSON(first, m.primary, unsure))
	}
	body.Put(g.ID, nodes...)
}

// templateIfComputed handles a native argument that goes into JSON, where the engine takes
// only a literal for it. If the value is not a constant, the argument is reported, and
// will be written as a "${...}" template.
func (m *merger) templateIfComputed(n *tree.Node) {
	if _, err := m.read.Eval.Evaluate(n.Value, n.Mode); err != nil {
		n.Mode = expr.Template
		m.read.Diags.Add(diag.NotInJSON(n))
	}
}
