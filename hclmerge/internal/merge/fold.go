package merge

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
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

	omit     waiver.Set    // comments that must not come along from an override
	replaced []source.Span // native items of the primary that have left the view
}

func (f *folder) writesJSON() bool { return f.syntax == source.JSON }

var escapeGroup = tree.Meta(lang.Escape)

// foldBlock folds layers into a top-level block, and then takes the steps that
// its rule names.
func (f *folder) foldBlock(base *tree.Node, layers []layer) {
	b := mergedBlock{base: base, scope: f.read.scopeOf(base)}
	for _, l := range layers {
		b.overrides = append(b.overrides, l.nodes[0])
		f.fold(base, l.nodes[0], b.scope)
	}
	for _, step := range b.scope.rule.Finish {
		f.finish(step, b)
	}
	reportWidenedWaivers(&f.read.diags, base)
}

// foldSetting folds a local value or a terraform setting into its container.
func (f *folder) foldSetting(container *tree.Node, t *target) {
	for _, l := range t.layers {
		f.apply(container, l.clone(), f.read.scopeOf(container))
	}
}

// fold merges one override block into its base.
func (f *folder) fold(base, override *tree.Node, sc scope) {
	f.dropWaivers(override)
	body := f.read.open(base, sc)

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
		for _, base := range bases {
			f.fold(base, n, sc.within(n))
			reportWidenedWaivers(&f.read.diags, base)
		}
	case g.rule.Implied:
		shell := n.Shell()
		f.fold(shell, n, sc.within(n))
		if len(shell.Body.Nodes()) > 0 {
			f.reportBlockInJSON(n, false)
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

	// The engine ignores a name that no provider could have, as it does any
	// unknown name in an overridden block. Elsewhere it refuses it.
	nodes := f.dropUnwritable(f.decideForms(g, peers, sc), sc.rule.Items[lang.Escape] != nil)
	nodes, isReplaced := f.resolveClash(old, nodes, sc.schemaOf(g.id).Kind)
	if len(nodes) == 0 {
		destination.Ignore(g.id, g.nodes...)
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

// put adds nodes to a body. Spelled has the items that they replace, which show
// how the names within them are spelled.
func (f *folder) put(body *tree.Body, g group, nodes []*tree.Node, spelled *spelling, sc scope) {
	for _, n := range nodes {
		f.read.checkValue(n, g.rule)
		if n.Form != tree.Block || n.File().Syntax == f.syntax {
			continue
		}
		inner := sc.within(n)
		inner.nested = true
		if !inner.rule.Transparent {
			inner.spelled = spelled
		}
		f.convert(n, inner)
		if item := sc.schemaOf(g.id); item.Kind == schema.Either && f.writesJSON() && !lang.IsDynamic(n) {
			f.asElement(n, item.Body, nodes)
		}
	}
	if len(nodes) == 0 {
		return
	}
	if !sc.nested {
		f.reportBlockInJSON(nodes[0], g.rule == lang.ProviderItem && sc.schema == nil && len(spelled.peers()) > 0)
	}
	body.Put(g.id, nodes...)
}

// convert reads all of a block that is in the other syntax than the view, since
// none of its text can be copied as it is.
func (f *folder) convert(block *tree.Node, sc scope) {
	if block.File().Syntax == f.syntax {
		return
	}
	block.Body = &tree.Body{Shell: true}
	for _, g := range f.read.groups(block, sc) {
		spelled := sc.spelled.of(g.id)
		f.put(block.Body, g, f.dropUnwritable(f.decideForms(g, spelled.peers(), sc), false), spelled, sc)
	}
}

// dropUnwritable drops the JSON properties whose names native syntax cannot
// spell. Ignored says that the engine ignores them, and does not refuse them.
func (f *folder) dropUnwritable(nodes []*tree.Node, ignored bool) []*tree.Node {
	unwritable := func(n *tree.Node) bool { return n.JSON() && !f.writesJSON() && !expr.IsName(n.Name) }
	if !slices.ContainsFunc(nodes, unwritable) {
		return nodes
	}
	for _, n := range filter(nodes, unwritable) {
		f.read.diags.Add(diag.NotIdentifier(n, ignored))
	}
	return slices.DeleteFunc(slices.Clone(nodes), unwritable)
}

// reportBlockInJSON warns if n is a native block bound for JSON. Unsure says that
// it replaces a property of which no schema tells.
func (f *folder) reportBlockInJSON(n *tree.Node, unsure bool) {
	if n.Form == tree.Block && !n.JSON() && f.writesJSON() {
		f.read.diags.Add(diag.BlockInJSON(n, f.primary, unsure))
	}
}
