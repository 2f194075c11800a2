package hclmerge

import (
	"bytes"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// mergeBases merges the overrides of the primary's blocks, and returns the
// blocks that changed.
func (m *merger) mergeBases() (changed []*tree.Node) {
	for _, block := range m.candidates() {
		switch r := m.language.items[block.Name]; {
		case r.container:
			m.mergeContainer(block, r)
		case m.tooLarge(block):
		case block.Name == "check":
			m.mergeCheck(block, r)
		default:
			// A base whose alias is invalid matches nothing, and is the
			// consumer's to report.
			key, _, err := m.blockKey(block, r)
			if t := m.byKey[key]; t != nil && m.claim(block, t) {
				m.mergeBlock(block, t.layers)
			} else if err != nil && err.Budget {
				m.reportValue(err)
			}
		}
		if m.failure != nil {
			return nil
		}
		if block.Changed() {
			changed = append(changed, block)
		}
	}
	return changed
}

// candidates returns the top-level blocks that are, or may hold, a base.
func (m *merger) candidates() (blocks []*tree.Node) {
	items, err := tree.TopLevel(m.primary, m.wanted)
	if m.fail(err) {
		return nil
	}
	for _, n := range items {
		switch r := m.language.items[n.Name]; {
		case r == nil:
		case n.JSON():
			found, err := n.Blocks(r.labels, m.wanted)
			m.fail(err)
			blocks = append(blocks, m.withoutVacant(found)...)
		case n.Form == tree.Block && len(n.Labels) == r.labels:
			blocks = append(blocks, n)
		}
	}
	return blocks
}

// claim notes that block holds the bases of targets, and reports whether it is
// within the limits.
func (m *merger) claim(block *tree.Node, targets ...*target) bool {
	m.claims = append(m.claims, targets...)
	for _, t := range targets {
		for _, l := range t.layers {
			for _, n := range l.nodes {
				m.brought += n.Span().Len()
			}
		}
	}
	// Many copies of one base would each take a copy of its overrides.
	if m.tooLarge(block) || m.fail(skim.Size(block.Span(), m.brought, "file's share of the overrides", skim.MaxPrimary)) {
		return false
	}
	if block.JSON() {
		return !m.fail(skim.CheckJSON(block.Value, mayBeBare))
	}
	return !m.fail(skim.Check(block.Span()))
}

func (m *merger) tooLarge(block *tree.Node) bool {
	return m.fail(skim.Size(block.Span(), block.Span().Len(), "block, which an override targets,", skim.MaxParsed))
}

// mergeBlock folds layers into a top-level block.
func (m *merger) mergeBlock(base *tree.Node, layers []layer) {
	b := merged{base: base, scope: m.scopeOf(base)}
	for _, l := range layers {
		b.overrides = append(b.overrides, l.nodes[0])
		m.fold(base, l.nodes[0], b.scope)
	}
	for _, finish := range b.scope.rule.finish {
		finish(m, b)
	}
	m.reportBaseWaivers(base)
}

// mergeContainer merges the targets that a locals or terraform block holds.
func (m *merger) mergeContainer(block *tree.Node, r *rule) {
	var targets []*target
	seen := map[*target]bool{}
	_, err := block.Select(func(key []byte) bool {
		name, _, _ := bytes.Cut(key, []byte(tree.Separator))
		_, group := scope{rule: r}.classify(&tree.Node{Name: string(name)})
		if t := m.byKey[settingKey(block, group)]; t != nil && !seen[t] {
			targets, seen[t] = append(targets, t), true
		}
		return false // The block is not yet known to be within the limits.
	})
	if !m.fail(err) && len(targets) > 0 && m.claim(block, targets...) {
		for _, t := range targets {
			m.mergeSetting(block, t)
		}
		m.reportBaseWaivers(block)
	}
}

func (m *merger) mergeSetting(container *tree.Node, t *target) {
	for _, l := range t.layers {
		m.apply(container, l.clone(), m.scopeOf(container))
	}
}

// mergeCheck merges the data blocks in a check, which share their names with
// those at the top level.
func (m *merger) mergeCheck(check *tree.Node, r *rule) {
	for _, data := range m.open(check, scope{rule: r}).Group(meta("data")) {
		if t := m.byKey[data.Key()]; t != nil && len(data.Labels) == 2 && m.claim(data, t) {
			m.mergeBlock(data, t.layers)
			m.reportRepeatedInCheck(data)
		}
	}
	m.reportBaseWaivers(check)
}
