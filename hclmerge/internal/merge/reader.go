// Package merge applies the rules of package lang, in three steps with a type
// each. A reader finds the items of a block and their rules. An [Indexer] sorts
// what the override files hold by target. A merger folds a target's overrides
// into its base, and a [Primary] has it do so for each base in one file.
//
// Nothing here reads a file or keeps a result. An [Index] may be
// shared once it is made, and all else is for one goroutine.
package merge

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/eval"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/schema"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
)

// A Config is what the caller chooses for a merge.
type Config struct {
	Dialect modfile.Dialect
	Schemas schema.Set
}

// A reader finds the items in the text of a block, and notes what is wrong there.
type reader struct {
	Config
	rules     *lang.Rule // of the top level
	providers providers

	eval    eval.Evaluator
	diags   diag.List
	doubted []string    // the providers of which diags has a doubt
	failure *skim.Error // the first reason that the text cannot be merged
}

func newReader(c Config) *reader {
	return &reader{Config: c, rules: lang.Of(c.Dialect), providers: providers{given: c.Schemas}}
}

// fail notes err, if it is one, and reports whether the text is past merging.
func (r *reader) fail(err *skim.Error) bool {
	if r.failure == nil {
		r.failure = err
	}
	return r.failure != nil
}

// scopeOf returns the scope within a top-level block, given its overrides.
func (r *reader) scopeOf(block *tree.Node, overrides ...*tree.Node) scope {
	return r.providers.scopeOf(block, r.rules.Items[block.Name], overrides)
}

// items returns new nodes for the items in the text of a block. A JSON property
// becomes an argument or blocks if the language defines it, and is otherwise
// left for decideForms.
func (r *reader) items(block *tree.Node, sc scope) []*tree.Node {
	found, err := block.Items()
	r.fail(err)
	waiver.MarkItems(block, found)
	nodes := make([]*tree.Node, 0, len(found))
	for _, n := range found {
		rule, _ := sc.rule.Classify(n)
		n.Mode = rule.Mode
		switch {
		case n.Form != tree.Property || rule == lang.ProviderItem:
			nodes = append(nodes, n)
		case rule.Block:
			nodes = append(nodes, r.withoutVacant(r.asBlocks(n, rule.Labels))...)
		default:
			n.Form = tree.Argument
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// groups returns the items in the text of a block, in order of first mention.
func (r *reader) groups(block *tree.Node, sc scope) []group {
	var list groupList
	for _, n := range r.items(block, sc) {
		list.add(n, sc)
	}
	return list.groups
}

// open returns the body of a block, ready to be changed.
func (r *reader) open(block *tree.Node, sc scope) *tree.Body {
	if block.Body == nil {
		block.Body = tree.NewBody(r.items(block, sc), sc.groupOf)
	}
	return block.Body
}

// asBlocks reads a JSON property as blocks. If it has the wrong shape for that,
// it stays in view as an argument.
func (r *reader) asBlocks(n *tree.Node, labels int) []*tree.Node {
	blocks, err := n.Blocks(labels, nil)
	if err != nil {
		r.diags.Add(diag.NotBlocks(n, err))
		n.Form = tree.Argument
		return []*tree.Node{n}
	}
	return blocks
}

// withoutVacant drops the nulls and empty arrays that stand where blocks could.
func (r *reader) withoutVacant(blocks []*tree.Node) []*tree.Node {
	return slices.DeleteFunc(blocks, func(n *tree.Node) bool {
		if n.Form == tree.Property && n.InOverride() {
			r.diags.Add(diag.VacantBlock(n.Span()))
		}
		return n.Form == tree.Property
	})
}

// blockKey returns what a top-level block is matched by: its header, and for a
// provider the value of its alias too.
func (r *reader) blockKey(block *tree.Node, rule *lang.Rule) (key, *expr.Error) {
	k := key{header: block.Key()}
	if !rule.Aliased {
		return k, nil
	}
	for _, n := range r.items(block, scope{rule: rule}) {
		if n.Name == "alias" && n.Form == tree.Argument {
			value, err := lang.Constant(&r.eval, n, cty.String)
			if err != nil {
				return key{}, err
			}
			k.item = tree.Meta(value.AsString())
			break
		}
	}
	return k, nil
}

// isIgnored reports whether the engine ignores g, given the items that it would
// replace, and if so warns of it.
func (r *reader) isIgnored(g group, old []*tree.Node) bool {
	condition := g.rule.IgnoredIf
	if condition == nil || !condition.Holds(&r.eval, g.nodes[len(g.nodes)-1], old) {
		return false
	}
	for _, n := range g.nodes {
		r.checkValue(n, g.rule)
		r.diags.Add(diag.Ignored(n, r.Dialect.String(), condition.When))
	}
	return true
}

func (r *reader) reportRefused(g group) {
	for _, n := range g.nodes {
		r.diags.Add(diag.Refused(n, r.Dialect.String()))
	}
}

func (r *reader) checkValue(n *tree.Node, rule *lang.Rule) {
	if rule.Check == nil || n.Form != tree.Argument {
		return
	}
	if err := rule.Check(&r.eval, n); err != nil {
		r.diags.Add(err.Diagnostic())
	}
}

// reportRepeats reports each of nodes but the first, up to a point.
func (r *reader) reportRepeats(nodes []*tree.Node) {
	const most = 10
	for i := 1; i < min(len(nodes), most+1); i++ {
		r.diags.Add(diag.Repeated(nodes[i], nodes[0]))
	}
}

// keepLastArgument drops every argument but the last, since two would not parse.
func (r *reader) keepLastArgument(nodes []*tree.Node) []*tree.Node {
	if len(nodes) < 2 {
		return nodes
	}
	arguments := filter(nodes, func(n *tree.Node) bool { return n.Form == tree.Argument })
	r.reportRepeats(arguments)
	return filter(nodes, func(n *tree.Node) bool { return n.Form != tree.Argument || n == arguments[len(arguments)-1] })
}

// filter returns the nodes for which keep is true, in a new slice.
func filter(nodes []*tree.Node, keep func(*tree.Node) bool) (kept []*tree.Node) {
	for _, n := range nodes {
		if keep(n) {
			kept = append(kept, n)
		}
	}
	return kept
}
