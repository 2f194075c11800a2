package report

import (
	"encoding/xml"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// An xmlToken is a tag, a text or anything else in a document, with its spelling.
type xmlToken struct {
	raw     string
	tag     string // of a start tag; that of an end tag starts with "/"
	attrs   []xml.Attr
	text    string
	changed bool
}

func newXMLDecoder(r io.Reader) *xml.Decoder {
	dec := xml.NewDecoder(r)
	dec.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return dec
}

// skipXML reads the document that r starts with.
func skipXML(r *peeker) error {
	dec := newXMLDecoder(r)
	for depth := 0; depth <= deepest; {
		token, err := dec.Token()
		switch token.(type) {
		case nil:
			return err
		case xml.StartElement:
			depth++
		case xml.EndElement:
			if depth--; depth == 0 {
				return nil
			}
		}
	}
	return errTooDeep
}

// xmlTokens yields the tokens of a valid document. The end of an empty element has no text.
func xmlTokens(text string) iter.Seq[*xmlToken] {
	qualified := func(name xml.Name) string { return strings.TrimPrefix(name.Space+":"+name.Local, ":") }
	return func(yield func(*xmlToken) bool) {
		for dec := newXMLDecoder(strings.NewReader(text)); ; {
			start := dec.InputOffset()
			token, err := dec.RawToken()
			t := &xmlToken{raw: text[start:dec.InputOffset()]}
			switch token := token.(type) {
			case xml.StartElement:
				t.tag, t.attrs = qualified(token.Name), token.Attr
				for i, attr := range t.attrs {
					t.attrs[i].Name.Local = qualified(attr.Name)
				}
			case xml.EndElement:
				t.tag = "/" + qualified(token.Name)
			case xml.CharData:
				t.text = string(token)
			}
			if err != nil || !yield(t) {
				return
			}
		}
	}
}

func (t *xmlToken) attr(name string) string {
	if i := slices.IndexFunc(t.attrs, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
		return t.attrs[i].Value
	}
	return ""
}

// change passes the text of t and each of its attributes through a function.
func (t *xmlToken) change(to func(attr, value string) string) {
	set := func(attr string, value *string) {
		if changed := to(attr, *value); changed != *value {
			*value, t.changed = changed, true
		}
	}
	for i := range t.attrs {
		set(t.attrs[i].Name.Local, &t.attrs[i].Value)
	}
	if t.text != "" {
		set("", &t.text)
	}
}

func (t *xmlToken) setAttr(name, value string) {
	t.change(func(attr, old string) string {
		if attr == name {
			return value
		}
		return old
	})
}

func (t *xmlToken) String() string {
	escape := func(text string) string {
		var b strings.Builder
		_ = xml.EscapeText(&b, []byte(text)) // A builder takes any write.
		return strings.ReplaceAll(b.String(), "&#34;", "&quot;")
	}
	switch {
	case !t.changed:
		return t.raw
	case t.tag == "":
		return strings.NewReplacer("&#xA;", "\n", "&#x9;", "\t").Replace(escape(t.text))
	}
	tag := "<" + t.tag
	for _, attr := range t.attrs {
		tag += " " + attr.Name.Local + `="` + escape(attr.Value) + `"`
	}
	if strings.HasSuffix(t.raw, "/>") {
		return tag + "/>"
	}
	return tag + ">"
}

// mapXML writes a valid XML document, mapped. It reports whether the format is known.
func (m *Mapper) mapXML(out io.StringWriter, text string) (known bool) {
	// In any format, a value may be the name of a file or hold a path into the copy.
	spell := func(t *xmlToken) string {
		t.change(func(_, value string) string { return m.Scrub(m.Rename(value)) })
		return m.Scrub(t.String()) // It may be a comment.
	}
	write := func(text string) { _, _ = out.WriteString(text) } // The writer keeps any error for its next flush.
	switch format := knownXML.FindStringSubmatch(text); {
	case format == nil:
		for t := range xmlTokens(text) {
			write(spell(t))
		}
		return false
	case format[2] == "checkstyle":
		m.mapCheckstyle(xmlTokens(text), spell, write)
	default:
		m.mapJUnit(xmlTokens(text), spell, write)
	}
	return true
}

// mapCheckstyle also moves each error to the element for the file of its origin.
func (m *Mapper) mapCheckstyle(tokens iter.Seq[*xmlToken], spell func(*xmlToken) string, write func(string)) {
	var paths []string
	errorsIn := map[string][]string{}
	add := func(path string, texts ...string) {
		if _, known := errorsIn[path]; !known {
			paths = append(paths, path)
		}
		errorsIn[path] = append(errorsIn[path], texts...)
	}
	var file locate.Reported // of the element that is open
	var origin locate.Origin // of its last error
	for t := range tokens {
		switch {
		case t.tag == "file":
			file, origin = locate.Reported{Path: t.attr("name"), From: scanner.FromStart}, locate.Origin{}
		case t.tag == "/file":
			if origin.Path == "" { // It has no errors.
				add(m.Rename(file.Path))
			}
			file = locate.Reported{}
		case t.tag == "error" && file.Path != "":
			origin = m.moveCheckstyleError(t, file)
			add(origin.Path, "\n    ", spell(t))
		case t.tag == "/checkstyle" && len(paths) > 0:
			for _, path := range paths {
				start := &xmlToken{tag: "file", attrs: []xml.Attr{{Name: xml.Name{Local: "name"}, Value: m.Scrub(path)}}, changed: true}
				write("\n  " + start.String() + strings.Join(errorsIn[path], "") + "\n  </file>")
			}
			write("\n" + t.raw)
		case t.tag == "" && t.text != "" && strings.TrimSpace(t.text) == "" && (file.Path != "" || len(paths) > 0):
		case file.Path != "" && origin.Path != "":
			add(origin.Path, spell(t))
		default:
			write(spell(t))
		}
	}
}

func (m *Mapper) moveCheckstyleError(t *xmlToken, at locate.Reported) locate.Origin {
	at.Start.Line, _ = strconv.Atoi(t.attr("line"))
	at.Start.Column, _ = strconv.Atoi(t.attr("column"))
	origin, ok := m.Locate(at)
	if ok {
		t.setAttr("line", strconv.Itoa(origin.Start.Line))
		t.setAttr("column", strconv.Itoa(origin.Start.Column))
		m.NoteFinding(origin)
	}
	return origin
}

// mapJUnit maps the text of each test case, and then files the case under the origin of the
// first place in it.
func (m *Mapper) mapJUnit(tokens iter.Seq[*xmlToken], spell func(*xmlToken) string, write func(string)) {
	var open []*xmlToken // the test case so far
	madeUp := false
	for t := range tokens {
		if t.tag == "testsuite" || t.tag == "property" && t.attr("name") == "type" {
			madeUp = m.isMadeUpType(t.attr("value"))
		}
		if madeUp || open == nil && t.tag != "testcase" {
			write(spell(t))
			continue
		}
		open = append(open, t)
		if t.tag != "/testcase" {
			continue
		}
		isFailure := func(t *xmlToken) bool { return t.tag == "failure" || t.tag == "error" }
		text := textMapper{Mapper: m, junit: true, passed: !slices.ContainsFunc(open, isFailure)}
		for _, inner := range open[1:] {
			inner.change(func(_, value string) string { return text.lines(value) })
		}
		open[0].change(func(attr, value string) string {
			// A classname may be the path, a dot and the resource.
			if first := text.first; first != nil && (attr == "classname" || attr == "file") && strings.HasPrefix(value+".", first.at.Path+".") {
				return first.origin.Path + value[len(first.at.Path):]
			}
			return (&textMapper{Mapper: m, junit: true, passed: true}).lines(value)
		})
		for _, inner := range open {
			write(spell(inner))
		}
		open = nil
	}
}
