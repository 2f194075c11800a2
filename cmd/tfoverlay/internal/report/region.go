package report

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"sort"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
)

// moveRegion maps a region of SARIF, which may be missing. It returns the name of the file
// that the region is then in, without its directory.
func (r *sarifRun) moveRegion(region *node, file sarifFile) string {
	origin, moved := locate.Origin{Path: file.Path}, false
	// A region may give its place in up to three ways. The lines come last, so they decide
	// the file.
	for _, move := range []func(*node, locate.Reported) (locate.Origin, bool){r.moveChars, r.moveBytes, r.moveLinesOf} {
		if to, ok := move(region, file.Reported); ok {
			origin, moved = to, true
		}
	}
	if !moved && region.get("startLine") == nil {
		origin, _ = r.Locate(file.Reported)
	}
	return path.Base(filepath.ToSlash(origin.Path))
}

// linesOf returns the place that a region in a file gives by its lines and columns.
func (r *sarifRun) linesOf(region *node, at locate.Reported) locate.Reported {
	number := func(key string) int { return region.get(key).number() }
	at.Start = hcl.Pos{Line: number("startLine"), Column: number("startColumn")}
	at.End = hcl.Pos{Line: cmp.Or(number("endLine"), at.Start.Line), Column: number("endColumn")}
	at.Snippet = region.get("snippet", "text").text()
	// Trivy has no columns, and gives 1 for both. To any other tool, a region that ends at
	// column 1 ends before that line.
	if r.tool == "Trivy" && at.Start.Column == 1 && at.End.Column == 1 {
		at.Start.Column, at.End.Column = 0, 0
	}
	return at
}

func (r *sarifRun) moveLinesOf(region *node, at locate.Reported) (locate.Origin, bool) {
	if at = r.linesOf(region, at); at.Start.Line <= 0 {
		return locate.Origin{}, false
	}
	to, ok := r.Locate(at)
	if !ok {
		return locate.Origin{}, false
	}
	region.get("startLine").setNumber(to.Start.Line)
	if region.get("endLine") != nil || to.End.Line != to.Start.Line {
		region.put("endLine", encode(to.End.Line))
	}
	if at.Start.Column > 0 {
		region.get("startColumn").setNumber(to.Start.Column)
	}
	if at.End.Column > 0 {
		region.get("endColumn").setNumber(to.End.Column)
	}
	// The text on disk cannot take the snippet's place, since the tool may have masked a secret.
	if at.Snippet != "" && !bytes.Equal(r.index(r.ViewText(at)).lines(at.Start, at.End), r.index(r.DiskText(to)).lines(to.Start, to.End)) {
		region.remove("snippet")
	}
	return to, true
}

func (r *sarifRun) moveBytes(region *node, at locate.Reported) (locate.Origin, bool) {
	offset, length := region.get("byteOffset"), region.get("byteLength")
	to, ok := r.moveOffsets(at, offset, offset.number(), offset.number()+length.number())
	if ok {
		offset.setNumber(to.Start.Byte)
		length.setNumber(to.End.Byte - to.Start.Byte)
	}
	return to, ok
}

func (r *sarifRun) moveChars(region *node, at locate.Reported) (locate.Origin, bool) {
	offset, length := region.get("charOffset"), region.get("charLength")
	if offset == nil {
		return locate.Origin{}, false
	}
	view := r.index(r.ViewText(at))
	to, ok := r.moveOffsets(at, offset, view.byteOf(offset.number()), view.byteOf(offset.number()+length.number()))
	if ok {
		disk := r.index(r.DiskText(to))
		offset.setNumber(disk.charOf(to.Start.Byte))
		length.setNumber(disk.charOf(to.End.Byte) - disk.charOf(to.Start.Byte))
	}
	return to, ok
}

func (r *sarifRun) moveOffsets(at locate.Reported, offset *node, start, end int) (locate.Origin, bool) {
	if !offset.isNumber() || start < 0 || end <= 0 {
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
