package inspect

import (
	"bytes"
	"cmp"
	"slices"
	"unicode"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
)

// repeatsBase reports whether the items in use mean just what the base's did, however they are spelled.
// Where it cannot tell, as for blocks in different syntaxes, it says no.
func repeatsBase(used []*tree.Node, past []tree.Past) bool {
	var base []*tree.Node
	for _, p := range past {
		if !p.Ignored && !p.InOverride() {
			base = append(base, p.Node)
		}
	}
	return len(base) > 0 && slices.EqualFunc(base, used, isSame)
}

func isSame(a, b *tree.Node) bool {
	switch {
	case a.Name != b.Name || !slices.Equal(a.Labels, b.Labels) || (a.Form == tree.Block) != (b.Form == tree.Block):
		return false
	case a.JSON() == b.JSON() && bytes.Equal(a.Value.Bytes(), b.Value.Bytes()):
		return true
	case a.Form != tree.Block:
		return mayBeSame(a, b) && expr.IsSame(a.Value, b.Value, cmp.Or(a.Mode, b.Mode))
	}
	// The order of a block's items matters only among those of one name.
	itemsOf := func(n *tree.Node) []*tree.Node {
		items, _ := n.Items() // The merge has read them.
		slices.SortStableFunc(items, func(a, b *tree.Node) int { return cmp.Compare(a.Name, b.Name) })
		return items
	}
	return slices.EqualFunc(itemsOf(a), itemsOf(b), isSame)
}

// mayBeSame saves parsing most values, since they differ in a letter or a digit.
func mayBeSame(a, b *tree.Node) bool {
	words := func(n *tree.Node) []byte {
		return bytes.Join(bytes.FieldsFunc(n.Value.Bytes(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), nil)
	}
	hasComment := func(n *tree.Node) bool { return !n.JSON() && len(skim.Comments(n.Value)) > 0 }
	return bytes.Equal(words(a), words(b)) || hasComment(a) || hasComment(b)
}
