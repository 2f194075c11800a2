package report

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

const bom = "\ufeff"

// deepest is the limit on how deeply a JSON or XML document may be nested.
const deepest = 1000

// Stream maps a program's output as it arrives in chunks. The output may mix plain text with JSON and XML
// documents. Stream returns when the channel is closed, or when a write to out fails.
func (m *Mapper) Stream(out io.Writer, chunks <-chan []byte) error {
	w := bufio.NewWriterSize(out, 64<<10)
	flush := func() { _ = w.Flush() } // The next write returns any error.
	if err := m.stream(w, &input{chunks: chunks, beforeWaiting: flush}); err != nil {
		return err
	}
	return w.Flush()
}

// Copy maps a whole report, such as a file that a program has written. It leaves binary data as it is.
func (m *Mapper) Copy(out io.Writer, from io.Reader) error {
	r := bufio.NewReader(from)
	if start, _ := r.Peek(r.Size()); bytes.Contains(start, []byte{0}) {
		_, err := r.WriteTo(out)
		return err
	}
	w := bufio.NewWriterSize(out, 64<<10)
	var text strings.Builder
	if _, err := r.WriteTo(&text); err != nil {
		return err
	}
	for _, reporter := range implementing[FileReporter](m.Scanners) {
		if mapped, ok := reporter.MapFile(m, text.String()); ok {
			_, err := io.WriteString(out, mapped)
			return err
		}
	}
	if err := m.stream(w, &input{pending: text.String()}); err != nil {
		return err
	}
	return w.Flush()
}

// A streamer maps one stream. It reads each byte a bounded number of times, whatever the
// stream holds.
type streamer struct {
	*Mapper
	in  *input
	out io.StringWriter
	// notJSON and notXML are offsets in the stream. The text before each offset has already been read as a
	// document of that kind, so it is not tried again.
	notJSON, notXML int
}

// stream maps an input to its end. After a NUL byte, the input is taken for binary data and is only copied.
func (m *Mapper) stream(out io.StringWriter, in *input) error {
	s := streamer{Mapper: m, in: in, out: out}
	text := textMapper{Mapper: m}
	defer text.endFinding()
	atLineStart := true
	binary := false
	for in.wait(0, true) {
		if atLineStart && !binary {
			took := s.takeDocument()
			if took {
				continue
			}
		}
		line := in.takeLine()
		atLineStart = strings.ContainsAny(line[len(line)-1:], "\r\n")
		binary = binary || strings.Contains(line, "\x00")
		if !binary {
			line = text.line(line)
		}
		if _, err := out.WriteString(line); err != nil {
			return err
		}
	}
	return nil
}

var (
	// leadIn matches what may stand before a document on its line: byte order marks, indentation and terminal
	// codes.
	leadIn = regexp.MustCompile(`^(?:` + bom + `|[ \t]|\x1b\[[0-9;]*[mK])*`)
	// startsJSON and startsXML match text that is surely meant to start a document, such as `[{"` or `<?xml`.
	startsJSON = regexp.MustCompile(`^(\[\s*)?\{\s*"`)
	startsXML  = regexp.MustCompile(`^<(\?xml|checkstyle|testsuite)`)
	// knownXML matches the start of a checkstyle or JUnit report. The second group is "checkstyle" or "testsuite".
	knownXML = regexp.MustCompile(`(?s)^(<[?!][^>]*>\s*)*<(checkstyle|testsuite)`)
)

// takeDocument maps and writes the JSON or XML document that the input starts with. It reports whether it
// took anything from the input.
func (s *streamer) takeDocument() bool {
	head := s.in.pending[:min(len(s.in.pending), 64)]
	if !strings.ContainsAny(head, "[{<") {
		return false
	}
	lead := leadIn.FindString(head)
	head = s.head(len(lead))
	r := &peeker{in: s.in, pos: len(lead), patient: true}
	var err error
	switch {
	case startsJSON.MatchString(head) && s.in.taken >= s.notJSON:
		err = skipJSON(r)
		if err == nil && !gjson.Valid(s.in.pending[len(lead):r.pos]) {
			err = errNotJSON
		}
		s.notJSON = s.in.taken + r.lastNewline()
	case s.mayBeXML(lead, head):
		r.patient = startsXML.MatchString(head)
		err = skipXML(r)
		s.notXML = s.in.taken + r.lastNewline()
	default:
		return false
	}
	if err == nil {
		_, _ = s.out.WriteString(s.in.take(len(lead))) // The next write returns any error.
		s.document(s.out, s.in.take(r.pos-len(lead)))
		return true
	}
	// Input that is indented, or that merely starts with "<", is more likely plain text than a broken document.
	if strings.ContainsAny(lead, " \t") || !r.patient {
		return false
	}
	s.takeMalformed(r, err)
	return true
}

