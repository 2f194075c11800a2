package merge

import (
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A spelling is the items of one name that an override replaces. They, and the
// items within them, show which names are blocks. It may be nil.
type spelling struct {
	nodes []*tree.Node
	inner map[string]*spelling // worked out on first use
}

func (s *spelling) peers() []*tree.Node {
	if s == nil {
		return nil
	}
	return s.nodes
}

// of returns the spelling of a group within these blocks.
func (s *spelling) of(id tree.Group) *spelling {
	if s == nil || id.Meta {
		return nil
	}
	if s.inner == nil {
		s.inner = map[string]*spelling{}
		for _, block := range s.nodes {
			s.learn(block)
		}
	}
	return s.inner[id.Name]
}

func (s *spelling) learn(block *tree.Node) {
	if block.JSON() || block.Form != tree.Block {
		return
	}
	items, _ := block.Items() // What was skimmed before an error will do.
	for _, n := range items {
		name := n.Name
		switch {
		case lang.IsDynamic(block):
			if name == "content" {
				s.learn(n)
			}
			continue
		case lang.IsDynamic(n):
			name = n.Labels[0]
		}
		if s.inner[name] == nil {
			s.inner[name] = &spelling{}
		}
		s.inner[name].nodes = append(s.inner[name].nodes, n)
	}
}
