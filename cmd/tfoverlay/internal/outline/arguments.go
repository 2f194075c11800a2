package outline

import (
	"path"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// Arguments returns the text of the value of each top-level argument in a file of either syntax, such as a tfvars
// file. It leaves out the arguments after a syntax error.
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

// Blank overwrites an argument with spaces, and keeps its line breaks so that no line moves. The argument is from
// the result of [Block.Parse], and text is a copy of the native file that b is in.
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
	// If the line holds a whole block, the added brace is a syntax error, but the block is still read.
	blocks, _ := Read("", []byte(line+"\n}\n"))
	if len(blocks) != 1 {
		return ""
	}
	return blocks[0].Address()
}
