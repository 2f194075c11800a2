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
// needs the claims of all the primaries, to know which overrides have no base. The zero
// value has no claims.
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

// Add adds other to c. The receiver must come from [Primary.Claims], and not be the zero value.
func (c *Claims) Add(other Claims) {
	maps.Copy(c.targets, other.targets)
	c.Unmerged = cmp.Or(other.Unmerged, c.Unmerged)
}

// CoverAll reports whether every target in the index that can have a base is claimed, so
// that no further primary needs to be read.
func (c *Claims) CoverAll(x *Index) bool { return len(c.targets) == len(x.byKey) }

// TakeUnclaimed makes p the home file. Given the claims of all the primaries, it adds each
// unclaimed target at the end of p. Such a target is either an orphan, which is reported,
// or needs no base, like a default provider or a terraform setting.
//
// Set isNew if the directory has no primary on disk. All the orphans then share one
// diagnostic.
func (p *Primary) TakeUnclaimed(all Claims, isNew bool) {
	p.isHome = true
	containers := p.reusableContainers()
	var firstOrphan *target
	for _, t := range p.index.targets {
		if all.targets[t] {
			continue
		}
		if t.needsBase() {
			if !isNew {
				p.read.Diags.Add(diag.MissingBase(t, all.Unmerged))
			} else if firstOrphan == nil {
				firstOrphan = t
			}
		}
		if p.takesBlocks {
			p.addTarget(t, containers)
		} else {
			p.read.Diags.Add(diag.NoHome(t, p.file.Name))
		}
	}
	if firstOrphan != nil {
		p.read.Diags.Add(diag.NoPrimary(firstOrphan))
	}
}

// reusableContainers returns, by name, the primary's own locals and terraform blocks that
// unclaimed items may join. Only a JSON view reuses its blocks, because a second block
// would make the property an array, on which Checkov crashes.
func (p *Primary) reusableContainers() map[string]*tree.Node {
	containers := map[string]*tree.Node{}
	for _, block := range p.blocks {
		rule := p.read.Rules.Items[block.Name]
		if p.merger.writesJSON() && rule.Container && isWithinLimits(block) {
			containers[block.Name] = block
		}
	}
	return containers
}

// addTarget adds an unclaimed target to the home file. A local value or a terraform setting
// goes into the block of that type in containers, which addTarget keeps up to date.
func (p *Primary) addTarget(t *target, containers map[string]*tree.Node) {
	p.claims = append(p.claims, t)
	p.overrideBytes += t.bytes
	first := t.layers[0]
	if first.container == nil {
		p.added = append(p.added, p.merger.foldWithoutBase(t))
		return
	}
	name := first.container.Name
	container := containers[name]
	needsNewBlock := container == nil
	if container != nil {
		// Start another block if the current block already has an item of this name. That
		// happens for a setting such as experiments, of which the view keeps every occurrence.
		body := p.read.Open(container, p.read.ScopeOf(container))
		needsNewBlock = len(body.Group(first.ID)) > 0
	}
	if needsNewBlock {
		container = first.container.Shell()
		containers[name] = container
		p.added = append(p.added, container)
	}
	p.merger.foldSetting(container, t)
}

// isWithinLimits reports whether a JSON block is small and shallow enough to be opened.
func isWithinLimits(block *tree.Node) bool {
	return block.Span().Len() <= skim.MaxParsed && skim.CheckJSON(block.Value, lang.MayBeBare) == nil
}

// foldWithoutBase returns the block for a target that has no base. A copy of its first
// override serves as the base, and the later overrides are folded into the copy.
func (m *merger) foldWithoutBase(t *target) *tree.Node {
	block := t.layers[0].Nodes[0].Clone()
	// A waiver of the whole override file must not come along with its first block.
	for _, w := range waiver.In(block, waiver.WholeFile) {
		m.omit.Add(w)
	}
	m.reportWaiversLostInJSON(block)
	later := t.layers[1:]
	m.convert(block, m.read.ScopeOf(block, blocksOf(later)...))
	if len(later) > 0 {
		m.foldBlock(block, later)
	}
	return block
}
