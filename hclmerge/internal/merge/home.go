package merge

import (
	"cmp"
	"maps"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
)

// Claims are the targets whose bases some primaries hold. The zero value has none.
type Claims struct {
	targets map[*target]bool
	// Unmerged is the path of one of those primaries that could not be merged,
	// and so may hold more, or else "".
	Unmerged string
}

// Claims returns those of the primary.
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

// Add adds other to c, which must be from [Primary.Claims].
func (c *Claims) Add(other Claims) {
	maps.Copy(c.targets, other.targets)
	c.Unmerged = cmp.Or(other.Unmerged, c.Unmerged)
}

// CoverAll reports whether nothing in the index is left for another primary to claim.
func (c *Claims) CoverAll(x *Index) bool { return len(c.targets) == len(x.byKey) }

// TakeUnclaimed adds to the end of the home file the targets that no primary
// claims.
func (p *Primary) TakeUnclaimed(all Claims) {
	p.isHome = true
	containers := map[string]*tree.Node{}
	for _, block := range p.blocks {
		// In JSON a second block would make an array, on which Checkov crashes.
		if rule := p.read.Rules.Items[block.Name]; p.merger.writesJSON() && rule.Container && isWithinLimits(block) {
			containers[block.Name] = block
		}
	}
	for _, t := range p.index.targets {
		if all.targets[t] {
			continue
		}
		if t.needsBase() {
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
		// A setting that is kept from every block may come twice.
		if last := containers[name]; last == nil || len(p.read.Open(last, p.read.ScopeOf(last)).Group(first.ID)) > 0 {
			containers[name] = first.container.Shell()
			p.added = append(p.added, containers[name])
		}
		p.merger.foldSetting(containers[name], t)
	}
}

func isWithinLimits(block *tree.Node) bool {
	return block.Span().Len() <= skim.MaxParsed && skim.CheckJSON(block.Value, lang.MayBeBare) == nil
}

// foldWithoutBase lets the first layer of a target stand in for its base.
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
