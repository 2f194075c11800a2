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

// A folder folds overrides into the bases of one primary. It changes the tree,
// and leaves it in a state that can be written in the syntax of the view.
type folder struct {
	read    *reader
	syntax  source.Syntax // of the view
	primary string        // its name, for diagnostics

	omit     waiver.Set          // comments that must not come along from an override
	replaced []source.Span       // native items of the primary that have left the view
	steps    int                 // of work so far
	nested   map[*tree.Node]bool // the nested blocks that overrides have been folded into
}

func (f *folder) writesJSON() bool { return f.syntax == source.JSON }

// spend counts steps of work on a block, and reports whether the merge may go on.
// Many overrides of a block with many items cost the product of the two.
func (f *folder) spend(steps int, block *tree.Node) bool {
	f.steps += steps
	if f.steps > skim.MaxSteps {
		f.read.fail(skim.TooManySteps(block.Span()))
	}
	return f.read.failure == nil
}

var escapeGroup = tree.Meta(lang.Escape)

// foldBlock folds layers into a top-level block, and then takes the steps that
// its rule names.
func (f *folder) foldBlock(base *tree.Node, layers []layer) {
	b := mergedBlock{base: base, overrides: blocksOf(layers)}
	b.scope = f.read.scopeOf(base, b.overrides...)
	for _, override := range b.overrides {
		f.fold(base, override, b.scope)
	}
	if f.read.failure != nil {
		return
	}
	for _, step := range b.scope.rule.Finish {
		f.finish(step, b)
	}
	reportWidenedWaivers(&f.read.diags, base)
	f.reportWaiversInStrings(base)
}

// foldSetting folds a local value or a terraform setting into its container.
func (f *folder) foldSetting(container *tree.Node, t *target) {
	for _, l := range t.layers {
		f.apply(container, l.clone(), f.read.scopeOf(container))
		container.Body.Ignore(l.id, l.outranked...)
	}
}

// fold merges one override block into its base.
func (f *folder) fold(base, override *tree.Node, sc scope) {
	const perBlock, bytesPerStep = 16, 16
	body := f.read.open(base, sc)
	if !f.spend(perBlock+override.Value.Len()/bytesPerStep, base) {
		return
	}
	f.dropWaivers(override)

	// What is in a "_" block shares one namespace with the plain items.
	var list groupList
	var escapes []*tree.Node
	for _, n := range f.read.items(override, sc) {
		if sc.groupOf(n) != escapeGroup {
			list.add(n, sc)
			continue
		}
		escapes = append(escapes, n)
		for _, inner := range f.read.items(n, sc.within(n)) {
			g := list.add(inner, sc.within(n))
			if sc.rule.Items[inner.Name] != nil {
				g.escape = n
			}
		}
	}
	f.read.reportRepeats(escapes)
	checkRepetition(f.read, list, sc)

	for name, rule := range sc.rule.Items {
		if rule != nil && rule.ErasedIfAbsent && list.nodes(tree.Meta(name)) == nil {
			body.Remove(tree.Meta(name))
		}
	}
	for _, g := range list.groups {
		f.apply(base, g, sc)
	}
}

// apply merges one group of an override block into its base.
func (f *folder) apply(base *tree.Node, g group, sc scope) {
	body := f.read.open(base, sc)
	if !f.spend(body.Size(g.id), base) {
		return
	}
	if f.read.isIgnored(g, body.Group(g.id)) {
		body.Ignore(g.id, g.nodes...)
		return
	}
	if g.rule.Refused {
		f.read.reportRefused(g)
	}
	if g.rule.Required && !base.InOverride() && len(body.Original(g.id)) == 0 {
		f.read.diags.Add(diag.IncompleteBase(g.nodes[0], base))
	}
	switch g.rule.Action {
	case lang.Replace:
		f.replace(base, g, sc)
	case lang.Add:
		f.put(body, g, f.dropUnwritable(g.nodes, false), nil, sc)
	case lang.Merge:
		if g.rule.Single {
			f.read.reportRepeats(g.nodes)
		}
		for _, n := range g.nodes {
			f.foldNested(body, g, n, sc)
		}
	}
}

// foldNested folds n into the block of its kind in body.
func (f *folder) foldNested(body *tree.Body, g group, n *tree.Node, sc scope) {
	bases := body.Group(g.id)
	switch {
	case len(bases) > 0:
		for i := 0; i < len(bases) && f.read.failure == nil; i++ {
			base := bases[i]
			f.fold(base, n, sc.within(n))
			f.noteNested(base)
		}
	case g.rule.Implied:
		shell := n.Shell()
		f.fold(shell, n, sc.within(n))
		if len(shell.Body.Nodes()) > 0 {
			body.Put(g.id, shell)
		} else {
			body.Ignore(g.id, shell)
		}
	default:
		f.put(body, g, []*tree.Node{n}, nil, sc)
	}
}

// replace puts the items of g in the place of the base's items of that group,
// whether those stand in the base itself or in its "_" block.
func (f *folder) replace(base *tree.Node, g group, sc scope) {
	bodies := []*tree.Body{base.Body}
	for _, escape := range base.Body.Group(escapeGroup) {
		bodies = append(bodies, f.read.open(escape, sc.within(escape)))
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
	if !f.spend(4*len(bodies)+len(peers), base) {
		return
	}

	// The engine ignores a name that no provider could have, as it does any
	// unknown name in an overridden block. Elsewhere it refuses it.
	nodes := f.dropUnwritable(f.decideForms(g, peers, sc), sc.rule.Items[lang.Escape] != nil)
	isReplaced := anyNode
	if g.rule == lang.ProviderItem {
		nodes, isReplaced = f.resolveClash(old, nodes, f.wantedKind(g, old, peers, sc))
	}
	if len(nodes) < len(g.nodes) {
		destination.Ignore(g.id, leftOut(g.nodes, nodes)...)
	}
	if len(nodes) == 0 {
		return
	}
	for _, body := range bodies {
		f.checkReplaced(body.RemoveFunc(g.id, isReplaced), sc)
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
	f.put(destination, g, nodes, &spelling{nodes: peers}, sc)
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
func (f *folder) put(body *tree.Body, g group, nodes []*tree.Node, spelled *spelling, sc scope) {
	for _, n := range nodes {
		if n.InOverride() {
			f.read.checkValue(n, g.rule)
		}
		if !sc.nested {
			f.reportWaiversLostInJSON(n)
		}
		if g.rule.NativeComputes && f.writesJSON() && !n.JSON() {
			if _, err := f.read.eval.Evaluate(n.Value, n.Mode); err != nil {
				n.Mode = expr.Template
				f.read.diags.Add(diag.NotInJSON(n))
			}
		}
		if n.Form != tree.Block || !f.needsConverting(n) {
			continue
		}
		inner := sc.within(n)
		inner.nested = true
		if !inner.rule.Transparent {
			inner.spelled = spelled
		}
		item, either := sc.either(g.id)
		inner.element = either || sc.element && inner.rule.Transparent
		f.convert(n, inner)
		if either && f.writesJSON() && !lang.IsDynamic(n) {
			f.asElement(n, item.Body, nodes)
		}
	}
	if len(nodes) == 0 {
		return
	}
	if first := nodes[0]; f.writesJSON() && !sc.nested && g.rule == lang.ProviderItem && first.Form == tree.Block && !first.JSON() {
		f.read.diags.Add(diag.BlockInJSON(first, f.primary, len(spelled.peers()) > 0 && !sc.knows(g.id)))
	}
	body.Put(g.id, nodes...)
}
