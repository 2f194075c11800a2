package inspect

import (
	"bytes"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Call is a module block. An argument that it lacks is nil.
type Call struct{ Block, Source, Version *tree.Node }

// CallsIn returns the module blocks of a file. It passes over what is malformed
// or past a limit.
func CallsIn(f *source.File) (calls []Call) {
	const name = "module"
	if len(f.Text) > skim.MaxPrimary || !bytes.Contains(f.Text, []byte(name)) {
		return nil
	}
	isModule := func(header []byte) bool {
		first, _, _ := bytes.Cut(header, []byte(tree.Separator))
		return string(first) == name
	}
	for _, block := range reader.New(reader.Config{}).WantedBlocks(f, isModule) {
		call := Call{Block: block}
		arguments, _ := block.Select(func(key []byte) bool { return string(key) == "source" || string(key) == "version" })
		for _, n := range arguments {
			switch {
			case n.Form == tree.Block || n.Value.Len() > skim.Harmless:
			case n.Name == "source":
				call.Source = n
			default:
				call.Version = n
			}
		}
		calls = append(calls, call)
	}
	return calls
}
