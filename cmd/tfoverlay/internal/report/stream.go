package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"
)

const bom = "\ufeff"

// patience is how long a partial line waits for its end.
const patience = 100 * time.Millisecond

// Stream maps a program's output, which is text and documents in any order, as it
// comes in chunks. It ends when they do, or at an error from out.
func (m *Mapper) Stream(out io.Writer, chunks <-chan []byte) error {
	return m.stream(out, &input{chunks: chunks})
}

func (m *Mapper) stream(out io.Writer, in *input) error {
	w := bufio.NewWriterSize(out, 64<<10)
	in.beforeWaiting = func() { _ = w.Flush() } // The next write returns any error.
	text := textMapper{Mapper: m}
	for atLineStart, binary := true, false; in.wait(0); {
		var mapped []byte
		if atLineStart && !binary {
			mapped = m.takeDocument(in)
		}
		if mapped == nil {
			mapped = in.takeLine()
			binary = binary || bytes.IndexByte(mapped, 0) >= 0
			atLineStart = bytes.ContainsAny(mapped[len(mapped)-1:], "\r\n")
			if !binary {
				mapped = []byte(text.text(string(mapped)))
			}
		}
		if _, err := w.Write(mapped); err != nil {
			return err
		}
	}
	return w.Flush()
}

// startsReport matches the start of what is surely meant for a document.
var startsReport = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"|^<\?xml|^<(checkstyle|testsuite)`)

// leadIn matches what may stand before a document on its line.
var leadIn = regexp.MustCompile(`^(?:` + bom + `|[ \t]|\x1b\[[0-9;]*[mK])*`)

// takeDocument returns the document that the input starts with, mapped, or nil if
// it starts with text.
func (m *Mapper) takeDocument(in *input) []byte {
	start := len(leadIn.Find(in.pending[:min(len(in.pending), 64)]))
	r := &peeker{in: in, start: start, pos: start}
	var size int64
	var err error
	if start == len(in.pending) {
		return nil
	}
	switch in.pending[start] {
	case '{', '[':
		size, err = measureJSON(r)
	case '<':
		size, err = measureXML(r)
	default:
		return nil
	}
	read := in.pending[start:r.pos]
	if err != nil && (!startsReport.Match(read) || bytes.ContainsAny(in.pending[:start], " \t")) {
		return nil
	}
	taken := in.take(start + int(size))
	if err == nil {
		var mapped []byte
		if mapped, err = m.document(taken[start:], true); err == nil {
			return append(taken[:start:start], mapped...)
		}
	}
	m.warnOnce(fmt.Sprintf("a report is malformed (%v), so it is passed on with the view's lines.", err))
	return []byte(m.scrub(string(taken)))
}

// measureJSON returns the size of the value that r starts with, or how far it
// gets before an error.
func measureJSON(r *peeker) (int64, error) {
	start := r.pos
	dec := json.NewDecoder(r)
	err := dec.Decode(new(json.RawMessage))
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		return syntax.Offset, err
	} else if err != nil {
		return int64(r.pos - start), err
	}
	return dec.InputOffset(), nil
}

func measureXML(r *peeker) (int64, error) {
	const deepest = 1000 // The adapters are recursive.
	dec := xml.NewDecoder(r)
	dec.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	for depth := 0; depth < deepest; {
		token, err := dec.Token()
		switch token.(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
			if depth == 0 {
				return dec.InputOffset(), nil
			}
		}
		if err != nil {
			return dec.InputOffset(), err
		}
	}
	return dec.InputOffset(), errors.New("it is nested too deep")
}

// document maps valid JSON or XML. One of an unknown format has only its paths
// mapped, and only if others is set.
func (m *Mapper) document(text []byte, others bool) ([]byte, error) {
	remap := m.mapJSON
	if text[0] == '<' {
		remap = m.mapXML
	}
	mapped, known, err := remap(text)
	switch {
	case err != nil || known:
		return mapped, err
	case !others:
		return text, nil
	case mention.Match(text):
		m.warnOnce("a report is in a format that tfoverlay does not know, so its lines are those of the view.")
	}
	return mapped, nil
}

// File maps a file that a program has written. Unless an argument has named it,
// that is only if an adapter knows its structure.
func (m *Mapper) File(text []byte, named bool) []byte {
	if named {
		var out bytes.Buffer
		_ = m.stream(&out, &input{pending: text}) // A buffer takes any write.
		return out.Bytes()
	}
	body := bytes.TrimLeft(text, bom+" \t\r\n")
	isXML := false
	if bytes.HasPrefix(body, []byte("<")) {
		_, err := measureXML(&peeker{in: &input{pending: body}})
		isXML = err == nil
	}
	if isXML || json.Valid(body) {
		if mapped, err := m.document(body, false); err == nil {
			return slices.Concat(text[:len(text)-len(body)], mapped)
		}
	}
	return text
}
