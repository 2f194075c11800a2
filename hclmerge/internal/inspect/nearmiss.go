package inspect

import (
	"path"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A declared is a block, local value or setting that a module may declare only once.
type declared struct {
	key  reader.Key
	node *tree.Node
}

// declaredIn returns what a primary declares.
func declaredIn(c reader.Config, f *source.File) (found []declared) {
	r := reader.New(c)
	if len(f.Text) > skim.MaxPrimary {
		return nil
	}
	for _, block := range r.WantedBlocks(f, nil) {
		switch rule := r.Rules.Items[block.Name]; {
		case block.Span().Len() > skim.MaxParsed:
		case rule.Container:
			for _, g := range r.Groups(block, reader.Scope{Rule: rule}) {
				if block.Name == "locals" || g.Rule.Block && g.Rule.IgnoredIf == nil {
					found = append(found, declared{reader.Key{Header: block.Name, Item: g.ID}, g.Nodes[0]})
				}
			}
		case rule.Labels > 0:
			if k, err := r.BlockKey(block, rule); err == nil {
				found = append(found, declared{k, block})
			}
		}
	}
	return found
}

// NearMisses warns of each primary that looks like an override file, by its name
// and by repeating what another declares.
func NearMisses(c reader.Config, primaries []*source.File) (diags diag.List) {
	all := make([][]declared, len(primaries))
	byKey := map[reader.Key][]*tree.Node{}
	for i, f := range primaries {
		all[i] = declaredIn(c, f)
		for _, d := range all[i] {
			if others := byKey[d.key]; len(others) == 0 || others[len(others)-1].File() != f {
				byKey[d.key] = append(others, d.node)
			}
		}
	}
	for i, f := range primaries {
		repeat := slices.IndexFunc(all[i], func(d declared) bool { return len(byKey[d.key]) > 1 })
		if repeat >= 0 && modfile.MentionsOverride(path.Base(f.Name)) {
			d := all[i][repeat]
			other := slices.IndexFunc(byKey[d.key], func(n *tree.Node) bool { return n.File() != f })
			diags.Add(diag.NearMiss(d.node, byKey[d.key][other]))
		}
	}
	return diags
}
