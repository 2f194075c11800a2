package cause

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
)

// Variables returns the sorted names of the variables that a module declares. It reports
// false if some file of the module cannot be read.
func (g *Graph) Variables(dir string) (names []string, ok bool) {
	m := g.module(dir)
	for at := range m.blocks {
		if at.kind == "variable" {
			names = append(names, at.name)
		}
	}
	slices.Sort(names)
	return names, m.isWhole
}

// IsSensitive reports whether any file of a module marks a variable as sensitive or ephemeral.
func (g *Graph) IsSensitive(dir, variable string) bool {
	block := g.module(dir).blocks[address{kind: "variable", name: variable}]
	if block == nil {
		return false
	}
	mayBeTrue := func(flag *item) bool { return string(flag.Value.Bytes()) != "false" }
	return slices.ContainsFunc(block.settings("sensitive", "ephemeral"), mayBeTrue)
}

// Constant returns the value of the argument at a range, if the value is text made only of literals,
// local values and the defaults of a root module. It evaluates no function and no operator, so no input
// is costly.
func (g *Graph) Constant(at hcl.Range) (text string, ok bool) {
	m := g.module(path.Dir(at.Filename))
	picked := m.pick(at)
	if len(picked) == 1 && picked[0].Form == tree.Block {
		return "", true // The range is the header of a block that lacks the argument.
	}
	r := constantReader{module: m, stepsLeft: 100}
	return r.valueOf(picked)
}

// A constantReader works out one value for [Graph.Constant].
type constantReader struct {
	module    *module
	stepsLeft int // how many more arguments may be read, since references may form a cycle
}

// valueOf returns the value that some items set. Exactly one of the items must be in
// the view, and that item must be an argument.
func (r *constantReader) valueOf(items []*item) (text string, ok bool) {
	used := slices.DeleteFunc(slices.Clone(items), (*item).isUnused)
	r.stepsLeft--
	if r.stepsLeft < 0 || len(used) != 1 {
		return "", false
	}
	argument := used[0]
	if argument.Form != tree.Argument || argument.Value.Len() > skim.Harmless {
		return "", false
	}
	return r.textOf(lang.Expression(argument.Node))
}

// textOf returns the value of an expression. A null counts as empty text.
func (r *constantReader) textOf(e hclsyntax.Expression) (text string, ok bool) {
	switch e := e.(type) {
	case *hclsyntax.TemplateWrapExpr:
		return r.textOf(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		for _, part := range e.Parts {
			more, ok := r.textOf(part)
			if !ok {
				return "", false
			}
			text += more
		}
		return text, true
	case *hclsyntax.LiteralValueExpr:
		if e.Val.Type() == cty.String {
			return e.Val.AsString(), true
		}
		return "", e.Val.IsNull()
	case *hclsyntax.ScopeTraversalExpr:
		return r.valueOfReference(appendSteps(nil, e.Traversal))
	}
	return "", false
}

// valueOfReference returns the value of local.NAME, or the default of var.NAME in a
// module that has no callers.
func (r *constantReader) valueOfReference(ref reference) (text string, ok bool) {
	if len(ref) != 2 {
		return "", false
	}
	m := r.module
	switch ref.name(0) {
	case "local":
		return r.valueOf(m.locals[ref.name(1)])
	case "var":
		variable := m.blocks[address{kind: "variable", name: ref.name(1)}]
		if variable != nil && len(m.callers()) == 0 {
			return r.valueOf(variable.settings("default"))
		}
	}
	return "", false
}
