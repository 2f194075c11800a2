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

// moveRegion maps a SARIF region. A nil region stands for the whole file. It returns the base name of the
// file on disk that the mapped region is in.
func (r *sarifRun) moveRegion(region *jsonedit.Node, file sarifFile) string {
	origin := locate.Origin{Path: file.Path}
	moved := false
	// A region may give its place by characters, by bytes and by lines. The lines are mapped last, so they
	// decide the file.
	if to, ok := r.moveChars(region, file.Reported); ok {
		origin, moved = to, true
	}
	if to, ok := r.moveBytes(region, file.Reported); ok {
		origin, moved = to, true
	}
	if to, ok := r.moveLinesOf(region, file.Reported); ok {
		origin, moved = to, true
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
	// By the standard, a region that ends at column 1 excludes its last line. A scanner without columns means
	// whole lines, so its columns are dropped.
	if r.habits.HasNoColumns && at.Start.Column == 1 && at.End.Column == 1 {
		at.Start.Column, at.End.Column = 0, 0
	}
	return at
}

// moveLinesOf maps the lines and columns of a region, and reports whether it could.
func (r *sarifRun) moveLinesOf(region *jsonedit.Node, at locate.Reported) (locate.Origin, bool) {
	at = r.linesOf(region, at)
	if at.Start.Line <= 0 {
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
	// A snippet that differs from the text on disk is dropped. Quoting the disk in its place could reveal a secret
	// that the scanner has masked.
	if at.Snippet != "" && !r.hasSameLines(at, to) {
		region.Remove("snippet")
	}
	return to, true
}

// hasSameLines reports whether the lines of a place in the view have the same text as the lines of its origin.
func (r *sarifRun) hasSameLines(at locate.Reported, origin locate.Origin) bool {
	inView := r.index(r.ViewText(at)).lines(at.Start, at.End)
	onDisk := r.index(r.DiskText(origin)).lines(origin.Start, origin.End)
	return bytes.Equal(inView, onDisk)
}

// moveBytes maps the byteOffset and byteLength of a region, and reports whether it could.
func (r *sarifRun) moveBytes(region *jsonedit.Node, at locate.Reported) (locate.Origin, bool) {
	offset, length := region.Get("byteOffset"), region.Get("byteLength")
	to, ok := r.locateOffsets(at, offset, offset.Number(), offset.Number()+length.Number())
	if ok {
		offset.SetNumber(to.Start.Byte)
		length.SetNumber(to.End.Byte - to.Start.Byte)
	}
	return to, ok
}

// moveChars maps the charOffset and charLength of a region, and reports whether it could.
func (r *sarifRun) moveChars(region *jsonedit.Node, at locate.Reported) (locate.Origin, bool) {
	offset, length := region.Get("charOffset"), region.Get("charLength")
	if offset == nil {
		return locate.Origin{}, false
	}
	view := r.index(r.ViewText(at))
	start := view.byteOf(offset.Number())
	end := view.byteOf(offset.Number() + length.Number())
	to, ok := r.locateOffsets(at, offset, start, end)
	if ok {
		disk := r.index(r.DiskText(to))
		offset.SetNumber(disk.charOf(to.Start.Byte))
		length.SetNumber(disk.charOf(to.End.Byte) - disk.charOf(to.Start.Byte))
	}
	return to, ok
}

// locateOffsets returns the origin of the bytes from start to end. It reports false if the region's offset
// property is missing or is not a number.
func (r *sarifRun) locateOffsets(at locate.Reported, offset *jsonedit.Node, start, end int) (locate.Origin, bool) {
	if !offset.IsNumber() || start < 0 || end <= 0 {
		return locate.Origin{}, false
	}
	at.Start, at.End = hcl.Pos{Byte: start}, hcl.Pos{Byte: end}
	return r.Locate(at)
}

// An indexedText is the text of a file, with the byte offsets of its lines and characters. Both lists of
// offsets end with the size of the file.
type indexedText struct {
	text   []byte
	starts []int // the offset of each line
	chars  []int // the offset of each character, or nil until indexChars is called
}

// A textKey identifies a text by the address of its first byte. This works because the resolver returns the same
// slice each time for one file.
type textKey *byte

// index returns the index of a text from the resolver. Each text is indexed only once.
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

// lines returns the whole lines from start to end, without the last line break. It returns nil if the file has no
// such lines.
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

// byteOf converts a character offset to a byte offset. It returns -1 for an offset outside the file.
func (t *indexedText) byteOf(char int) int {
	if char < 0 || char >= len(t.indexChars()) {
		return -1
	}
	return t.chars[char]
}

// charOf converts a byte offset to a character offset.
func (t *indexedText) charOf(offset int) int { return sort.SearchInts(t.indexChars(), offset) }
