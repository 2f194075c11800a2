package outline

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Essence returns a text that is the same for two blocks if their bodies differ only in comments,
// layout and the order of their arguments. It returns "" if b cannot be parsed.
func (b Block) Essence() string {
	body := b.Parse()
	if body == nil {
		return ""
	}
	var essence strings.Builder
	b.writeEssence(&essence, body)
	return essence.String()
}

func (b Block) writeEssence(essence *strings.Builder, body *hclsyntax.Body) {
	essence.WriteString("{")
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		essence.WriteString(b.EssenceOf(body.Attributes[name]))
	}
	// The order of nested blocks matters only among those of one type.
	nested := slices.Clone(body.Blocks)
	slices.SortStableFunc(nested, func(x, y *hclsyntax.Block) int { return strings.Compare(x.Type, y.Type) })
	for _, block := range nested {
		essence.WriteString(strings.Join(append([]string{block.Type}, block.Labels...), " "))
		b.writeEssence(essence, block.Body)
	}
	essence.WriteString("}")
}

// EssenceOf is like [Block.Essence], for an argument in the parsed body of b.
func (b Block) EssenceOf(argument *hclsyntax.Attribute) string {
	return Essence(argument.Range().SliceBytes(b.text.Bytes()))
}

// Essence returns the tokens of some text, without its comments and layout.
func Essence(text []byte) string {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // An invalid token still tells two texts apart.
	var essence strings.Builder
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenComment, hclsyntax.TokenNewline, hclsyntax.TokenComma, hclsyntax.TokenEOF:
			// These tokens are only layout.
		default:
			essence.WriteString(strconv.Quote(strings.ReplaceAll(string(token.Bytes), "\r\n", "\n")))
		}
	}
	return essence.String()
}
