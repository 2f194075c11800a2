package fstest_util

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

func nativeOutline(text []byte) ([]string, bool) {
	f, diags := hclsyntax.ParseConfig(text, "", hcl.InitialPos)
	body, ok := f.Body.(*hclsyntax.Body)
	if !ok || diags.HasErrors() {
		return nil, false
	}
	return bodyOutline(body, true), true
}

func bodyOutline(body *hclsyntax.Body, top bool) []string {
	var entries []entry
	for name, attribute := range body.Attributes {
		entries = append(entries, entry{"=" + name, []string{name + " = " + canonical(attribute.Expr)}})
	}
	for _, block := range body.Blocks {
		header := block.Type
		for _, label := range block.Labels {
			header += " " + strconv.Quote(label)
		}
		lines := enclose(header+" {", bodyOutline(block.Body, false), "}")
		key := block.Type
		if top {
			key = strings.Join(lines, "\n")
		} else if block.Type == "dynamic" && len(block.Labels) == 1 {
			key = block.Labels[0]
		}
		entries = append(entries, entry{key, lines})
	}
	return flatten(entries)
}

var operators = map[*hclsyntax.Operation]string{
	hclsyntax.OpLogicalOr: "||", hclsyntax.OpLogicalAnd: "&&", hclsyntax.OpLogicalNot: "!",
	hclsyntax.OpEqual: "==", hclsyntax.OpNotEqual: "!=",
	hclsyntax.OpGreaterThan: ">", hclsyntax.OpGreaterThanOrEqual: ">=",
	hclsyntax.OpLessThan: "<", hclsyntax.OpLessThanOrEqual: "<=",
	hclsyntax.OpAdd: "+", hclsyntax.OpSubtract: "-", hclsyntax.OpNegate: "-",
	hclsyntax.OpMultiply: "*", hclsyntax.OpDivide: "/", hclsyntax.OpModulo: "%",
}

// canonical spells an expression in one way, however it was laid out.
func canonical(e hclsyntax.Expression) string {
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		return string(hclwrite.TokensForValue(e.Val).Bytes())
	case *hclsyntax.ParenthesesExpr:
		return canonical(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return canonical(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		if e.IsStringLiteral() {
			return canonical(e.Parts[0])
		}
		return "template(" + list(e.Parts) + ")"
	case *hclsyntax.TemplateJoinExpr:
		return "template(" + canonical(e.Tuple) + "...)"
	case *hclsyntax.ScopeTraversalExpr:
		return steps(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return "(" + canonical(e.Source) + ")" + steps(e.Traversal)
	case *hclsyntax.IndexExpr:
		return canonical(e.Collection) + "[" + canonical(e.Key) + "]"
	case *hclsyntax.SplatExpr:
		return "(" + canonical(e.Source) + "[*]" + canonical(e.Each) + ")"
	case *hclsyntax.AnonSymbolExpr:
		return ""
	case *hclsyntax.FunctionCallExpr:
		return e.Name + "(" + list(e.Args) + ellipsis(e.ExpandFinal) + ")"
	case *hclsyntax.UnaryOpExpr:
		return "(" + operators[e.Op] + canonical(e.Val) + ")"
	case *hclsyntax.BinaryOpExpr:
		return fmt.Sprintf("(%s %s %s)", canonical(e.LHS), operators[e.Op], canonical(e.RHS))
	case *hclsyntax.ConditionalExpr:
		return fmt.Sprintf("(%s ? %s : %s)", canonical(e.Condition), canonical(e.TrueResult), canonical(e.FalseResult))
	case *hclsyntax.TupleConsExpr:
		return "[" + list(e.Exprs) + "]"
	case *hclsyntax.ObjectConsExpr:
		var items []entry
		for _, item := range e.Items {
			key := canonical(item.KeyExpr)
			items = append(items, entry{key, []string{key + " = " + canonical(item.ValueExpr)}})
		}
		return "{" + strings.Join(flatten(items), ", ") + "}"
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
			return strconv.Quote(name)
		}
		return canonical(e.Wrapped)
	case *hclsyntax.ForExpr:
		return loop(e)
	}
	return fmt.Sprintf("%T", e)
}

func loop(e *hclsyntax.ForExpr) string {
	text := fmt.Sprintf("for %s, %s in %s : ", e.KeyVar, e.ValVar, canonical(e.CollExpr))
	if e.KeyExpr != nil {
		text += canonical(e.KeyExpr) + " => "
	}
	text += canonical(e.ValExpr) + ellipsis(e.Group)
	if e.CondExpr != nil {
		text += " if " + canonical(e.CondExpr)
	}
	return "(" + text + ")"
}

func list(elements []hclsyntax.Expression) string {
	texts := make([]string, len(elements))
	for i, e := range elements {
		texts[i] = canonical(e)
	}
	return strings.Join(texts, ", ")
}

func steps(t hcl.Traversal) string { return string(hclwrite.TokensForTraversal(t).Bytes()) }

func ellipsis(has bool) string {
	if has {
		return "..."
	}
	return ""
}
