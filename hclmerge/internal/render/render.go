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
	// Omit holds the comments that must not come along from override files.
	Omit  waiver.Set
	Limit int // bytes of text, or 0 for no limit
	// Errors gathers the values that could not be converted.
	Errors []*expr.Error

	out    *source.Buffer
	layout expr.Layout
}

// Render returns the primary with its top-level blocks as they are now, and the
// added ones at its end. Changed must be in the order of the file, and be all its
// blocks if a JSON primary is written in native syntax. It returns nil if the text
// would pass the limit.
func (r *Renderer) Render(changed, added []*tree.Node) *source.Buffer {
	const roomPerBlock = 128
	r.out = source.NewBuffer(len(r.Primary.Text) + roomPerBlock*(len(changed)+len(added)))
	r.layout = layoutOf(r.Primary)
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
	opened := false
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
		opened = indent == "" && (bytes.HasSuffix(text, []byte("{")) || f.JSON() && bytes.HasSuffix(text, []byte("[")))
	}
	return l
}

func indentation(line []byte) string {
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// indentBefore returns the indentation of s, if s starts its line.
func indentBefore(s source.Span) (string, bool) {
	before := bytes.TrimRight(s.File.Text[:s.Start], " \t")
	return string(s.File.Text[len(before):s.Start]), len(before) == 0 || before[len(before)-1] == '\n'
}
