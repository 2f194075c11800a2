package reader

import (
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A Spelling has the items of one name that an override replaces. If the base wrote
// "disk { size = 1 }", the Spelling shows that disk is a block and size an argument, which
// an override in JSON does not say. A nil Spelling is valid, and knows nothing.
type Spelling struct {
	nodes []*tree.Node
	inner map[string]*Spelling // worked out on first use
}

// SpellingOf returns the spelling of the items that an override replaces.
func SpellingOf(replaced []*tree.Node) *Spelling { return &Spelling{nodes: replaced} }

// Peers returns the replaced items.
func (s *Spelling) Peers() []*tree.Node {
	if s == nil {
		return nil
	}
	return s.nodes
}

// Of returns the spelling of a group within the replaced blocks.
func (s *Spelling) Of(id tree.Group) *Spelling {
	if s == nil || id.Meta {
		return nil
	}
	if s.inner == nil {
		s.inner = map[string]*Spelling{}
		for _, block := range s.nodes {
			s.learn(block)
		}
	}
	return s.inner[id.Name]
}

// learn adds the items of a native block to s.inner. A dynamic block counts as the blocks
// that it makes: its label is their name, and its content block has their items.
func (s *Spelling) learn(block *tree.Node) {
	if block.JSON() || block.Form != tree.Block {
		return
	}
	items, _ := block.Items() // If there is a syntax error, the items before it are enough.
	if lang.IsDynamic(block) {
		for _, n := range items {
			if n.Name == "content" {
				s.learn(n)
			}
		}
		return
	}
	for _, n := range items {
		name := n.Name
		if lang.IsDynamic(n) {
			name = n.Labels[0]
		}
		if s.inner[name] == nil {
			s.inner[name] = &Spelling{}
		}
		s.inner[name].nodes = append(s.inner[name].nodes, n)
	}
}
