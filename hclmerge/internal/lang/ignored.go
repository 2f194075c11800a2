package lang

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/eval"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A Condition says when the engine ignores an item of an override.
type Condition struct {
	// When completes the warning "Terraform ignores NAME in an override".
	When string
	// Holds reports whether the engine ignores the item n, which would replace the items old.
	Holds func(e *eval.Evaluator, n *tree.Node, old []*tree.Node) bool
}

var (
	always = &Condition{
		Holds: func(*eval.Evaluator, *tree.Node, []*tree.Node) bool { return true },
	}

	ifNull = &Condition{
		When:  " when it is null",
		Holds: func(_ *eval.Evaluator, n *tree.Node, _ []*tree.Node) bool { return IsNull(n) },
	}

	ifEmptyString = &Condition{
		When: " when it is empty",
		Holds: func(e *eval.Evaluator, n *tree.Node, _ []*tree.Node) bool {
			value, err := Constant(e, n, cty.String)
			return err == nil && value.AsString() == ""
		},
	}

	ifEmptyList = &Condition{
		When:  " when it is empty",
		Holds: func(_ *eval.Evaluator, n *tree.Node, _ []*tree.Node) bool { return IsEmptyList(n) },
	}

	ifEmptyMap = &Condition{
		When: " when it is empty",
		Holds: func(_ *eval.Evaluator, n *tree.Node, _ []*tree.Node) bool {
			object, ok := Expression(n).(*hclsyntax.ObjectConsExpr)
			return ok && len(object.Items) == 0
		},
	}

	ifEmptyOrAfterAll = &Condition{
		When: ` when it is empty, or comes after "all"`,
		Holds: func(_ *eval.Evaluator, n *tree.Node, old []*tree.Node) bool {
			if IsEmptyList(n) {
				return true
			}
			isAll := func(n *tree.Node) bool { return Keyword(n) == "all" }
			return !isAll(n) && slices.ContainsFunc(old, isAll)
		},
	}

	ifAlreadyTrue = &Condition{
		When: " once it has been true",
		Holds: func(e *eval.Evaluator, n *tree.Node, old []*tree.Node) bool {
			isTrue := func(n *tree.Node) bool { return IsTrue(e, n) }
			return !isTrue(n) && slices.ContainsFunc(old, isTrue)
		},
	}
)
