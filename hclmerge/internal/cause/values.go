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

// Variables returns the names that a module declares, if all of its files can be read.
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
	isSet := func(flag *item) bool { return string(flag.Value.Bytes()) != "false" }
	return slices.ContainsFunc(g.module(dir).declared(address{kind: "variable", name: variable}), func(block *item) bool {
		return slices.ContainsFunc(block.settings("sensitive", "ephemeral"), isSet)
	})
}

// Constant returns the value of the argument at a range, if that is text made only of local values
// and of the defaults of a root module. It evaluates no function and no operator, so no input is costly.
func (g *Graph) Constant(at hcl.Range) (text string, ok bool) {
	m := g.module(path.Dir(at.Filename))
	steps := 100 // References may form a cycle.
	var valueOf func(items []*item) (string, bool)
	var textOf func(e hclsyntax.Expression) (string, bool)
	valueOf = func(items []*item) (string, bool) {
		items = slices.DeleteFunc(slices.Clone(items), (*item).isUnused)
		steps--
		if steps < 0 || len(items) != 1 || items[0].Form != tree.Argument || items[0].Value.Len() > skim.Harmless {
			return "", false
		}
		return textOf(lang.Expression(items[0].Node))
	}
	textOf = func(e hclsyntax.Expression) (text string, ok bool) {
		switch e := e.(type) {
		case *hclsyntax.TemplateWrapExpr:
			return textOf(e.Wrapped)
		case *hclsyntax.TemplateExpr:
			for _, part := range e.Parts {
				more, ok := textOf(part)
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
			ref := appendSteps(nil, e.Traversal)
			variable := m.blocks[address{kind: "variable", name: ref.name(1)}]
			switch {
			case len(ref) == 2 && ref.name(0) == "local":
				return valueOf(m.locals[ref.name(1)])
			case len(ref) == 2 && ref.name(0) == "var" && variable != nil && len(m.callers()) == 0:
				return valueOf(variable.settings("default"))
			}
		}
		return "", false
	}
	picked := m.pick(at)
	if len(picked) == 1 && picked[0].Form == tree.Block {
		return "", true // It lacks the argument.
	}
	return valueOf(picked)
}
