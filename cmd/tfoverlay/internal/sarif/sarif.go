// Package sarif rewrites a SARIF log about an exported view into one about the
// files on disk.
package sarif

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// A Mapper knows where an export is, and what it is of.
type Mapper struct {
	View *overlayfs.FS
	Root string // the real directory that View shows
	Copy string // the export, whose parent has a name that is in no other path
	Dir  string // where the tool ran, as a path in View
}

// Map returns log with every location moved to its origin and no path into the
// export left. All else is as it was, but for white space.
func (m Mapper) Map(log []byte) ([]byte, error) {
	log = bytes.TrimPrefix(log, []byte("\ufeff"))
	if len(bytes.TrimSpace(log)) == 0 {
		return nil, errors.New("there is none; have the command write its report to standard output")
	}
	if err := json.Unmarshal(log, new(json.RawMessage)); err != nil {
		return nil, err
	}
	doc := parse(log)
	runs := doc.get("runs")
	if runs == nil || runs.open != '[' {
		return nil, errors.New(`it has no "runs"`)
	}
	for _, run := range runs.members {
		// Trivy repeats a location's path as its message.
		var echoes []*value
		run.walk(func(v *value) {
			if uri := uriOf(v); uri != nil && uri.text() == v.get("message").get("text").text() {
				echoes = append(echoes, v)
			}
			if v.get("artifactLocation") != nil {
				m.relocate(v, run.value)
			}
		})
		for _, location := range echoes {
			location.get("message").set("text", uriOf(location).raw)
		}
	}
	m.scrub(doc)
	var out bytes.Buffer
	err := json.Indent(&out, doc.appendTo(nil), "", "  ")
	return append(out.Bytes(), '\n'), err
}

func uriOf(location *value) *value {
	if uri := location.get("physicalLocation").get("artifactLocation").get("uri"); uri.text() != "" {
		return uri
	}
	return nil
}

// relocate moves a physical location to its origin.
func (m Mapper) relocate(location, run *value) {
	artifact := location.get("artifactLocation")
	named := artifact
	if named.get("uri") == nil {
		named = run.get("artifacts").at(artifact.get("index")).get("location")
	}
	uri := named.get("uri").text()
	name, ok := m.find(uri, baseOf(named, run))
	if !ok {
		return
	}
	region := location.get("region")
	if region == nil {
		if _, err := os.Lstat(filepath.Join(m.Root, filepath.FromSlash(name))); err == nil {
			return
		}
		// A home file that only the view has stands for its first origin.
		region = parse([]byte(`{"startLine": 1}`))
	}
	file, ok := m.moveRegion(region, name)
	if !ok {
		return
	}
	if context := location.get("contextRegion"); context != nil {
		if other, _ := m.moveRegion(context, name); other != file {
			location.remove("contextRegion")
		}
	}
	if file != name {
		// An origin is always in the same directory, but is another artifact.
		artifact.set("uri", quote(rename(uri, path.Base(file), run)))
		if id := named.get("uriBaseId"); id != nil {
			artifact.set("uriBaseId", id.raw)
		}
		artifact.remove("index")
	}
}

// moveRegion moves a region of the named file, and returns the file it is in now.
func (m Mapper) moveRegion(region *value, name string) (string, bool) {
	number := func(key string) int { n, _ := region.get(key).number(); return n }
	r := hcl.Range{
		Filename: name,
		Start:    hcl.Pos{Line: number("startLine"), Column: number("startColumn")},
		End:      hcl.Pos{Line: cmp.Or(number("endLine"), number("startLine")), Column: number("endColumn")},
	}
	// Trivy has no columns, and gives 1 for both.
	if r.Start.Column == 1 && r.End.Column == 1 {
		r.Start.Column, r.End.Column = 0, 0
	}
	offset, length := "byteOffset", "byteLength"
	if region.get(offset) == nil {
		offset, length = "charOffset", "charLength" // The same, in ASCII.
	}
	if r.Start.Line <= 0 {
		if region.get(offset) == nil {
			return "", false
		}
		r.Start, r.End = hcl.Pos{Byte: number(offset)}, hcl.Pos{Byte: number(offset) + number(length)}
	}
	origin, err := m.View.Origin(r)
	if err != nil || origin == r {
		return name, err == nil
	}
	if r.Start.Line <= 0 {
		region.setNumber(offset, origin.Start.Byte)
		region.setNumber(length, origin.End.Byte-origin.Start.Byte)
		return origin.Filename, true
	}
	region.remove("byteOffset", "byteLength", "charOffset", "charLength")
	region.setNumber("startLine", origin.Start.Line)
	if region.get("endLine") != nil || origin.End.Line != origin.Start.Line {
		region.setNumber("endLine", origin.End.Line)
	}
	if r.Start.Column > 0 {
		region.setNumber("startColumn", origin.Start.Column)
	}
	if r.End.Column > 0 {
		region.setNumber("endColumn", origin.End.Column)
	}
	return origin.Filename, true
}
