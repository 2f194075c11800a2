package merge

import (
	"bytes"
	"fmt"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
)

// foldBases folds the overrides into the primary's bases. It stops at the first failure.
func (p *Primary) foldBases() {
	for _, block := range p.blocks {
		p.foldTopLevel(block)
		if p.read.Failure != nil {
			return
		}
	}
}

// foldTopLevel folds overrides into a top-level block, or into the bases that the block holds.
func (p *Primary) foldTopLevel(block *tree.Node) {
	rule := p.read.Rules.Items[block.Name]
	if rule.Container {
		p.foldContainer(block, rule)
		return
	}
	p.read.Fail(checkBlockSize(block))
	if p.read.Failure != nil {
		return
	}
	if block.Name == "check" {
		p.foldCheck(block, rule)
	} else {
		p.foldBase(block, rule)
	}
}

// foldBase folds into a top-level block the overrides that match it, if there are any.
func (p *Primary) foldBase(block *tree.Node, rule *lang.Rule) {
	// A provider block whose alias is invalid matches no override. The program that
	// reads the view will report the alias, so only a spent budget is reported here.
	k, err := p.read.BlockKey(block, rule)
	if err != nil && err.Budget {
		p.read.Diags.Add(err.Diagnostic())
	}
	t := p.index.byKey[k]
	if t == nil {
		return
	}
	p.claim(block, t)
	if p.read.Failure == nil {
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
	targets, err := p.targetsIn(block, rule)
	p.read.Fail(err)
	if p.read.Failure != nil || len(targets) == 0 {
		return
	}
	p.claim(block, targets...)
	if p.read.Failure != nil {
		return
	}
	for _, t := range targets {
		p.merger.foldSetting(block, t)
	}
}

// targetsIn returns the targets whose bases a locals or terraform block holds.
func (p *Primary) targetsIn(block *tree.Node, rule *lang.Rule) ([]*target, *skim.Error) {
	var targets []*target
	seen := map[*target]bool{}
	_, err := block.Select(func(header []byte) bool {
		name, _, _ := bytes.Cut(header, []byte(tree.Separator))
		_, id := rule.Classify(&tree.Node{Name: string(name)})
		if t := p.index.byKey[reader.Key{Header: block.Name, Item: id}]; t != nil && !seen[t] {
			seen[t] = true
			targets = append(targets, t)
		}
		return false // Make no nodes yet: the block has not been checked against the limits.
	})
	return targets, err
}

// foldCheck merges the data blocks within a check block. An override of such a block is
// a data block at the top level.
func (p *Primary) foldCheck(check *tree.Node, rule *lang.Rule) {
	body := p.read.Open(check, reader.Scope{Rule: rule})
	for _, data := range body.Group(tree.Meta("data")) {
		t := p.index.byKey[reader.Key{Header: data.Key()}]
		if t == nil || len(data.Labels) != 2 {
			continue
		}
		p.claim(data, t)
		if p.read.Failure != nil {
			continue
		}
		p.merger.foldBlock(data, t.layers)
		p.merger.overrides[check] = append(p.merger.overrides[check], blocksOf(t.layers)...)
		checkRepetitionInCheck(p.read, data)
	}
}

// claim records that block holds the bases of targets, and charges their overrides to the
// directory's allowance. If the block passes a limit, claim records a failure in the
// reader, and the caller must not merge the block.
func (p *Primary) claim(block *tree.Node, targets ...*target) {
	p.claims = append(p.claims, targets...)
	p.read.Fail(checkBlockSize(block))
	if p.read.Failure != nil {
		return
	}
	for _, t := range targets {
		allowed, isRepeat := p.index.allowance.take(t, block)
		if !allowed {
			p.read.Fail(tooManyCopies(block))
			return
		}
		if !isRepeat {
			p.overrideBytes += t.bytes
		}
	}
	if block.JSON() {
		p.read.Fail(skim.CheckJSON(block.Value, lang.MayBeBare))
	} else {
		p.read.Fail(skim.Check(block.Span()))
	}
}

// checkBlockSize returns an error if a block is too large to parse.
func checkBlockSize(block *tree.Node) *skim.Error {
	return skim.Size(block.Span(), block.Span().Len(), "block", skim.MaxParsed)
}

// tooManyCopies returns the error for a repeated base that the allowance has no room for.
func tooManyCopies(base *tree.Node) *skim.Error {
	reason := fmt.Sprintf(
		"this base is declared more than once, and the overrides that such copies take pass the limit of %d MiB for a directory",
		skim.MaxRepeated>>20)
	return &skim.Error{At: base.Header, Limit: true, Reason: reason}
}

// BasesOfIgnored returns the items of the primary that the blocks of [Index.Ignored] would
// override, if the engine did not ignore those blocks. Each group of items is returned in
// a block of its own.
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
