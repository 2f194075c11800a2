package reader

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// EscapeGroup is the group of the "_" blocks.
var EscapeGroup = tree.Meta(lang.Escape)

// A Group is the items of one block that replace, or are replaced, together.
type Group struct {
	ID    tree.Group
	Rule  *lang.Rule
	Nodes []*tree.Node
	// Escape is the "_" block that the nodes must stay in, if any.
	Escape *tree.Node
}

// Clone returns a group whose nodes can be changed without changing the nodes of g.
func (g Group) Clone() Group {
	g.Nodes = slices.Clone(g.Nodes)
	for i, n := range g.Nodes {
		g.Nodes[i] = n.Clone()
	}
	return g
}

// A GroupList sorts items into groups, in order of first mention.
type GroupList struct {
	Groups []Group
	index  map[tree.Group]int
}

// Nodes returns the items of one group, or nil if the list has none.
func (l *GroupList) Nodes(id tree.Group) []*tree.Node {
	if i, ok := l.find(id); ok {
		return l.Groups[i].Nodes
	}
	return nil
}

// find returns the position of a group in l.Groups. It searches a short list directly, and
// keeps a map for a long list.
func (l *GroupList) find(id tree.Group) (int, bool) {
	const short = 16
	if len(l.Groups) <= short {
		i := slices.IndexFunc(l.Groups, func(g Group) bool { return g.ID == id })
		return i, i >= 0
	}
	if l.index == nil {
		l.index = map[tree.Group]int{}
	}
	for i := len(l.index); i < len(l.Groups); i++ {
		l.index[l.Groups[i].ID] = i
	}
	i, ok := l.index[id]
	return i, ok
}

// Add puts n in its group, and returns that group. The pointer is valid until the next Add.
func (l *GroupList) Add(n *tree.Node, sc Scope) *Group {
	rule, id := sc.Rule.Classify(n)
	if rule == lang.Dynamic {
		rule = lang.ProviderItem // A dynamic block counts as the blocks that it makes.
	}
	i, ok := l.find(id)
	if !ok {
		i = len(l.Groups)
		l.Groups = append(l.Groups, Group{ID: id, Rule: rule})
	}
	l.Groups[i].Nodes = append(l.Groups[i].Nodes, n)
	return &l.Groups[i]
}
