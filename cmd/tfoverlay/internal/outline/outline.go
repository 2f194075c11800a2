// Package outline finds the top-level blocks of a configuration file, and parses a block only when asked to. It is
// safe to use on any text, because it gives hcl's parser nothing that exceeds the limits of the merge.
package outline

import (
	"bytes"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Block is a top-level block that has not been parsed.
type Block struct {
	Type   string
	Labels []string
	// First and Last are the block's first and last line. Both are 0 for a block in a JSON file.
	First, Last int

	text source.Span
}

// Read returns the blocks of a file in either syntax. It reports false if the file has a syntax error, and may
// then have missed some blocks.
func Read(name string, text []byte) (blocks []Block, ok bool) {
	isJSON := path.Ext(name) == ".json"
	if isJSON {
		view, _ := hclmerge.Merge(map[string][]byte{"main.tf.json": text}, hclmerge.Options{Native: true})
		text, ok = view["main.tf.json.tf"]
		if !ok {
			return nil, false
		}
	}
	file := &source.File{Name: name, Text: text, Syntax: source.Native}
	fault := skim.Items(file.All(), func(item *skim.Item) {
		if !item.Block {
			return
		}
		b := Block{Type: string(text[item.Start:item.NameEnd]), text: file.Span(item.Start, item.End)}
		for _, label := range item.Labels {
			b.Labels = append(b.Labels, string(bytes.Trim(label.Bytes(), `"`)))
		}
		if !isJSON {
			b.First = file.Pos(item.Start).Line
			b.Last = file.Pos(item.End).Line
		}
		blocks = append(blocks, b)
	})
	return blocks, fault == nil
}

// Address returns how other blocks refer to b, such as aws_instance.web, module.db or var.size.
func (b Block) Address() string {
	labels := strings.Join(b.Labels, ".")
	switch {
	case b.Type == "resource":
		return labels
	case b.Type == "variable":
		return "var." + labels
	case labels == "":
		return b.Type
	}
	return b.Type + "." + labels
}

// Parse returns the body of b, or nil if b has a syntax error or is past a limit. The body's lines are
// those of the file, and its offsets count from the start of b.
func (b Block) Parse() *hclsyntax.Body {
	if b.text.File == nil || b.text.Len() > skim.MaxParsed || skim.Check(b.text) != nil {
		return nil
	}
	start := hcl.Pos{Line: max(b.First, 1), Column: 1}
	file, diags := hclsyntax.ParseConfig(append(b.text.Bytes(), '\n'), b.text.File.Name, start)
	body, ok := file.Body.(*hclsyntax.Body)
	if diags.HasErrors() || !ok || len(body.Blocks) != 1 {
		return nil
	}
	return body.Blocks[0].Body
}
