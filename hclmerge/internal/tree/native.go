package tree

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// Items returns new nodes for the items in the text of a block. In JSON the items
// are the properties, except for the "//" comments.
func (n *Node) Items() ([]*Node, *skim.Error) { return n.Select(nil) }

// Select is like Items, but skips each item whose [Node.Key] is not wanted. A skipped
// item costs no memory.
func (n *Node) Select(wanted func(key []byte) bool) ([]*Node, *skim.Error) {
	if n.JSON() {
		return properties(n.Value, wanted)
	}
	return nativeItems(n.Inside(), wanted)
}

// TopLevel is like [Node.Select] for a whole file. If wanted is nil, every item is returned.
func TopLevel(f *source.File, wanted func(key []byte) bool) ([]*Node, *skim.Error) {
	if !f.JSON() {
		return nativeItems(f.All(), wanted)
	}
	root, err := skim.Root(f)
	if err != nil {
		return nil, err
	}
	return properties(root, wanted)
}

// Inside returns the text between the braces of a native block. The text starts on the
// line after the header, unless the block is all on one line.
func (n *Node) Inside() source.Span {
	inside := n.File().Span(n.Value.Start+1, n.Value.End-1)
	if next, ok := skim.LineEnd(inside); ok {
		inside.Start = next
	}
	return inside
}

// nativeItems returns a node for each wanted item of a native body.
func nativeItems(body source.Span, wanted func(key []byte) bool) (nodes []*Node, err *skim.Error) {
	var key []byte // reused for every item
	err = skim.Items(body, func(it *skim.Item) {
		if wanted != nil {
			key = appendKey(key[:0], body.File, it)
			if !wanted(key) {
				return
			}
		}
		nodes = append(nodes, nativeNode(body.File, it))
	})
	return nodes, err
}

// appendKey appends the [Node.Key] of a skimmed item, without making a node for the item.
func appendKey(key []byte, f *source.File, it *skim.Item) []byte {
	key = append(key, f.Text[it.Start:it.NameEnd]...)
	for _, label := range it.Labels {
		key = append(key, Separator...)
		key = append(key, decodeLabel(label.Bytes())...)
	}
	return key
}

// nativeNode returns the node for a skimmed item.
func nativeNode(f *source.File, it *skim.Item) *Node {
	n := &Node{
		Form:   Argument,
		Name:   string(f.Text[it.Start:it.NameEnd]),
		Header: f.Span(it.Start, it.NameEnd),
		Value:  f.Span(it.Value, it.End),
		Lines:  f.Span(it.Lead, it.LineEnd),
	}
	if it.Block {
		n.Form = Block
	}
	n.Labels = slices.Grow(n.Labels, len(it.Labels))
	for _, label := range it.Labels {
		n.Labels = append(n.Labels, string(decodeLabel(label.Bytes())))
		n.Header.End = label.End
	}
	return n
}

// Separator stands before each label in a key. It is not UTF-8, so no name that
// the engines accept can hold it.
const Separator = "\xff"

// Key returns the name and labels of n as one string.
func (n *Node) Key() string {
	key := n.Name
	for _, label := range n.Labels {
		key += Separator + label
	}
	return key
}

// decodeLabel returns the text of a native label, without its quotes and escapes.
func decodeLabel(label []byte) []byte {
	if label[0] != '"' {
		return label
	}
	mayHaveEscape := bytes.IndexByte(label, '\\') >= 0 || bytes.IndexByte(label, '{') >= 0 // as in \n or $${
	if !mayHaveEscape || len(label) > skim.MaxParsed {
		return label[1 : len(label)-1]
	}
	// The label is lexed and not evaluated. Evaluating would normalise its Unicode,
	// which hcl does not do for a label. A malformed label matches nothing, and the
	// program that reads the view will report it.
	var decoded []byte
	tokens, _ := hclsyntax.LexExpression(label, "", hcl.InitialPos)
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenQuotedLit:
			text, _ := hclsyntax.ParseStringLiteralToken(token)
			decoded = append(decoded, text...)
		case hclsyntax.TokenOQuote, hclsyntax.TokenCQuote:
		default:
			decoded = append(decoded, token.Bytes...)
		}
	}
	return decoded
}
