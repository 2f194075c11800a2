// Package render writes a changed tree as text in a syntax that the caller names.
// It copies all that it can, and every byte that it writes keeps its origin.
package render

import (
	"bytes"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/eval"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Renderer writes the view of one primary.
type Renderer struct {
	Primary   *source.File
	Syntax    source.Syntax // of the view
	Evaluator *eval.Evaluator
	// Omit holds the comments of override files that must stay out of the view.
	Omit  waiver.Set
	Limit int // the most bytes to write, or 0 for no limit
	// Errors gathers the values that could not be converted.
	Errors []*expr.Error

	out    *source.Buffer
	layout expr.Layout
}

// Render returns the text of the primary, with the changed top-level blocks as they are now,
// and the added blocks at the end. It returns nil if the text would pass the limit.
//
// The changed blocks must be in the order of the file. If a JSON primary is written in native
// syntax, they must be all of the file's blocks.
func (r *Renderer) Render(changed, added []*tree.Node) *source.Buffer {
	const roomPerBlock = 128
	r.out = source.NewBuffer(len(r.Primary.Text) + roomPerBlock*(len(changed)+len(added)))
	r.layout = layoutOf(r.Primary)
	// An empty primary has no layout of its own, so it takes the layout of the override.
	if len(r.Primary.Text) == 0 && len(added) > 0 && !added[0].JSON() {
		r.layout = layoutOf(added[0].File())
	}
	complete := r.out.Fill(r.Limit, func() {
		switch {
		case r.Syntax == source.JSON:
			r.jsonFile(changed, added)
		case r.Primary.JSON():
			r.layout.Unit = "  "
			r.convertedFile(slices.Concat(changed, added))
		default:
			r.nativeFile(changed, added)
		}
	})
	if !complete {
		return nil
	}
	return r.out
}

// layoutOf takes the line end from the first line of f, and the indentation from
// the first line that follows an opening bracket.
func layoutOf(f *source.File) expr.Layout {
	l := expr.Layout{EOL: "\n", Unit: "  "}
	if first, _, ok := bytes.Cut(f.Text, []byte("\n")); ok && bytes.HasSuffix(first, []byte("\r")) {
		l.EOL = "\r\n"
	}
	opened := false // The previous line is not indented, and ends in an opening bracket.
	for line := range bytes.Lines(f.Text) {
		text := bytes.TrimSpace(line)
		if len(text) == 0 {
			continue
		}
		indent := indentation(line)
		if opened && indent != "" {
			l.Unit = indent
			break
		}
		opensObject := bytes.HasSuffix(text, []byte("{"))
		opensArray := f.JSON() && bytes.HasSuffix(text, []byte("["))
		opened = indent == "" && (opensObject || opensArray)
	}
	return l
}

func indentation(line []byte) string {
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// indentBefore returns the spaces and tabs before s, and whether s is the first text on its line.
func indentBefore(s source.Span) (indent string, startsLine bool) {
	before := bytes.TrimRight(s.File.Text[:s.Start], " \t")
	indent = string(s.File.Text[len(before):s.Start])
	startsLine = len(before) == 0 || before[len(before)-1] == '\n'
	return indent, startsLine
}
