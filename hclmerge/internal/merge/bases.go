package merge

import (
	"bytes"
	"fmt"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
)

// foldBases folds the overrides of the primary's blocks into them.
func (p *Primary) foldBases() {
	for _, block := range p.blocks {
		switch rule := p.read.Rules.Items[block.Name]; {
		case rule.Container:
			p.foldContainer(block, rule)
		case p.tooLarge(block):
		case block.Name == "check":
			p.foldCheck(block, rule)
		default:
			p.foldBase(block, rule)
		}
		if p.read.Failure != nil {
			return
		}
	}
}

func (p *Primary) foldBase(block *tree.Node, rule *lang.Rule) {
	// A provider block whose alias is invalid matches no override. The program that
	// reads the view will report the alias, so only a spent budget is reported here.
	k, err := p.read.BlockKey(block, rule)
	if err != nil && err.Budget {
		p.read.Diags.Add(err.Diagnostic())
	}
	if t := p.index.byKey[k]; t != nil && p.claim(block, t) {
		p.merger.foldBlock(block, t.layers)
	}
}

// foldContainer merges the targets that a locals or terraform block holds.
func (p *Primary) foldContainer(block *tree.Node, rule *lang.Rule) {
	if p.converts() {
		// A generated stack has all its local values in one block, which may be huge. So
		// the limit on size applies to each value.
		for m := range skim.Members(block.Value) {
			p.read.Fail(skim.Size(m.Key, m.Value.Len(), "value", skim.MaxParsed))
		}
	}
	var targets []*target
	seen := map[*target]bool{}
	_, err := block.Select(func(header []byte) bool {
		name, _, _ := bytes.Cut(header, []byte(tree.Separator))
		_, id := rule.Classify(&tree.Node{Name: string(name)})
		if t := p.index.byKey[reader.Key{Header: block.Name, Item: id}]; t != nil && !seen[t] {
			targets, seen[t] = append(targets, t), true
		}
		return false // Make no nodes yet: the block has not been checked against the limits.
	})
	if p.read.Fail(err) || len(targets) == 0 || !p.claim(block, targets...) {
		return
	}
	for _, t := range targets {
		p.merger.foldSetting(block, t)
	}
}

// foldCheck merges the data blocks within a check block. An override of such a block is
// a data block at the top level.
func (p *Primary) foldCheck(check *tree.Node, rule *lang.Rule) {
	for _, data := range p.read.Open(check, reader.Scope{Rule: rule}).Group(tree.Meta("data")) {
		if t := p.index.byKey[reader.Key{Header: data.Key()}]; t != nil && len(data.Labels) == 2 && p.claim(data, t) {
			p.merger.foldBlock(data, t.layers)
			p.merger.overrides[check] = append(p.merger.overrides[check], blocksOf(t.layers)...)
			checkRepetitionInCheck(p.read, data)
		}
	}
}

// claim notes that block holds the bases of targets. It reports whether the block is
// within the limits, and so may be merged.
func (p *Primary) claim(block *tree.Node, targets ...*target) bool {
	p.claims = append(p.claims, targets...)
	if p.tooLarge(block) {
		return false
	}
	for _, t := range targets {
		allowed, isRepeat := p.index.allowance.take(t, block)
		if !allowed {
			p.read.Fail(&skim.Error{At: block.Header, Limit: true, Reason: fmt.Sprintf(
				"this base is declared more than once, and the overrides that such copies take pass the limit of %d MiB for a directory", skim.MaxRepeated>>20)})
			return false
		}
		if !isRepeat {
			p.overrideBytes += t.bytes
		}
	}
	if block.JSON() {
		return !p.read.Fail(skim.CheckJSON(block.Value, lang.MayBeBare))
	}
	return !p.read.Fail(skim.Check(block.Span()))
}

func (p *Primary) tooLarge(block *tree.Node) bool {
	return p.read.Fail(skim.Size(block.Span(), block.Span().Len(), "block", skim.MaxParsed))
}

// BasesOfIgnored returns the items of the primary that [Index.Ignored] would override,
// if the engine did not ignore it. Each group of them comes in a block of its own.
func (p *Primary) BasesOfIgnored() (blocks []*tree.Node) {
	ignored := p.index.ignored
	if p.broken || ignored.Empty() {
		return nil
	}
	for _, block := range p.read.WantedBlocks(p.file, ignored.wanted) {
		if block.Span().Len() > skim.MaxParsed {
			continue
		}
		sc := p.read.ScopeOf(block)
		for _, g := range p.read.Groups(block, sc) {
			if !sc.Rule.Container || ignored.byKey[reader.Key{Header: block.Name, Item: g.ID}] != nil {
				shell := block.Shell()
				shell.Body.Put(g.ID, g.Nodes...)
				blocks = append(blocks, shell)
			}
		}
	}
	return blocks
}
