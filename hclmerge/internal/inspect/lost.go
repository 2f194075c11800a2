package inspect

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// lostIn returns the names that some replaced blocks of the base have, and that none of the
// blocks in their place has. The scope sc is that of the block which holds them all.
func lostIn(used []*tree.Node, past []tree.Past, sc reader.Scope) []string {
	return lostBetween(replacedInBase(past), used, sc)
}

// replacedInBase returns the items of a group's history that the base had, and that an
// override replaced.
func replacedInBase(past []tree.Past) (replaced []*tree.Node) {
	for _, p := range past {
		if !p.Ignored && !p.InOverride() {
			replaced = append(replaced, p.Node)
		}
	}
	return replaced
}

// lostBetween compares the items of one name, before and after the override. Nothing
// is lost unless both sides are blocks. A name within a nested block is given as a path,
// such as "rule.filter".
func lostBetween(before, after []*tree.Node, sc reader.Scope) (lost []string) {
	if len(before) == 0 || len(after) == 0 {
		return nil
	}
	// In JSON a block looks like a map, but the other side may show which it is.
	isSpelled := slices.ContainsFunc(before, isBlock) || slices.ContainsFunc(after, isBlock)
	old, now := blocksOf(before, sc, isSpelled), blocksOf(after, sc, isSpelled)
	if len(old) == 0 || len(now) == 0 {
		return nil
	}
	had, has := itemsByName(old), itemsByName(now)
	for name, items := range had {
		if has[name] == nil {
			if slices.ContainsFunc(items, func(n *tree.Node) bool { return !n.Vacant() }) {
				lost = append(lost, name)
			}
			continue
		}
		for _, inner := range lostBetween(items, has[name], sc.Within(old[0])) {
			lost = append(lost, name+"."+inner)
		}
	}
	return lost
}

// blocksOf returns the blocks that some items are, or stand for in JSON.
func isBlock(n *tree.Node) bool { return n.Form == tree.Block }

// blocksOf returns the blocks among nodes, and the blocks that their JSON properties stand
// for. Set isSpelled if the name is known to be a block from how another item is written.
func blocksOf(nodes []*tree.Node, sc reader.Scope, isSpelled bool) (blocks []*tree.Node) {
	for _, n := range nodes {
		if isBlock(n) {
			blocks = append(blocks, n)
			continue
		}
		if !n.JSON() {
			continue
		}
		if labels, known := sc.TakesBlocks(n); known || isSpelled {
			found, _ := n.Blocks(labels, nil) // A value of another shape gives no blocks.
			blocks = append(blocks, tree.Filter(found, isBlock)...)
		}
	}
	return blocks
}

// itemsByName returns the items of some blocks. A dynamic block counts as the blocks
// that it makes.
func itemsByName(blocks []*tree.Node) map[string][]*tree.Node {
	byName := map[string][]*tree.Node{}
	for _, block := range blocks {
		for _, n := range contentOf(block) {
			if n.Name != "dynamic" || n.Form == tree.Argument {
				byName[n.Name] = append(byName[n.Name], n)
				continue
			}
			for _, dynamic := range tree.Filter(asBlocks(n, 1), lang.IsDynamic) {
				byName[dynamic.Labels[0]] = append(byName[dynamic.Labels[0]], dynamic)
			}
		}
	}
	return byName
}

// contentOf returns the items in a block or, if it is dynamic, in its content.
func contentOf(block *tree.Node) (content []*tree.Node) {
	items, _ := block.Items() // The merge reports what is malformed.
	if !lang.IsDynamic(block) {
		return items
	}
	for _, n := range tree.Filter(items, func(n *tree.Node) bool { return n.Name == "content" }) {
		for _, inner := range asBlocks(n, 0) {
			content = append(content, contentOf(inner)...)
		}
	}
	return content
}

// asBlocks returns the blocks of n, in either syntax. The language must define n as a block.
func asBlocks(n *tree.Node, labels int) []*tree.Node {
	blocks := []*tree.Node{n}
	if n.Form == tree.Property {
		blocks, _ = n.Blocks(labels, nil)
	}
	return tree.Filter(blocks, isBlock)
}
