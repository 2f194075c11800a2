package merge

import (
	"fmt"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A mergedBlock is a top-level block into which all its overrides have been folded.
type mergedBlock struct {
	base      *tree.Node
	overrides []*tree.Node
	scope     reader.Scope
}

// inOneBlock reports whether two items were written in the same block.
func (b mergedBlock) inOneBlock(x, y *tree.Node) bool {
	holdsBoth := func(block *tree.Node) bool { return block.Holds(x) && block.Holds(y) }
	return holdsBoth(b.base) || slices.ContainsFunc(b.overrides, holdsBoth)
}

// mergedItem returns the item that a block has in the view under a name that the
// language defines, such as count. It returns nil if the block has no such item.
func mergedItem(block *tree.Node, name string) *tree.Node {
	if nodes := block.Body.Group(tree.Meta(name)); len(nodes) > 0 {
		return nodes[len(nodes)-1]
	}
	return nil
}

// finish takes one of the steps that the rule table names.
func (m *merger) finish(step lang.Step, b mergedBlock) {
	switch step {
	case lang.KeepOneRepetition:
		m.keepOneRepetition(b)
	case lang.CheckSchema:
		checkSchema(m.read, b)
	case lang.CheckConnection:
		checkConnection(m.read, b)
	case lang.CheckActionConfig:
		checkActionConfig(m.read, b)
	case lang.ConvertDefault:
		convertDefault(m.read, b)
	case lang.CheckConst:
		checkConst(m.read, b)
	case lang.CheckVersion:
		checkVersion(m.read, b)
	default:
		panic(fmt.Sprint("the rule table has the unknown step ", step))
	}
}
