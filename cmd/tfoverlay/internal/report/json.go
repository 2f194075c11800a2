package report

import (
	"io"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/tidwall/gjson"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
)

// jsonFormats has the kinds of report in JSON. A document is of the first kind whose paths,
// in the syntax of gjson, are all there.
var jsonFormats = []struct {
	paths []string
	remap func(m *Mapper, root *node)
}{
	{[]string{"runs.#"}, mapSARIF},
	{[]string{"SchemaVersion", "ArtifactName"}, mapTrivy},
	{[]string{"issues.#", "errors.#"}, mapTFLint},
	{[]string{"check_type"}, mapCheckov},
	{[]string{"0.check_type"}, mapCheckov},
	{[]string{"valid", "diagnostics.#"}, mapValidate},
	{[]string{"vulnerabilities.#", "version"}, mapGitLabSAST},
	{[]string{"0.location.path"}, mapCodeQuality},
}

// jsonFormat returns the function that maps a document, or nil if its format is unknown.
func jsonFormat(text string) func(m *Mapper, root *node) {
formats:
	for _, f := range jsonFormats {
		for _, path := range f.paths {
			if !gjson.Get(text, path).Exists() {
				continue formats
			}
		}
		return f.remap
	}
	return nil
}

// mapJSON writes a valid JSON document, mapped. All that it does not map stays as it is,
// byte for byte. It reports whether the format is known.
func (m *Mapper) mapJSON(out io.StringWriter, text string) (known bool) {
	root := &node{raw: text}
	remap := jsonFormat(text)
	if remap != nil {
		remap(m, root)
	}
	// In any format, a string may be the name of a file or hold a path into the copy.
	root.write(func(part string) {
		for {
			start := strings.IndexByte(part, '"')
			if start < 0 {
				break
			}
			s := gjson.Parse(part[start:])
			raw := s.Raw
			if mapped := m.Scrub(m.rename(s.Str)); mapped != s.Str {
				raw = encode(mapped).raw
			}
			// The writer keeps any error for its next flush.
			_, _ = out.WriteString(part[:start])
			_, _ = out.WriteString(raw)
			part = part[start+len(s.Raw):]
		}
		_, _ = out.WriteString(part)
	})
	return remap != nil
}

// moveLines maps a path and two line numbers, each of which may be missing. From says
// where the path starts.
func (m *Mapper) moveLines(file, start, end *node, from locate.Reported) (locate.Origin, bool) {
	from.Path = file.text()
	origin, ok := m.Locate(atLines(from, start.number(), end.number()))
	if ok {
		file.setText(origin.Path)
		start.setNumber(origin.Start.Line)
		end.setNumber(origin.End.Line)
	}
	return origin, ok
}

// movePositions maps a path, and two objects that each have a line, a column and perhaps
// an offset. From says where the path starts.
func (m *Mapper) movePositions(file, start, end *node, from locate.Reported) (locate.Origin, bool) {
	from.Path = file.text()
	from.Start.Line, from.Start.Column = start.get("line").number(), start.get("column").number()
	from.End.Line, from.End.Column = end.get("line").number(), end.get("column").number()
	origin, ok := m.Locate(from)
	if ok {
		file.setText(origin.Path)
		for n, to := range map[*node]hcl.Pos{start: origin.Start, end: origin.End} {
			n.get("line").setNumber(to.Line)
			n.get("column").setNumber(to.Column)
			if to.Byte > 0 || to.Line == 1 && to.Column == 1 {
				n.get("byte").setNumber(to.Byte)
			}
		}
	}
	return origin, ok
}
