// Package tree presents both syntaxes as one tree of items, and records changes
// to it without losing sight of the text that they replace.
package tree

import (
	"strconv"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Form is what kind of item a node is.
type Form uint8

// The forms. JSON has only properties, until a rule or a schema says more.
const (
	Property Form = iota
	Argument
	Block
)

// A Node is an item of a body: an argument, a block or a JSON property.
type Node struct {
	Form   Form
	Name   string
	Labels []string

	Header source.Span // the name and labels; in JSON, the nearest key
	Value  source.Span // the expression, or the body with its braces
	Lines  source.Span // native only: the item with its comments and line end

	Mode     expr.Mode     // how the engine reads the argument's strings in JSON
	Computed source.Span   // native text that takes the place of Value, if set
	Joined   []*Node       // the other arguments that Computed stands for
	Body     *Body         // set once a block is opened; nil means unchanged
	Waivers  []source.Span // waivers from a "//" in JSON, to be written above the item in native syntax
	InList   bool          // in JSON, the block must be in an array even if alone
}

// File returns the file that the item is in.
func (n *Node) File() *source.File { return n.Value.File }

// JSON reports whether the item is written in JSON.
func (n *Node) JSON() bool { return n.Value.File.JSON() }

// InOverride reports whether the item is written in an override file.
func (n *Node) InOverride() bool { return n.Value.File.Override }

// At returns the place that diagnostics give for the item.
func (n *Node) At() source.Span { return n.Header }

// Holds reports whether inner is written within the block n.
func (n *Node) Holds(inner *Node) bool {
	return n.File() == inner.File() && n.Value.Start <= inner.Value.Start && inner.Value.End <= n.Value.End
}

// Span returns the item from its name to its end.
func (n *Node) Span() source.Span { return n.File().Span(n.Header.Start, n.Value.End) }

// Expr returns the value that the argument has in the view.
func (n *Node) Expr() source.Span {
	if n.Computed.File != nil {
		return n.Computed
	}
	return n.Value
}

// Changed reports whether the item differs from its text.
func (n *Node) Changed() bool {
	if n.Computed.File != nil {
		return true
	}
	return n.Body != nil && n.Body.changed()
}

// Clone returns a copy that can be changed without changing n. The node must not have
// been opened, since the copy would share its Body.
func (n *Node) Clone() *Node {
	clone := *n
	return &clone
}

// Shell returns a block with the header of n and nothing in it.
func (n *Node) Shell() *Node {
	shell := n.Clone()
	shell.Body = &Body{Shell: true}
	return shell
}

// String returns the header as diagnostics show it.
func (n *Node) String() string {
	if n.Form != Block || !expr.IsName(n.Name) {
		return quote(n.Name)
	}
	words := []string{shorten(n.Name)}
	for _, label := range n.Labels {
		words = append(words, quote(label))
	}
	return strings.Join(words, " ")
}

func quote(name string) string { return strconv.Quote(shorten(name)) }

func shorten(name string) string {
	const most = 120
	if len(name) > most {
		return strings.ToValidUTF8(name[:most], "") + "..."
	}
	return name
}

// Filter returns the nodes for which keep is true, in a new slice.
func Filter(nodes []*Node, keep func(*Node) bool) (kept []*Node) {
	for _, n := range nodes {
		if keep(n) {
			kept = append(kept, n)
		}
	}
	return kept
}
