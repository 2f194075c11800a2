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

// jsonFormat returns the function that maps a document, or nil if its format is unknown. SARIF is the
// most common, and GitLab's formats have the fewest marks, so those are tried first and last.
func (m *Mapper) jsonFormat(text string) func(m *Mapper, root *jsonedit.Node) {
	formats := []JSONFormat{{[]string{"runs.#"}, mapSARIF}}
	for _, reporter := range those[JSONReporter](m.Scanners) {
		formats = append(formats, reporter.JSONFormats()...)
	}
	formats = append(formats,
		JSONFormat{[]string{"vulnerabilities.#", "version"}, mapGitLabSAST},
		JSONFormat{[]string{"0.location.path"}, mapCodeQuality},
	)
	isMissing := func(path string) bool { return !gjson.Get(text, path).Exists() }
	for _, f := range formats {
		if !slices.ContainsFunc(f.Has, isMissing) {
			return f.Map
		}
	}
	return nil
}

// mapJSON writes a valid JSON document, mapped. All that it does not map stays as it is,
// byte for byte. It reports whether the format is known.
func (m *Mapper) mapJSON(out io.StringWriter, text string) (known bool) {
	root := jsonedit.Of(text)
	remap := m.jsonFormat(text)
	if remap != nil {
		remap(m, root)
	}
	// In any format, a string may be the name of a file or hold a path into the copy.
	root.Write(func(part string) {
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
			// The writer keeps any error for its next flush.
			_, _ = out.WriteString(part[:start])
			_, _ = out.WriteString(raw)
			part = part[start+len(s.Raw):]
		}
		_, _ = out.WriteString(part)
	})
	return remap != nil
}

// MoveLines maps a path and two line numbers, each of which may be missing. From says
// where the path starts.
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

// MovePositions maps a path, and two objects that each have a line, a column and perhaps
// an offset. From says where the path starts.
func (m *Mapper) MovePositions(file, start, end *jsonedit.Node, from locate.Reported) (locate.Origin, bool) {
	from.Path = file.Text()
	from.Start.Line, from.Start.Column = start.Get("line").Number(), start.Get("column").Number()
	from.End.Line, from.End.Column = end.Get("line").Number(), end.Get("column").Number()
	origin, ok := m.Locate(from)
	if ok {
		file.SetText(origin.Path)
		for n, to := range map[*jsonedit.Node]hcl.Pos{start: origin.Start, end: origin.End} {
			n.Get("line").SetNumber(to.Line)
			n.Get("column").SetNumber(to.Column)
			if to.Byte > 0 || to.Line == 1 && to.Column == 1 {
				n.Get("byte").SetNumber(to.Byte)
			}
		}
	}
	return origin, ok
}