// mayBeXML reports whether to try the input as XML. Text that was part of an earlier attempt is tried again
// only if it surely starts a document, with nothing before it on its line.
func (s *streamer) mayBeXML(lead, head string) bool {
	if !strings.HasPrefix(head, "<") {
		return false
	}
	if s.in.taken >= s.notXML {
		return true
	}
	return lead == "" && startsXML.MatchString(head)
}

// takeMalformed takes the broken document that r has read until the error err. It writes the document with only
// the paths into the copy rewritten, and warns if the document mentions a configuration file.
func (s *streamer) takeMalformed(r *peeker, err error) {
	end := r.pos
	// The line with the error may be the start of another document. If so, that line stays in the input.
	if newline := r.lastNewline(); newline >= 0 && !errors.Is(err, io.EOF) {
		lastLine := s.in.pending[newline+1 : r.pos]
		if lastLine != "" && strings.ContainsAny(lastLine[:1], "[{<") {
			end = newline + 1
		}
	}
	text := s.in.take(end)
	if mention.MatchString(text) {
		s.Warn(fmt.Sprintf("It is malformed: %v.", err))
	}
	_, _ = s.out.WriteString(s.Scrub(text))
}

// head returns enough of the input, from an offset on, to tell whether a document starts there.
func (s *streamer) head(from int) string {
	const enough = 64
	for {
		head := s.in.pending[from:min(len(s.in.pending), from+enough)]
		opens := strings.HasPrefix(head, "[") || strings.HasPrefix(head, "{")
		onlyOpens := opens && strings.Trim(head, "[{ \t\r\n") == ""
		if !onlyOpens || len(head) == enough {
			return head
		}
		// Opening brackets alone do not tell, so wait for more. If their line has not ended, wait only briefly:
		// they may be a prompt or a progress bar, which must be shown soon.
		patient := strings.HasSuffix(head, "\n")
		gotMore := s.in.wait(len(s.in.pending), patient)
		if !gotMore {
			return head
		}
	}
}

var errNotJSON = errors.New("it is not valid JSON")

// outsideStrings has the bytes of JSON's separators and numbers, and of true, false and null.
const outsideStrings = ",:\n\t\r0123456789+-.Eaeflnrstu"

// skipJSON advances r past the object or array that it starts with. It stops at the first byte that cannot occur
// in JSON, but does not check the grammar. A json.Decoder would check the grammar, but keeps a copy of all that it
// reads.
func skipJSON(r *peeker) error {
	for depth, inString := 0, false; depth <= deepest; {
		c, err := r.ReadByte()
		switch {
		case err != nil:
			return fmt.Errorf("unexpected %w", err)
		case inString && c == '\\':
			_, _ = r.ReadByte() // Skip the escaped byte. At the end of the input, the next read fails too.
		case c == '"':
			inString = !inString
		case inString && c >= ' ':
			// A string may hold any byte except a control character.
		case inString:
			return errNotJSON
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
			if depth == 0 {
				return nil
			}
		case c != ' ' && strings.IndexByte(outsideStrings, c) < 0:
			return errNotJSON
		}
	}
	return errTooDeep
}

var errTooDeep = errors.New("it is nested too deep")

// hasLines matches what may be a line number, either as the value of a property ("startLine": 7) or after a file
// name (main.tf:7).
var hasLines = regexp.MustCompile(`(?i)(line|row|start|begin|pos|loc|range|offset|span)\w*["':=>\s\[]+\d|\.(tf|json|tofu)\W+\d`)

// document maps and writes a valid JSON or XML document. If the format is unknown, only the paths are mapped, with
// a warning if the document seems to have line numbers too.
func (m *Mapper) document(out io.StringWriter, text string) {
	remap := m.mapJSON
	if text[0] == '<' {
		remap = m.mapXML
	}
	known := remap(out, text)
	if !known && hasLines.MatchString(text) && m.namesAFile(text) {
		m.Warn("Its format is not one that tfoverlay knows. Choose SARIF, or another that docs/run.md lists.")
	}
}
