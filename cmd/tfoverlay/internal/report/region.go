package report

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"sort"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
)

// moveRegion maps a region of SARIF, which may be missing. It returns the name of the file
// that the region is then in, without its directory.
func (r *sarifRun) moveRegion(region *jsonedit.Node, file sarifFile) string {
	origin, moved := locate.Origin{Path: file.Path}, false
	// A region may give its place in up to three ways. The lines come last, so they decide
	// the file.
	for _, move := range []func(*jsonedit.Node, locate.Reported) (locate.Origin, bool){r.moveChars, r.moveBytes, r.moveLinesOf} {
		if to, ok := move(region, file.Reported); ok {
			origin, moved = to, true
		}
	}
	if !moved && region.Get("startLine") == nil {
		origin, _ = r.Locate(file.Reported)
	}
	return path.Base(filepath.ToSlash(origin.Path))
}

// linesOf returns the place that a region in a file gives by its lines and columns.
func (r *sarifRun) linesOf(region *jsonedit.Node, at locate.Reported) locate.Reported {
	number := func(key string) int { return region.Get(key).Number() }
	at.Start = hcl.Pos{Line: number("startLine"), Column: number("startColumn")}
	at.End = hcl.Pos{Line: cmp.Or(number("endLine"), at.Start.Line), Column: number("endColumn")}
	at.Snippet = region.Get("snippet", "text").Text()
	// By the standard, a region that ends at column 1 ends before that line.
	if r.habits.HasNoColumns && at.Start.Column == 1 && at.End.Column == 1 {
		at.Start.Column, at.End.Column = 0, 0
	}
	return at
}

func (r *sarifRun) moveLinesOf(region *jsonedit.Node, at locate.Reported) (locate.Origin, bool) {
	if at = r.linesOf(region, at); at.Start.Line <= 0 {
		return locate.Origin{}, false
	}
	to, ok := r.Locate(at)
	if !ok {
		return locate.Origin{}, false
	}
	region.Get("startLine").SetNumber(to.Start.Line)
	if region.Get("endLine") != nil || to.End.Line != to.Start.Line {
		region.Put("endLine", jsonedit.Encode(to.End.Line))
	}
	if at.Start.Column > 0 {
		region.Get("startColumn").SetNumber(to.Start.Column)
	}
	if at.End.Column > 0 {
		region.Get("endColumn").SetNumber(to.End.Column)
	}
	// The text on disk cannot take the snippet's place, since the tool may have masked a secret.
	if at.Snippet != "" && !bytes.Equal(r.index(r.ViewText(at)).lines(at.Start, at.End), r.index(r.DiskText(to)).lines(to.Start, to.End)) {
		region.Remove("snippet")
	}
	return to, true
}

func (r *sarifRun) moveBytes(region *jsonedit.Node, at locate.Reported) (locate.Origin, bool) {
	offset, length := region.Get("byteOffset"), region.Get("byteLength")
	to, ok := r.moveOffsets(at, offset, offset.Number(), offset.Number()+length.Number())
	if ok {
		offset.SetNumber(to.Start.Byte)
		length.SetNumber(to.End.Byte - to.Start.Byte)
	}
	return to, ok
}

func (r *sarifRun) moveChars(region *jsonedit.Node, at locate.Reported) (locate.Origin, bool) {
	offset, length := region.Get("charOffset"), region.Get("charLength")
	if offset == nil {
		return locate.Origin{}, false
	}
	view := r.index(r.ViewText(at))
	to, ok := r.moveOffsets(at, offset, view.byteOf(offset.Number()), view.byteOf(offset.Number()+length.Number()))
	if ok {
		disk := r.index(r.DiskText(to))
		offset.SetNumber(disk.charOf(to.Start.Byte))
		length.SetNumber(disk.charOf(to.End.Byte) - disk.charOf(to.Start.Byte))
	}
	return to, ok
}

func (r *sarifRun) moveOffsets(at locate.Reported, offset *jsonedit.Node, start, end int) (locate.Origin, bool) {
	if !offset.IsNumber() || start < 0 || end <= 0 {
		return locate.Origin{}, false
	}
	at.Start, at.End = hcl.Pos{Byte: start}, hcl.Pos{Byte: end}
	return r.Locate(at)
}

// An indexedText is a file with the offsets of its lines and, once they are needed, of its
// characters. Both lists end with the size of the file.
type indexedText struct {
	text          []byte
	starts, chars []int
}

// A textKey is the first byte of a text that the resolver keeps.
type textKey *byte

func (r *sarifRun) index(text []byte) *indexedText {
	if len(text) == 0 {
		return &indexedText{}
	}
	if r.texts[&text[0]] == nil {
		starts := []int{0}
		for line := range bytes.Lines(text) {
			starts = append(starts, starts[len(starts)-1]+len(line))
		}
		r.texts[&text[0]] = &indexedText{text: text, starts: starts}
	}
	return r.texts[&text[0]]
}

// lines returns the whole lines between two positions, or nil if there are none such.
func (t *indexedText) lines(start, end hcl.Pos) []byte {
	last := min(end.Line, len(t.starts)-1)
	if start.Line < 1 || last < start.Line {
		return nil
	}
	return bytes.TrimRight(t.text[t.starts[start.Line-1]:t.starts[last]], "\r\n")
}

func (t *indexedText) indexChars() []int {
	if t.chars == nil {
		for i := range string(t.text) {
			t.chars = append(t.chars, i)
		}
		t.chars = append(t.chars, len(t.text))
	}
	return t.chars
}

// byteOf returns -1 for a character that the file does not have.
func (t *indexedText) byteOf(char int) int {
	if char < 0 || char >= len(t.indexChars()) {
		return -1
	}
	return t.chars[char]
}

func (t *indexedText) charOf(offset int) int { return sort.SearchInts(t.indexChars(), offset) }
