// Package reader finds the blocks of a file and the items of a block, and gives each
// item its rule from package lang. It applies no overrides.
//
// A [Reader] gathers the diagnostics of one merge, and is for one goroutine. A [Scope]
// has all that is known about the names in one block.
package reader

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/eval"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
)

// A Config is what the caller chooses for a merge.
type Config struct {
	Dialect modfile.Dialect
	Schemas schema.Set
}

// A Reader finds the items in the text of a block, and notes what is wrong there.
type Reader struct {
	Config
	Rules     *lang.Rule // its Items are the rules of the top-level blocks
	providers providers

	Eval    eval.Evaluator
	Diags   diag.List
	Failure *skim.Error // the first reason that the text cannot be merged
}

// New returns a reader that has met no problem yet.
func New(c Config) *Reader {
	return &Reader{Config: c, Rules: lang.Of(c.Dialect), providers: providers{given: c.Schemas}}
}

// Fail records err in r.Failure, unless err is nil or an earlier error is recorded. It
// reports whether any error is now recorded, in which case the text cannot be merged.
func (r *Reader) Fail(err *skim.Error) bool {
	if r.Failure == nil {
		r.Failure = err
	}
	return r.Failure != nil
}

// ScopeOf returns the scope within a top-level block, given its overrides.
func (r *Reader) ScopeOf(block *tree.Node, overrides ...*tree.Node) Scope {
	return r.providers.scopeOf(block, r.Rules.Items[block.Name], overrides)
}

// Items returns new nodes for the items in the text of a block. A JSON property
// becomes an argument or blocks if the language defines it, and is otherwise
// left for package shape.
func (r *Reader) Items(block *tree.Node, sc Scope) []*tree.Node {
	found, err := block.Items()
	r.Fail(err)
	waiver.MarkItems(block, found)
	nodes := make([]*tree.Node, 0, len(found))
	for _, n := range found {
		rule, _ := sc.Rule.Classify(n)
		n.Mode = rule.Mode
		switch {
		case n.Form != tree.Property || rule == lang.ProviderItem:
			nodes = append(nodes, n)
		case rule.Block:
			blocks := r.AsBlocks(n, rule.Labels)
			nodes = append(nodes, r.WithoutVacant(blocks)...)
		default:
			n.Form = tree.Argument
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// Groups returns the items in the text of a block as groups, in order of first mention.
func (r *Reader) Groups(block *tree.Node, sc Scope) []Group {
	var list GroupList
	for _, n := range r.Items(block, sc) {
		list.Add(n, sc)
	}
	return list.Groups
}

// Open returns the body of a block, ready to be changed.
func (r *Reader) Open(block *tree.Node, sc Scope) *tree.Body {
	if block.Body == nil {
		block.Body = tree.NewBody(r.Items(block, sc), sc.GroupOf)
	}
	return block.Body
}

// AsBlocks reads a JSON property as blocks. If the value cannot be blocks, AsBlocks reports
// an error and returns the property as an argument, so that the text stays in the view.
func (r *Reader) AsBlocks(n *tree.Node, labels int) []*tree.Node {
	blocks, err := n.Blocks(labels, nil)
	if err != nil {
		r.Diags.Add(diag.NotBlocks(n, err))
		n.Form = tree.Argument
		return []*tree.Node{n}
	}
	return blocks
}

// WithoutVacant drops the nulls and empty arrays that stand where blocks could. It warns of
// each one that is in an override, since an override cannot remove a block.
func (r *Reader) WithoutVacant(blocks []*tree.Node) []*tree.Node {
	return slices.DeleteFunc(blocks, func(n *tree.Node) bool {
		if n.Form == tree.Property && n.InOverride() {
			r.Diags.Add(diag.VacantBlock(n.Span()))
		}
		return n.Form == tree.Property
	})
}

// IsIgnored reports whether the engine ignores g, given old, the items that g would replace.
func (r *Reader) IsIgnored(g Group, old []*tree.Node) bool {
	condition := g.Rule.IgnoredIf
	if condition == nil {
		return false
	}
	last := g.Nodes[len(g.Nodes)-1]
	return condition.Holds(&r.Eval, last, old)
}

// ReportIgnored warns of each item of a group that the engine ignores. The engine still checks the values.
func (r *Reader) ReportIgnored(g Group) {
	for _, n := range g.Nodes {
		r.CheckValue(n, g.Rule)
		r.Diags.Add(diag.Ignored(n, r.Dialect.String(), g.Rule.IgnoredIf.When))
	}
}

// ReportRefused reports each item of g as not allowed in an override.
func (r *Reader) ReportRefused(g Group) {
	for _, n := range g.Nodes {
		r.Diags.Add(diag.Refused(n, r.Dialect.String()))
	}
}

// CheckValue reports an argument whose value fails the check of its rule.
func (r *Reader) CheckValue(n *tree.Node, rule *lang.Rule) {
	if rule.Check == nil || n.Form != tree.Argument {
		return
	}
	if err := rule.Check(&r.Eval, n); err != nil {
		r.Diags.Add(err.Diagnostic())
	}
}

// ReportRepeats reports every node after the first as a duplicate, up to ten nodes.
func (r *Reader) ReportRepeats(nodes []*tree.Node) {
	const most = 10
	for i := 1; i < min(len(nodes), most+1); i++ {
		r.Diags.Add(diag.Repeated(nodes[i], nodes[0]))
	}
}
