package hclmerge

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// This file finds the faults that the merge would hide. The engines decode each
// block before they merge it, so they refuse text that never reaches the view.

// checkDisplaced reports the faults in items that leave the view. Those from an
// override were checked when they came.
func (m *merger) checkDisplaced(nodes []*tree.Node, sc scope) {
	nodes = slices.DeleteFunc(nodes, func(n *tree.Node) bool { return n.File() != m.primary })
	m.reportRepeats(slices.DeleteFunc(slices.Clone(nodes), func(n *tree.Node) bool {
		r, _ := sc.classify(n)
		return n.Form != tree.Argument && !r.single
	}))
	for _, n := range nodes {
		if !n.JSON() {
			m.displaced = append(m.displaced, n.Span())
		}
		r, _ := sc.classify(n)
		m.checkValue(n, r)
	}
}

// checkDisplacedSyntax has hcl parse native items that have left the view. That
// is slow and changes no text, so it waits until diagnostics are asked for.
func checkDisplacedSyntax(items []source.Span) (found hcl.Diagnostics) {
	for _, item := range items {
		_, diags := hclsyntax.ParseConfig(append(item.Bytes(), '\n'), "", hcl.InitialPos)
		if d := firstError(diags, item, "An override replaces this text, but the engine still refuses it."); d != nil {
			found = append(found, d)
		}
	}
	return found
}

// checkIgnored reports the faults in a top-level block that the engine decodes
// and then ignores, by merging it into nothing.
func (m *merger) checkIgnored(block *tree.Node, r *rule) {
	trial := newMerger(m.overrides, &source.File{Syntax: block.File().Syntax})
	shell := block.Shell()
	trial.fold(shell, block, scope{rule: r})
	for _, d := range trial.diags {
		if d.Severity == hcl.DiagError {
			m.diags = append(m.diags, d)
		}
	}
	for name, item := range r.items {
		if item.required && now(shell, name) == nil {
			m.report(invalidValue, block.Header, fmt.Sprintf("A %s block needs %q, even where it is ignored.", block.Name, name))
		}
	}
}

func (m *merger) checkValue(n *tree.Node, r *rule) {
	if r.check != nil && n.Form == tree.Argument {
		if err := r.check(m, n); err != nil {
			m.reportValue(err)
		}
	}
}

// lastArgument returns nodes without any argument but the last, since two would
// not parse.
func (m *merger) lastArgument(nodes []*tree.Node) []*tree.Node {
	if len(nodes) < 2 {
		return nodes
	}
	arguments := slices.DeleteFunc(slices.Clone(nodes), func(n *tree.Node) bool { return n.Form != tree.Argument })
	m.reportRepeats(arguments)
	return slices.DeleteFunc(nodes, func(n *tree.Node) bool { return n.Form == tree.Argument && n != arguments[len(arguments)-1] })
}

func (m *merger) reportRepeats(nodes []*tree.Node) {
	const most = 10
	for i := 1; i < min(len(nodes), most+1); i++ {
		m.report(duplicate, nodes[i].Header, fmt.Sprintf(
			"%s is already set at %s, and the engine allows it only once there. Remove one.", nodes[i], place(nodes[0].Header)))
	}
}

func (m *merger) reportIncomplete(base, argument *tree.Node) {
	m.report(incompleteBase, argument.Header, fmt.Sprintf(
		"The engine checks %s (%s) before it applies overrides, and refuses it for want of %s. Set it in the base too.",
		base, place(base.Header), argument))
}
