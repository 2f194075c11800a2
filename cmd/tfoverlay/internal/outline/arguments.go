package outline

import (
	"path"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// Arguments returns the text of each top-level argument of a file in either syntax, such as a tfvars
// file. It leaves out those after a fault.
func Arguments(name string, text []byte) map[string][]byte {
	values := map[string][]byte{}
	if path.Ext(name) == ".json" {
		root, fault := skim.Root(&source.File{Name: name, Text: text, Syntax: source.JSON})
		if fault != nil || !skim.IsObject(root) {
			return values
		}
		for member := range skim.Members(root) {
			values[skim.Unquote(member.Key)] = member.Value.Bytes()
		}
		return values
	}
	file := &source.File{Name: name, Text: text, Syntax: source.Native}
	_ = skim.Items(file.All(), func(item *skim.Item) {
		if !item.Block {
			values[string(text[item.Start:item.NameEnd])] = text[item.Value:item.End]
		}
	})
	return values
}

// Blank overwrites an argument in the parsed body of b with spaces, in a copy of the text of b's native
// file. No line moves.
func (b Block) Blank(argument *hclsyntax.Attribute, text []byte) {
	blanked := argument.Range().SliceBytes(text[b.text.Start:])
	for i, c := range blanked {
		if c != '\n' && c != '\r' {
			blanked[i] = ' '
		}
	}
}

// AddressInHeader returns the address of the block that a line starts, or "".
func AddressInHeader(line string) string {
	blocks, _ := Read("", []byte(line+"\n}\n")) // A block on one line leaves the brace over, which is a fault.
	if len(blocks) != 1 {
		return ""
	}
	return blocks[0].Address()
}
