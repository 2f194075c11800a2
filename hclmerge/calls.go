package hclmerge

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/inspect"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Call is a module block.
type Call struct {
	Name string
	// Source and Version are empty if the block lacks the argument, or computes its value.
	Source, Version string
	// SourceRange and VersionRange cover the argument's name. If the block lacks the argument, they
	// cover the block's header.
	SourceRange, VersionRange hcl.Range
}

// Calls returns the module blocks in one file, which is usually from a view. It
// is far quicker than a parse, is safe on any text, and passes over what is
// malformed.
func Calls(filename string, text []byte) (calls []Call) {
	textOf := func(n *tree.Node) string {
		if n == nil {
			return ""
		}
		return lang.Text(lang.Expression(n))
	}
	for _, c := range inspect.CallsIn(&source.File{Name: filename, Text: text, Syntax: modfile.SyntaxOf(filename)}) {
		calls = append(calls, Call{
			Name:         c.Block.Labels[0],
			Source:       textOf(c.Source),
			Version:      textOf(c.Version),
			SourceRange:  cmp.Or(c.Source, c.Block).Header.Range(),
			VersionRange: cmp.Or(c.Version, c.Block).Header.Range(),
		})
	}
	return calls
}
