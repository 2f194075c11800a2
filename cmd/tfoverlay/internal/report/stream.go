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

// deepest is the most levels that a document may have.
const deepest = 1000

// Stream maps a program's output, which is text and documents in any order, as it comes in
// chunks. It ends when they do, or at an error from out.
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
	for _, reporter := range those[FileReporter](m.Scanners) {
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
	// These are offsets in the stream. What comes before each has failed as such a document.
	notJSON, notXML int
}

func (m *Mapper) stream(out io.StringWriter, in *input) error {
	s, text := streamer{Mapper: m, in: in, out: out}, textMapper{Mapper: m}
	defer text.endFinding()
	for atLineStart, binary := true, false; in.wait(0, true); {
		if atLineStart && !binary && s.takeDocument() {
			continue
		}
		line := in.takeLine()
		atLineStart, binary = strings.ContainsAny(line[len(line)-1:], "\r\n"), binary || strings.Contains(line, "\x00")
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
	// leadIn matches what may stand before a document on its line.
	leadIn = regexp.MustCompile(`^(?:` + bom + `|[ \t]|\x1b\[[0-9;]*[mK])*`)
	// These match the start of what is surely meant for a document.
	startsJSON = regexp.MustCompile(`^(\[\s*)?\{\s*"`)
	startsXML  = regexp.MustCompile(`^<(\?xml|checkstyle|testsuite)`)
	knownXML   = regexp.MustCompile(`(?s)^(<[?!][^>]*>\s*)*<(checkstyle|testsuite)`)
)

// takeDocument maps and writes the document that the input starts with, if there is one.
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
		if err = skipJSON(r); err == nil && !gjson.Valid(s.in.pending[len(lead):r.pos]) {
			err = errNotJSON
		}
		s.notJSON = s.in.taken + strings.LastIndexByte(s.in.pending[:r.pos], '\n')
	case strings.HasPrefix(head, "<") && (s.in.taken >= s.notXML || lead == "" && startsXML.MatchString(head)):
		r.patient = startsXML.MatchString(head)
		err = skipXML(r)
		s.notXML = s.in.taken + strings.LastIndexByte(s.in.pending[:r.pos], '\n')
	default:
		return false
	}
	if err == nil {
		_, _ = s.out.WriteString(s.in.take(len(lead))) // The next write returns any error.
		s.document(s.out, s.in.take(r.pos-len(lead)))
		return true
	}
	// What is indented, or only starts with "<", is more likely text.
	if strings.ContainsAny(lead, " \t") || !r.patient {
		return false
	}
	// The line with the error may be the start of another document.
	if i := strings.LastIndexByte(s.in.pending[:r.pos], '\n'); i >= 0 && !errors.Is(err, io.EOF) && strings.ContainsAny(s.in.pending[i+1:min(i+2, r.pos)], "[{<") {
		r.pos = i + 1
	}
	text := s.in.take(r.pos)
	if mention.MatchString(text) {
		s.Warn(fmt.Sprintf("It is malformed: %v.", err))
	}
	_, _ = s.out.WriteString(s.Scrub(text))
	return true
}

// head returns enough of the input, from an offset on, to tell whether a document starts there.
func (s *streamer) head(from int) string {
	const enough = 64
	for {
		head := s.in.pending[from:min(len(s.in.pending), from+enough)]
		onlyOpens := strings.HasPrefix(head, "[") || strings.HasPrefix(head, "{")
		onlyOpens = onlyOpens && strings.Trim(head, "[{ \t\r\n") == "" && len(head) < enough
		// A prompt such as "[" does not end its line, and must be shown soon.
		if !onlyOpens || !s.in.wait(len(s.in.pending), strings.HasSuffix(head, "\n")) {
			return head
		}
	}
}

var errNotJSON = errors.New("it is not valid JSON")

// skipJSON reads the object or array that r starts with. It stops at once at what no JSON
// has, but does not check the grammar. A decoder would, but it keeps copies of all it reads.
func skipJSON(r *peeker) error {
	for depth, inString := 0, false; depth <= deepest; {
		c, err := r.ReadByte()
		switch {
		case err != nil:
			return fmt.Errorf("unexpected %w", err)
		case inString && c == '\\':
			_, _ = r.ReadByte() // At the end, the next read fails too.
		case c == '"':
			inString = !inString
		case inString && c >= ' ':
		case inString:
			return errNotJSON
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return nil
			}
		case c != ' ' && strings.IndexByte(",:\n\t\r0123456789+-.Eaeflnrstu", c) < 0:
			return errNotJSON
		}
	}
	return errTooDeep
}

var errTooDeep = errors.New("it is nested too deep")

// hasLines matches what may be a line's number, as the value of a property or after a file's name.
var hasLines = regexp.MustCompile(`(?i)(line|row|start|begin|pos|loc|range|offset|span)\w*["':=>\s\[]+\d|\.(tf|json|tofu)\W+\d`)

// document maps and writes valid JSON or XML. One of an unknown format has only its paths mapped.
func (m *Mapper) document(out io.StringWriter, text string) {
	remap := m.mapJSON
	if text[0] == '<' {
		remap = m.mapXML
	}
	if !remap(out, text) && hasLines.MatchString(text) && m.namesAFile(text) {
		m.Warn("Its format is not one that tfoverlay knows. Choose SARIF, or another that docs/run.md lists.")
	}
}
