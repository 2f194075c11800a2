package merge

import (
	"cmp"
	"maps"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
)

// Claims are the targets whose bases have been found in some primaries. The home file
// needs those of all the primaries, to know which overrides are left for it. The zero
// value has none.
type Claims struct {
	targets map[*target]bool
	// Unmerged is the path of a primary that could not be merged, or "" if all could.
	// Such a file may hold bases that were not found.
	Unmerged string
}

// Claims returns the targets whose bases the primary holds.
func (p *Primary) Claims() Claims {
	c := Claims{targets: make(map[*target]bool, len(p.claims))}
	for _, t := range p.claims {
		c.targets[t] = true
	}
	if p.broken {
		c.Unmerged = p.file.Name
	}
	return c
}

// Add adds other to c. It needs a c that [Primary.Claims] returned, not the zero value.
func (c *Claims) Add(other Claims) {
	maps.Copy(c.targets, other.targets)
	c.Unmerged = cmp.Or(other.Unmerged, c.Unmerged)
}

// CoverAll reports whether every target in the index that can have a base is claimed, so
// that no further primary needs to be read.
func (c *Claims) CoverAll(x *Index) bool { return len(c.targets) == len(x.byKey) }

// TakeUnclaimed makes p the home file: it adds at its end each target that is not among
// the claims of all the primaries. Those are the orphans, which it reports, and what
// needs no base, such as a default provider or a terraform setting. IsNew says that the
// directory has no primary on disk.
func (p *Primary) TakeUnclaimed(all Claims, isNew bool) {
	var orphans []*target
	p.isHome = true
	containers := map[string]*tree.Node{}
	for _, block := range p.blocks {
		// A JSON file reuses its own locals or terraform block. A second one would make
		// the property an array, on which Checkov crashes.
		if rule := p.read.Rules.Items[block.Name]; p.merger.writesJSON() && rule.Container && isWithinLimits(block) {
			containers[block.Name] = block
		}
	}
	for _, t := range p.index.targets {
		if all.targets[t] {
			continue
		}
		if t.needsBase() && isNew {
			orphans = append(orphans, t)
		} else if t.needsBase() {
			p.read.Diags.Add(diag.MissingBase(t, all.Unmerged))
		}
		if !p.takesBlocks {
			p.read.Diags.Add(diag.NoHome(t, p.file.Name))
			continue
		}
		p.claims, p.overrideBytes = append(p.claims, t), p.overrideBytes+t.bytes
		first := t.layers[0]
		if first.container == nil {
			p.added = append(p.added, p.merger.foldWithoutBase(t))
			continue
		}
		name := first.container.Name
		// Start another block if the last one has this name already. That happens for a
		// setting such as experiments, of which the view keeps every occurrence.
		if last := containers[name]; last == nil || len(p.read.Open(last, p.read.ScopeOf(last)).Group(first.ID)) > 0 {
			containers[name] = first.container.Shell()
			p.added = append(p.added, containers[name])
		}
		p.merger.foldSetting(containers[name], t)
	}
	if orphans != nil {
		p.read.Diags.Add(diag.NoPrimary(orphans[0]))
	}
}

// isWithinLimits reports whether a JSON block is small and shallow enough to be opened.
func isWithinLimits(block *tree.Node) bool {
	return block.Span().Len() <= skim.MaxParsed && skim.CheckJSON(block.Value, lang.MayBeBare) == nil
}

// foldWithoutBase returns the block for a target that has no base. A copy of its first
// override serves as the base, and the later ones are folded into that.
func (m *merger) foldWithoutBase(t *target) *tree.Node {
	block := t.layers[0].Nodes[0].Clone()
	// A waiver of the whole override file must not come along with its first block.
	for _, w := range waiver.In(block, waiver.WholeFile) {
		m.omit.Add(w)
	}
	m.reportWaiversLostInJSON(block)
	m.convert(block, m.read.ScopeOf(block, blocksOf(t.layers[1:])...))
	if len(t.layers) > 1 {
		m.foldBlock(block, t.layers[1:])
	}
	return block
}
