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

// repeatsBase reports whether the items in use mean the same as the base's items did, however
// they are spelled. Where it cannot tell, as for blocks in different syntaxes, it returns false.
func repeatsBase(used []*tree.Node, past []tree.Past) bool {
	base := replacedInBase(past)
	return len(base) > 0 && slices.EqualFunc(base, used, isSame)
}

// isSame reports whether two items are known to mean the same.
func isSame(a, b *tree.Node) bool {
	switch {
	case a.Name != b.Name || !slices.Equal(a.Labels, b.Labels) || isBlock(a) != isBlock(b):
		return false
	case a.JSON() == b.JSON() && bytes.Equal(a.Value.Bytes(), b.Value.Bytes()):
		return true
	case isBlock(a):
		return slices.EqualFunc(sortedItems(a), sortedItems(b), isSame)
	}
	mode := a.Mode
	if mode == expr.Template { // Template is the default, so prefer any mode that b has.
		mode = b.Mode
	}
	return mayBeSame(a, b) && expr.IsSame(a.Value, b.Value, mode)
}

// sortedItems returns the items of a block in order of name. Items with the same name keep
// their order, since that is the only order that matters.
func sortedItems(block *tree.Node) []*tree.Node {
	items, _ := block.Items() // The merge reports what is malformed.
	slices.SortStableFunc(items, func(a, b *tree.Node) int { return cmp.Compare(a.Name, b.Name) })
	return items
}

// mayBeSame is a quick test that saves parsing most values. Two values are taken to differ
// if their letters and digits differ, unless a comment could account for the difference.
func mayBeSame(a, b *tree.Node) bool {
	hasComment := func(n *tree.Node) bool { return !n.JSON() && len(skim.Comments(n.Value)) > 0 }
	return bytes.Equal(lettersAndDigits(a), lettersAndDigits(b)) || hasComment(a) || hasComment(b)
}

// lettersAndDigits returns the text of an item's value, with all other characters removed.
func lettersAndDigits(n *tree.Node) []byte {
	isOther := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return bytes.Join(bytes.FieldsFunc(n.Value.Bytes(), isOther), nil)
}
