package merge

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// This file finds the faults that the merge would hide. The engines decode each
// block before they merge it, so they refuse text that never reaches the view.

// checkReplaced reports the faults in a primary's items that leave the view. It skips
// the items of an override, which were checked when they were put in.
func (m *merger) checkReplaced(nodes []*tree.Node, sc reader.Scope) {
	nodes = slices.DeleteFunc(nodes, (*tree.Node).InOverride)
	mayNotRepeat := func(n *tree.Node) bool {
		rule, _ := sc.Rule.Classify(n)
		return n.Form == tree.Argument || rule.Single
	}
	m.read.ReportRepeats(tree.Filter(nodes, mayNotRepeat))
	for _, n := range nodes {
		rule, _ := sc.Rule.Classify(n)
		m.read.CheckValue(n, rule)
	}
}

// checkIgnored returns the errors in a top-level block that the engine decodes
// and then ignores. It finds them by folding the block into an empty block.
func checkIgnored(c reader.Config, block *tree.Node, rule *lang.Rule) diag.List {
	m := newMerger(reader.New(c), block.File().Syntax, "")
	shell := block.Shell()
	m.fold(shell, block, reader.Scope{Rule: rule})
	found := slices.DeleteFunc(m.read.Diags, func(d *diag.Diagnostic) bool { return d.Severity != hcl.DiagError })
	for name, item := range rule.Items {
		if item != nil && item.Required && mergedItem(shell, name) == nil {
			found.Add(diag.IgnoredButIncomplete(block.Header, block.Name, name))
		}
	}
	return found
}
