package inspect

import (
	"bytes"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Call is a module block. Source or Version is nil if the block lacks that argument.
type Call struct{ Block, Source, Version *tree.Node }

// CallsIn returns the module blocks of a file. It skips any text that is malformed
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
	isSourceOrVersion := func(key []byte) bool { return string(key) == "source" || string(key) == "version" }
	r := reader.New(reader.Config{})
	for _, block := range r.WantedBlocks(f, isModule) {
		call := Call{Block: block}
		arguments, _ := block.Select(isSourceOrVersion)
		for _, n := range arguments {
			if n.Form == tree.Block || n.Value.Len() > skim.Harmless {
				continue
			}
			if n.Name == "source" {
				call.Source = n
			} else {
				call.Version = n
			}
		}
		calls = append(calls, call)
	}
	return calls
}
