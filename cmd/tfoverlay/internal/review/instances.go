package review

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
)

// hasInstance reports whether a block certainly has the instance with a key. It evaluates nothing, so it knows
// only the keys that count or for_each gives as literals.
func hasInstance(block outline.Block, key string) bool {
	body := block.Parse()
	if body == nil {
		return false
	}
	if forEach := body.Attributes["for_each"]; forEach != nil {
		isKey := func(e hcl.Expression) bool { return keyOf(literal(e)) == key }
		return key != "" && slices.ContainsFunc(keysIn(forEach.Expr), isKey)
	}
	count := body.Attributes["count"]
	if count == nil {
		return key == ""
	}
	var index int64
	if _, err := fmt.Sscanf(key, "[%d]", &index); err != nil {
		return false
	}
	n := literal(count.Expr)
	return n.Type() == cty.Number && n.GreaterThan(cty.NumberIntVal(index)).True()
}

// keysIn returns the keys of an object, or the elements of a list that is given to toset.
func keysIn(e hcl.Expression) (keys []hcl.Expression) {
	if call, ok := e.(*hclsyntax.FunctionCallExpr); ok && call.Name == "toset" && len(call.Args) == 1 {
		keys, _ = hcl.ExprList(call.Args[0]) // If the argument is not a literal list, no keys are known.
		return keys
	}
	pairs, _ := hcl.ExprMap(e)
	for _, pair := range pairs {
		keys = append(keys, pair.Key)
	}
	return keys
}

// literal returns the value of a number, a plain string or a bare object key. For any other expression it returns
// an unknown value.
func literal(e hcl.Expression) cty.Value {
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.Val
	case *hclsyntax.TemplateExpr:
		if e.IsStringLiteral() {
			return literal(e.Parts[0])
		}
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e); name != "" {
			return cty.StringVal(name)
		}
		return literal(e.Wrapped)
	}
	return cty.DynamicVal
}
