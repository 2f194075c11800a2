package hclmerge

import (
	"fmt"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// escapeName is the block that lets a provider's item have the name of one of
// the language's own, such as count.
const escapeName = "_"

// fold merges one override block into its base.
func (m *merger) fold(base, override *tree.Node, sc scope) {
	m.dropWaivers(override)
	body := m.open(base, sc)

	// What is in a "_" block shares one namespace with the plain items.
	var list groupList
	var escapes []*tree.Node
	for _, n := range m.items(override, sc) {
		if _, name := sc.classify(n); name != meta(escapeName) {
			list.add(n, sc)
			continue
		}
		escapes = append(escapes, n)
		for _, inner := range m.items(n, sc.within(n)) {
			if g := list.add(inner, sc.within(n)); sc.rule.items[inner.Name] != nil {
				g.escape = n
			}
		}
	}
	m.reportRepeats(escapes)
	m.checkRepetition(list, sc)

	for name, r := range sc.rule.items {
		if r != nil && r.erasedIfAbsent && list.nodes(meta(name)) == nil {
			body.Remove(meta(name), everything)
		}
	}
	for _, g := range list.groups {
		m.apply(base, g, sc)
	}
}

func everything(*tree.Node) bool { return true }

// apply merges one group of an override block into its base.
func (m *merger) apply(base *tree.Node, g group, sc scope) {
	body := m.open(base, sc)
	if m.ignores(g, body.Group(g.name)) {
		return
	}
	if g.rule.refused {
		m.refuse(g)
	}
	if g.rule.required && base.File() == m.primary && len(body.Original(g.name)) == 0 {
		m.reportIncomplete(base, g.nodes[0])
	}
	switch g.rule.action {
	case replace:
		m.replace(base, g, sc)
	case add:
		m.put(body, g, m.writable(g.nodes, invalidValue), nil, sc)
	case merge:
		if g.rule.single {
			m.reportRepeats(g.nodes)
		}
		for _, n := range g.nodes {
			m.mergeNested(body, g, n, sc)
		}
	}
}

// mergeNested folds n into the block of its kind in body.
func (m *merger) mergeNested(body *tree.Body, g group, n *tree.Node, sc scope) {
	bases := body.Group(g.name)
	switch {
	case len(bases) > 0:
		for _, base := range bases {
			m.fold(base, n, sc.within(n))
			m.reportBaseWaivers(base)
		}
	case g.rule.implied:
		shell := n.Shell()
		if m.fold(shell, n, sc.within(n)); len(shell.Body.Nodes()) > 0 {
			m.reportBlockInJSON(n, false)
			body.Put(g.name, shell)
		}
	default:
		m.put(body, g, []*tree.Node{n}, nil, sc)
	}
}

// replace puts the items of g in the place of the base's items of that group.
func (m *merger) replace(base *tree.Node, g group, sc scope) {
	bodies := []*tree.Body{base.Body}
	for _, escape := range base.Body.Group(meta(escapeName)) {
		bodies = append(bodies, m.open(escape, sc.within(escape)))
	}
	var old, peers []*tree.Node
	destination := base.Body
	for _, body := range slices.Backward(bodies) {
		if nodes := body.Group(g.name); len(nodes) > 0 {
			old, destination = append(nodes, old...), body
		}
		peers = append(peers, body.Original(g.name)...)
	}
	peers = append(peers, old...)

	// The engine ignores a name that no provider could have, as it does any
	// unknown name in an overridden block. Elsewhere it refuses it.
	ifNameless := invalidValue
	if sc.rule.items[escapeName] != nil {
		ifNameless = noEffect
	}
	nodes := m.writable(m.settle(g, peers, sc), ifNameless)
	nodes, doomed := m.reconcile(old, nodes, sc.schema[g.name].Kind)
	if len(nodes) == 0 {
		return
	}
	for _, body := range bodies {
		m.checkDisplaced(body.Remove(g.name, doomed), sc)
	}
	if g.escape != nil {
		if destination = bodies[len(bodies)-1]; destination == base.Body {
			shell := g.escape.Shell()
			base.Body.Put(meta(escapeName), shell)
			destination = shell.Body
		}
		sc = sc.within(g.escape)
	}
	m.put(destination, g, nodes, &spelling{nodes: peers}, sc)
}

// put adds nodes from an override to a body. Spelled is what they replace.
func (m *merger) put(body *tree.Body, g group, nodes []*tree.Node, spelled *spelling, sc scope) {
	for _, n := range nodes {
		m.checkValue(n, g.rule)
		if n.Form != tree.Block || n.JSON() == m.primary.JSON() {
			continue
		}
		inner := sc.within(n)
		if inner.nested = true; !inner.rule.transparent {
			inner.spelled = spelled
		}
		m.adopt(n, inner)
		if item := sc.schema[g.name]; item.Kind == schema.Either && m.primary.JSON() && !isDynamic(n) {
			m.asElement(n, item.Body, nodes)
		}
	}
	if len(nodes) > 0 {
		if !sc.nested {
			m.reportBlockInJSON(nodes[0], g.rule == providerItem && sc.schema == nil && len(spelled.peers()) > 0)
		}
		body.Put(g.name, nodes...)
	}
}

// adopt reads all of a block that is in the other syntax than the primary,
// since none of its text can be copied as it is.
func (m *merger) adopt(block *tree.Node, sc scope) {
	if block.JSON() == m.primary.JSON() {
		return
	}
	block.Body = &tree.Body{Shell: true}
	for _, g := range m.groups(block, sc) {
		spelled := sc.spelled.of(g.name)
		m.put(block.Body, g, m.writable(m.settle(g, spelled.peers(), sc), invalidValue), spelled, sc)
	}
}

// writable drops the JSON properties whose names native syntax cannot spell.
func (m *merger) writable(nodes []*tree.Node, t trouble) []*tree.Node {
	return slices.DeleteFunc(nodes, func(n *tree.Node) bool {
		if !n.JSON() || m.primary.JSON() || expr.IsName(n.Name) {
			return false
		}
		m.report(t, n.Header, fmt.Sprintf("%s is not an identifier, so it can name no argument, block or local value, and is left out. Rename it.", n))
		return true
	})
}

// ignores reports whether the engine ignores g, given the items that it would
// replace, and if so warns of it.
func (m *merger) ignores(g group, old []*tree.Node) bool {
	if g.rule.ignoredIf == nil || !g.rule.ignoredIf.holds(m, g.nodes[len(g.nodes)-1], old) {
		return false
	}
	for _, n := range g.nodes {
		m.checkValue(n, g.rule)
		m.report(noEffect, n.Header, fmt.Sprintf("%s ignores %s in an override%s. Make the change in a primary file.",
			m.engine(), n, g.rule.ignoredIf.when))
	}
	return true
}

func (m *merger) refuse(g group) {
	for _, n := range g.nodes {
		m.report(notOverridable, n.Header, fmt.Sprintf("%s refuses %s in an override file. Move it to a primary file.", m.engine(), n))
	}
}

func (m *merger) engine() string {
	if m.opts.Dialect == OpenTofu {
		return "OpenTofu"
	}
	return "Terraform"
}

// reportBlockInJSON warns if n is a native block bound for JSON. Unsure says that
// it replaces a property of which no schema tells.
func (m *merger) reportBlockInJSON(n *tree.Node, unsure bool) {
	if n.Form != tree.Block || n.JSON() || !m.primary.JSON() {
		return
	}
	detail := fmt.Sprintf("The %s block is merged into %s, but Trivy sees no nested block in a JSON file. "+
		"To have it scanned, write the base in native syntax.", n, m.primary.Name)
	if unsure {
		detail += " If the provider also takes this name as an argument, as with aws ingress, the engine keeps the base's instead. " + useSchemas
	}
	m.report(blockInJSON, n.Header, detail)
}
