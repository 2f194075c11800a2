package report

import (
	"io"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/tidwall/gjson"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
)

// jsonFormat returns the function that maps a document, or nil if the format is unknown. SARIF is tried first,
// because it is the most common. GitLab's formats are tried last, because they have the fewest properties to
// recognise them by.
func (m *Mapper) jsonFormat(text string) func(m *Mapper, root *jsonedit.Node) {
	formats := []JSONFormat{{Has: []string{"runs.#"}, Map: mapSARIF}}
	for _, reporter := range implementing[JSONReporter](m.Scanners) {
		formats = append(formats, reporter.JSONFormats()...)
	}
	formats = append(formats,
		JSONFormat{Has: []string{"vulnerabilities.#", "version"}, Map: mapGitLabSAST},
		JSONFormat{Has: []string{"0.location.path"}, Map: mapCodeQuality},
	)
	isMissing := func(path string) bool { return !gjson.Get(text, path).Exists() }
	for _, f := range formats {
		if !slices.ContainsFunc(f.Has, isMissing) {
			return f.Map
		}
	}
	return nil
}

// mapJSON maps a valid JSON document and writes the result. Text that needs no mapping is kept byte for byte.
// mapJSON reports whether the format is known.
func (m *Mapper) mapJSON(out io.StringWriter, text string) (known bool) {
	root := jsonedit.Of(text)
	remap := m.jsonFormat(text)
	if remap != nil {
		remap(m, root)
	}
	root.Write(func(part string) { m.writeWithPathsMapped(out, part) })
	return remap != nil
}

// writeWithPathsMapped writes a part of a JSON document, and maps the paths in its strings. In any format,
// a string may be the name of a file or hold a path into the copy. The part must not end within a string.
//
// Write errors are ignored, because the buffered writer returns them again when it is flushed.
func (m *Mapper) writeWithPathsMapped(out io.StringWriter, part string) {
	for {
		start := strings.IndexByte(part, '"')
		if start < 0 {
			break
		}
		s := gjson.Parse(part[start:])
		raw := s.Raw
		if mapped := m.Scrub(m.Rename(s.Str)); mapped != s.Str {
			raw = jsonedit.Encode(mapped).JSON()
		}
		_, _ = out.WriteString(part[:start])
		_, _ = out.WriteString(raw)
		part = part[start+len(s.Raw):]
	}
	_, _ = out.WriteString(part)
}

// MoveLines maps a path and two line numbers, each of which may be missing. The argument from says where the path
// starts.
func (m *Mapper) MoveLines(file, start, end *jsonedit.Node, from locate.Reported) (locate.Origin, bool) {
	from.Path = file.Text()
	origin, ok := m.Locate(atLines(from, start.Number(), end.Number()))
	if ok {
		file.SetText(origin.Path)
		start.SetNumber(origin.Start.Line)
		end.SetNumber(origin.End.Line)
	}
	return origin, ok
}

// MovePositions maps a path and two position objects, such as {"line": 7, "column": 1, "byte": 90}. The property
// "byte" is optional. The argument from says where the path starts.
func (m *Mapper) MovePositions(file, start, end *jsonedit.Node, from locate.Reported) (locate.Origin, bool) {
	from.Path = file.Text()
	from.Start.Line, from.Start.Column = start.Get("line").Number(), start.Get("column").Number()
	from.End.Line, from.End.Column = end.Get("line").Number(), end.Get("column").Number()
	origin, ok := m.Locate(from)
	if ok {
		file.SetText(origin.Path)
		setPosition(start, origin.Start)
		setPosition(end, origin.End)
	}
	return origin, ok
}

// setPosition updates the properties that a position object has.
func setPosition(position *jsonedit.Node, to hcl.Pos) {
	position.Get("line").SetNumber(to.Line)
	position.Get("column").SetNumber(to.Column)
	// Anywhere but at the start of the file, an offset of 0 means that the offset is unknown.
	isStartOfFile := to.Line == 1 && to.Column == 1
	if to.Byte > 0 || isStartOfFile {
		position.Get("byte").SetNumber(to.Byte)
	}
}
