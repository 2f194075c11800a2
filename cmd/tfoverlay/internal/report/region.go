package report

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"sort"

	"github.com/hashicorp/hcl/v2"
	"github.com/tailscale/hujson"
)

// moveRegion maps a region of SARIF, which may be missing. It returns the name of
// the file that the region is then in, without its directory.
func (r *sarifRun) moveRegion(region node, file sarifFile) string {
	var origin place
	moved := false
	// A region may give its place in up to three ways. The lines come last, and so
	// have the say on the file.
	for _, move := range []func(node, place) (place, bool){r.moveChars, r.moveBytes, r.moveLinesOf} {
		if to, ok := move(region, file.place); ok {
			origin, moved = to, true
		}
	}
	if !moved {
		origin, _ = r.move(file.place)
	}
	return path.Base(filepath.ToSlash(origin.path))
}

func (r *sarifRun) moveLinesOf(region node, at place) (place, bool) {
	number := func(key string) int { return region.get(key).number() }
	at.Start = hcl.Pos{Line: number("startLine"), Column: number("startColumn")}
	at.End = hcl.Pos{Line: cmp.Or(number("endLine"), at.Start.Line), Column: number("endColumn")}
	// Trivy has no columns, and gives 1 for both. To any other tool, a region that
	// ends at column 1 ends before that line.
	if r.tool == "Trivy" && at.Start.Column == 1 && at.End.Column == 1 {
		at.Start.Column, at.End.Column = 0, 0
	}
	if at.Start.Line <= 0 {
		return at, false
	}
	to, ok := r.move(at)
	if !ok {
		return at, false
	}
	region.get("startLine").setNumber(to.Start.Line)
	if region.get("endLine").exists() || to.End.Line != to.Start.Line {
		region.put("endLine", hujson.Int(int64(to.End.Line)))
	}
	if at.Start.Column > 0 {
		region.get("startColumn").setNumber(to.Start.Column)
	}
	if at.End.Column > 0 {
		region.get("endColumn").setNumber(to.End.Column)
	}
	return to, true
}

func (r *sarifRun) moveBytes(region node, at place) (place, bool) {
	offset, length := region.get("byteOffset"), region.get("byteLength")
	to, ok := r.moveOffsets(at, offset, offset.number(), offset.number()+length.number())
	if ok {
		offset.setNumber(to.Start.Byte)
		length.setNumber(to.End.Byte - to.Start.Byte)
	}
	return to, ok
}

func (r *sarifRun) moveChars(region node, at place) (place, bool) {
	offset, length := region.get("charOffset"), region.get("charLength")
	if !offset.exists() {
		return at, false
	}
	name := r.find(at.path, at.base)[0]
	view := r.charsOf("view:"+name, func() ([]byte, error) { return r.View.ReadFile(name) })
	to, ok := r.moveOffsets(at, offset, view.byteOf(offset.number()), view.byteOf(offset.number()+length.number()))
	if ok {
		disk := r.charsOf("disk:"+to.Filename, func() ([]byte, error) { return os.ReadFile(r.onDisk(to.Filename)) })
		offset.setNumber(disk.charOf(to.Start.Byte))
		length.setNumber(disk.charOf(to.End.Byte) - disk.charOf(to.Start.Byte))
	}
	return to, ok
}

func (r *sarifRun) moveOffsets(at place, offset node, start, end int) (place, bool) {
	if offset.kind() != '0' || start < 0 || end <= 0 {
		return at, false
	}
	at.Start, at.End = hcl.Pos{Byte: start}, hcl.Pos{Byte: end}
	return r.move(at)
}

// chars has the offset in bytes of each character of a file, and of its end.
type chars []int

func (r *sarifRun) charsOf(key string, read func() ([]byte, error)) chars {
	if r.chars[key] == nil {
		text, _ := read() // A file that has gone is as good as empty.
		for i := range string(text) {
			r.chars[key] = append(r.chars[key], i)
		}
		r.chars[key] = append(r.chars[key], len(text))
	}
	return r.chars[key]
}

// byteOf returns -1 for a character that the file does not have.
func (c chars) byteOf(char int) int {
	if char < 0 || char >= len(c) {
		return -1
	}
	return c[char]
}

func (c chars) charOf(offset int) int { return sort.SearchInts(c, offset) }
