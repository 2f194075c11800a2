package hclmerge

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/inspect"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A Call is a module block.
type Call struct {
	Name string
	// Each of these is empty if the block lacks it, or computes it.
	Source, Version string
	// Each of these is the range of the argument's name, or else of the header.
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
			Name: c.Block.Labels[0], Source: textOf(c.Source), Version: textOf(c.Version),
			SourceRange: cmp.Or(c.Source, c.Block).Header.Range(), VersionRange: cmp.Or(c.Version, c.Block).Header.Range(),
		})
	}
	return calls
}

// An Installed module is one that "terraform init" has recorded for a call.
//
// Key is the names of the calls that lead to it, joined by dots, and is empty for
// the root module. Source and Version say what was installed. Dir is where it is,
// as the file spells it: absolute, or relative to the root module.
type Installed struct{ Key, Source, Version, Dir string }

// ParseInstalled returns the modules that the text of a modules.json lists, in its
// order. An empty file lists none, and is no error, since the engines accept it.
func ParseInstalled(text []byte) ([]Installed, error) {
	if len(text) == 0 {
		return nil, nil
	}
	var file struct{ Modules []Installed }
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("not a list of installed modules: %w", err)
	}
	return file.Modules, nil
}
