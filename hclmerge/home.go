package hclmerge

import (
	"fmt"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// takeUnclaimed returns, as blocks for the end of the home file, the targets
// that no primary claims.
func (m *merger) takeUnclaimed(home *result, canAdd bool) (added []*tree.Node) {
	unclaimed, doubt := m.unclaimed(home)
	containers := map[string]*tree.Node{}
	for _, t := range unclaimed {
		first := t.layers[0]
		if t.needsBase() {
			m.report(missingBase, first.nodes[0].Header, fmt.Sprintf(
				"No primary file declares %s, so the engine refuses this override unless a base is generated first. "+
					"Declare it in a primary file, or correct its name.%s", t, doubt))
		}
		if !canAdd {
			m.report(noHome, first.nodes[0].Header, fmt.Sprintf(
				"This belongs at the end of %s, which cannot take it. Fix that file first.", m.primary.Name))
			continue
		}
		m.claims = append(m.claims, t)
		if first.container == nil {
			added = append(added, m.mergeOrphan(t))
			continue
		}
		name := first.container.Name
		// A setting that is kept from every block may come twice.
		if last := containers[name]; last == nil || len(last.Body.Group(first.name)) > 0 {
			containers[name] = first.container.Shell()
			added = append(added, containers[name])
		}
		m.mergeSetting(containers[name], t)
	}
	return added
}

func (t *target) needsBase() bool {
	if container := t.layers[0].container; container != nil {
		return container.Name == "locals"
	}
	return !t.rule.refused && (!t.rule.aliased || t.alias != "")
}

// mergeOrphan lets the first layer of a target stand in for its base.
func (m *merger) mergeOrphan(t *target) *tree.Node {
	block := t.layers[0].nodes[0].Clone()
	m.omitFileWaivers(block)
	m.adopt(block, m.scopeOf(block))
	if len(t.layers) > 1 {
		m.mergeBlock(block, t.layers[1:])
	}
	return block
}

// unclaimed returns the targets that no primary claims, and a sentence if a
// primary that could not be merged might. It reads no more primaries than it must.
func (m *merger) unclaimed(home *result) (left []*target, doubt string) {
	claimed := map[*target]bool{}
	for _, t := range home.claims {
		claimed[t] = true
	}
	suspect := ""
	if home.broken {
		suspect = m.home
	}
	for _, name := range m.order {
		if name == m.home || len(claimed) == len(m.byKey) {
			continue
		}
		res, err := m.result(name)
		if err != nil {
			m.diags = append(m.diags, m.dir.unreadable(name, err, fileAsOnDisk))
			res = &result{broken: true}
			home.provisional = home.provisional || m.dir.entries[name].IsRegular()
		}
		for _, t := range res.claims {
			claimed[t] = true
		}
		if res.broken {
			suspect = name
		}
	}
	if suspect != "" {
		doubt = fmt.Sprintf(" Its base may be in %s, which could not be merged.", m.dir.path(suspect))
	}
	return slices.DeleteFunc(slices.Clone(m.targets), func(t *target) bool { return claimed[t] }), doubt
}
