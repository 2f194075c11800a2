package tree

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// Items returns new nodes for the items in the text of a block. In JSON they
// are properties, less the "//" comments.
func (n *Node) Items() ([]*Node, *skim.Error) { return n.Select(nil) }

// Select is like Items, but passes over those whose Key is not wanted, which
// then cost no memory.
func (n *Node) Select(wanted func(key []byte) bool) ([]*Node, *skim.Error) {
	if n.JSON() {
		return properties(n.Value, wanted)
	}
	return nativeItems(n.Inside(), wanted)
}

// TopLevel is like Select for a whole file. If wanted is nil, all are.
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

// Inside returns the lines between the braces of a native block: all but the
// rest of the header's line, unless the block is on one line.
func (n *Node) Inside() source.Span {
	inside := n.File().Span(n.Value.Start+1, n.Value.End-1)
	if next, ok := skim.LineEnd(inside); ok {
		inside.Start = next
	}
	return inside
}

func nativeItems(body source.Span, wanted func(key []byte) bool) (nodes []*Node, err *skim.Error) {
	var key []byte
	err = skim.Items(body, func(it *skim.Item) {
		f := body.File
		name := f.Text[it.Start:it.NameEnd]
		if wanted != nil {
			key = append(key[:0], name...)
			for _, label := range it.Labels {
				key = append(append(key, Separator...), decodeLabel(label.Bytes())...)
			}
			if !wanted(key) {
				return
			}
		}
		n := &Node{
			Form:   Argument,
			Name:   string(name),
			Header: f.Span(it.Start, it.NameEnd),
			Value:  f.Span(it.Value, it.End),
			Lines:  f.Span(it.Lead, it.Stop),
		}
		if it.Block {
			n.Form = Block
		}
		n.Labels = slices.Grow(n.Labels, len(it.Labels))
		for _, label := range it.Labels {
			n.Labels = append(n.Labels, string(decodeLabel(label.Bytes())))
			n.Header.End = label.End
		}
		nodes = append(nodes, n)
	})
	return nodes, err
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

func decodeLabel(label []byte) []byte {
	if label[0] != '"' {
		return label
	}
	if bytes.IndexByte(label, '\\') < 0 && bytes.IndexByte(label, '{') < 0 || len(label) > skim.MaxParsed {
		return label[1 : len(label)-1]
	}
	// Evaluating the label would normalise its Unicode, which hcl does not do.
	// A malformed label matches nothing, and is the consumer's to report.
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
