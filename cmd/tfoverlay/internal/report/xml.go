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

// An xmlToken is a tag, a text, a comment or any other part of an XML document.
type xmlToken struct {
	raw     string // the token as the document spells it
	tag     string // "file" for <file>, "/file" for </file>, and "" if the token is not a tag
	attrs   []xml.Attr
	text    string // the unescaped character data, if the token is a text
	changed bool   // whether attrs or text have changed, so that raw is out of date
}

// newXMLDecoder returns a decoder that accepts any declared encoding, and converts nothing.
func newXMLDecoder(r io.Reader) *xml.Decoder {
	dec := xml.NewDecoder(r)
	dec.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return dec
}

// skipXML advances r past the XML document that it starts with.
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
			depth--
			if depth == 0 {
				return nil
			}
		}
	}
	return errTooDeep
}

// xmlTokens yields the tokens of a valid document. An empty element such as <a/> yields a start tag and an end
// tag, and the raw text of that end tag is empty.
func xmlTokens(text string) iter.Seq[*xmlToken] {
	qualified := func(name xml.Name) string { return strings.TrimPrefix(name.Space+":"+name.Local, ":") }
	return func(yield func(*xmlToken) bool) {
		dec := newXMLDecoder(strings.NewReader(text))
		for {
			start := dec.InputOffset()
			token, err := dec.RawToken()
			t := &xmlToken{raw: text[start:dec.InputOffset()]}
			switch token := token.(type) {
			case xml.StartElement:
				t.tag = qualified(token.Name)
				t.attrs = token.Attr
				for i, attr := range t.attrs {
					t.attrs[i].Name.Local = qualified(attr.Name)
				}
			case xml.EndElement:
				t.tag = "/" + qualified(token.Name)
			case xml.CharData:
				t.text = string(token)
			}
			if err != nil {
				return
			}
			if !yield(t) {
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

// change replaces the text of t, and the value of each attribute, with what the function returns. For the text,
// attr is "".
func (t *xmlToken) change(to func(attr, value string) string) {
	set := func(attr string, value *string) {
		if changed := to(attr, *value); changed != *value {
			*value = changed
			t.changed = true
		}
	}
	for i := range t.attrs {
		set(t.attrs[i].Name.Local, &t.attrs[i].Value)
	}
	if t.text != "" {
		set("", &t.text)
	}
}

// setAttr changes an attribute, if t has it.
func (t *xmlToken) setAttr(name, value string) {
	t.change(func(attr, old string) string {
		if attr == name {
			return value
		}
		return old
	})
}

// isWhitespace reports whether t is a text of nothing but white space.
func (t *xmlToken) isWhitespace() bool {
	return t.text != "" && strings.TrimSpace(t.text) == ""
}

// String returns t as XML. An unchanged token keeps its spelling.
func (t *xmlToken) String() string {
	escape := func(text string) string {
		var b strings.Builder
		_ = xml.EscapeText(&b, []byte(text)) // Writing to a strings.Builder cannot fail.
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

// mapXML maps a valid XML document and writes the result. It reports whether the format is known.
func (m *Mapper) mapXML(out io.StringWriter, text string) (known bool) {
	// The buffered writer returns any error again when it is flushed.
	write := func(text string) { _, _ = out.WriteString(text) }
	format := knownXML.FindStringSubmatch(text)
	switch {
	case format == nil:
		for t := range xmlTokens(text) {
			write(m.withPathsMapped(t))
		}
		return false
	case format[2] == "checkstyle":
		m.mapCheckstyle(xmlTokens(text), write)
	default:
		m.mapJUnit(xmlTokens(text), write)
	}
	return true
}

// withPathsMapped maps the paths in a token, and returns the token as XML. In any format, a value may be the
// name of a file or hold a path into the copy.
func (m *Mapper) withPathsMapped(t *xmlToken) string {
	t.change(func(_, value string) string { return m.Scrub(m.Rename(value)) })
	return m.Scrub(t.String()) // A comment has no values, but may also hold a path.
}

// mapCheckstyle maps a checkstyle report, which groups its <error> elements by <file>. The errors of one
// merged file may come from several files on disk, so the errors are collected and grouped again.
func (m *Mapper) mapCheckstyle(tokens iter.Seq[*xmlToken], write func(string)) {
	var paths []string // the keys of errorsIn, in order of appearance
	errorsIn := map[string][]string{}
	add := func(path string, texts ...string) {
		if _, known := errorsIn[path]; !known {
			paths = append(paths, path)
		}
		errorsIn[path] = append(errorsIn[path], texts...)
	}
	var file locate.Reported // the file that the open <file> element names
	var origin locate.Origin // the origin of the last error in that element
	for t := range tokens {
		inFile := file.Path != ""
		hasSeenFile := inFile || len(paths) > 0
		switch {
		case t.tag == "file":
			file = locate.Reported{Path: t.attr("name"), From: scanner.FromStart}
			origin = locate.Origin{}
		case t.tag == "/file":
			if origin.Path == "" { // A file without errors keeps its empty element.
				add(m.Rename(file.Path))
			}
			file = locate.Reported{}
		case t.tag == "error" && inFile:
			origin = m.moveCheckstyleError(t, file)
			add(origin.Path, "\n    ", m.withPathsMapped(t))
		case t.tag == "/checkstyle" && len(paths) > 0:
			for _, path := range paths {
				write(checkstyleFile(m.Scrub(path), errorsIn[path]))
			}
			write("\n" + t.raw)
		case t.isWhitespace() && hasSeenFile:
			// The old indentation is dropped, because the new elements bring their own.
		case inFile && origin.Path != "":
			add(origin.Path, m.withPathsMapped(t))
		default:
			write(m.withPathsMapped(t))
		}
	}
}

// checkstyleFile returns a <file> element on a new line, given the XML that it contains.
func checkstyleFile(path string, contents []string) string {
	name := xml.Attr{Name: xml.Name{Local: "name"}, Value: path}
	start := &xmlToken{tag: "file", attrs: []xml.Attr{name}, changed: true}
	return "\n  " + start.String() + strings.Join(contents, "") + "\n  </file>"
}

// moveCheckstyleError maps the line and column of an <error> element in the file at, and returns the origin.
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

// mapJUnit maps a JUnit report, one test case at a time. It maps only the paths in a test suite that is about
// a file which the scanner generated.
func (m *Mapper) mapJUnit(tokens iter.Seq[*xmlToken], write func(string)) {
	var testCase []*xmlToken // the tokens of the open test case
	madeUp := false
	for t := range tokens {
		isTypeProperty := t.tag == "property" && t.attr("name") == "type"
		if t.tag == "testsuite" || isTypeProperty {
			madeUp = m.isMadeUpType(t.attr("value"))
		}
		inTestCase := testCase != nil || t.tag == "testcase"
		if madeUp || !inTestCase {
			write(m.withPathsMapped(t))
			continue
		}
		testCase = append(testCase, t)
		if t.tag != "/testcase" {
			continue
		}
		m.mapTestCase(testCase)
		for _, inner := range testCase {
			write(m.withPathsMapped(inner))
		}
		testCase = nil
	}
}

// mapTestCase maps the text in the tokens of a JUnit test case. It then makes the start tag name the file on
// disk that the first place in that text came from.
func (m *Mapper) mapTestCase(tokens []*xmlToken) {
	isFailure := func(t *xmlToken) bool { return t.tag == "failure" || t.tag == "error" }
	body := textMapper{Mapper: m, junit: true, passed: !slices.ContainsFunc(tokens, isFailure)}
	for _, inner := range tokens[1:] {
		inner.change(func(_, value string) string { return body.lines(value) })
	}
	first := body.first
	tokens[0].change(func(attr, value string) string {
		// The value is the path, or the path and a resource, as in "/main.tf.aws_instance.web".
		mayNameFile := attr == "classname" || attr == "file"
		if mayNameFile && first != nil && strings.HasPrefix(value+".", first.at.Path+".") {
			return first.origin.Path + value[len(first.at.Path):]
		}
		other := textMapper{Mapper: m, junit: true, passed: true}
		return other.lines(value)
	})
}
