package reader

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A Key is what a base is matched by. No base has the zero key.
type Key struct {
	Header string     // the [tree.Node.Key] of a top-level block
	Item   tree.Group // for a locals or terraform block, the item; for a provider, the alias
}

// BlockKey returns what a top-level block is matched by: its header, and for a
// provider the value of its alias too.
func (r *Reader) BlockKey(block *tree.Node, rule *lang.Rule) (Key, *expr.Error) {
	k := Key{Header: block.Key()}
	if !rule.Aliased {
		return k, nil
	}
	for _, n := range r.Items(block, Scope{Rule: rule}) {
		if n.Name == "alias" && n.Form == tree.Argument {
			value, err := lang.Constant(&r.Eval, n, cty.String)
			if err != nil {
				return Key{}, err
			}
			k.Item = tree.Meta(value.AsString())
			break
		}
	}
	return k, nil
}
