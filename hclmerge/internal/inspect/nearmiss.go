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

// A declaration is a block, local value or setting that a module may declare only once.
type declaration struct {
	key  reader.Key
	node *tree.Node
}

// declaredIn returns the declarations of a primary. It skips any text that is past a limit.
func declaredIn(c reader.Config, f *source.File) (found []declaration) {
	if len(f.Text) > skim.MaxPrimary {
		return nil
	}
	r := reader.New(c)
	for _, block := range r.WantedBlocks(f, nil) {
		if block.Span().Len() > skim.MaxParsed {
			continue
		}
		switch rule := r.Rules.Items[block.Name]; {
		case rule.Container:
			for _, g := range r.Groups(block, reader.Scope{Rule: rule}) {
				isOverridableBlock := g.Rule.Block && g.Rule.IgnoredIf == nil // such as a backend
				if block.Name == "locals" || isOverridableBlock {
					k := reader.Key{Header: block.Name, Item: g.ID}
					found = append(found, declaration{key: k, node: g.Nodes[0]})
				}
			}
		case rule.Labels > 0:
			if k, err := r.BlockKey(block, rule); err == nil {
				found = append(found, declaration{key: k, node: block})
			}
		}
	}
	return found
}

// NearMisses warns of each primary that looks like a misnamed override file: its name
// mentions "override", and it repeats a declaration of another primary.
func NearMisses(c reader.Config, primaries []*source.File) (diags diag.List) {
	byFile := make([][]declaration, len(primaries))
	byKey := map[reader.Key][]*tree.Node{} // the first declaration of the key in each file
	for i, f := range primaries {
		byFile[i] = declaredIn(c, f)
		for _, d := range byFile[i] {
			earlier := byKey[d.key]
			if len(earlier) == 0 || earlier[len(earlier)-1].File() != f {
				byKey[d.key] = append(earlier, d.node)
			}
		}
	}
	isInSeveralFiles := func(d declaration) bool { return len(byKey[d.key]) > 1 }
	for i, f := range primaries {
		repeat := slices.IndexFunc(byFile[i], isInSeveralFiles)
		if repeat < 0 || !modfile.MentionsOverride(path.Base(f.Name)) {
			continue
		}
		d := byFile[i][repeat]
		other := slices.IndexFunc(byKey[d.key], func(n *tree.Node) bool { return n.File() != f })
		diags.Add(diag.NearMiss(d.node, byKey[d.key][other]))
	}
	return diags
}
