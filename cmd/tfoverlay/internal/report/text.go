package report

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
)

const (
	colours = `(?:\x1b\[[0-9;]*m)*`
	number  = colours + `(\d{1,9})`
)

var (
	// A mention is the end of a configuration file's name, and then any of
	// ":1", ":1-2", ": 1-2", " line 1", ":1:5", ":1,5-9" and ":1,5-2,9".
	mention = regexp.MustCompile(`(\.t(?:f|ofu)(?:\.json)?(?:(?:\.replaced)?\.tf)*)\b` +
		`(?:` + colours + `(?:: ?| line )` + number +
		`(?:` + colours + `(?:-` + number + `|:` + number + `|,` + number + `-` + number + `(?:,` + number + `)?))?)?`)

	// An excerpt starts with its line number: "7: a", "7 | a" or "7 [ a". The groups are the
	// blanks before the number, the number, and the blanks after it.
	excerpt = regexp.MustCompile(`^` + colours + `(?:│` + colours + `)?\s` + colours + `\t*` + colours + `( *)(\d{1,9})` +
		`(?:` + colours + `:|( *)` + colours + ` ` + colours + `[| \[┌│└])`)

	colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	// These match lines without their colours. A heading is what stands before the place that an excerpt
	// is from. A rule is a line that only decorates a report, or is blank.
	heading = regexp.MustCompile(`^[│\s]*(File:|on)?\s*$`)
	rule    = regexp.MustCompile(`^[│\s]*(─|\.+\s*$|$)`)
)

// The groups of a mention.
const (
	extension = iota + 1
	startLine
	endLine
	afterColon  // a column, or in JUnit the last line
	startColumn // and the two after it are those of hcl's ranges
	endOfRange
	endColumn
)

// A textMapper maps the places in text for people, a line at a time.
type textMapper struct {
	*Mapper
	junit  bool
	passed bool   // the lines are about a check that did not fail
	header string // the first line of the resource that they are about, if the scanner has named it
	madeUp bool   // they are about a file that the scanner has made up
	// first is the first place with a line that was mapped, and quoted the one whose excerpt
	// may come next.
	first, quoted *move
	// finding is the last that has failed, while the lines that name its callers may still come.
	finding locate.Origin
}

// A move is a place in a report, with its origin.
type move struct {
	at     locate.Reported
	origin locate.Origin
}

// MapText maps a text that is part of a finding, such as its message.
func (m *Mapper) MapText(text string) string {
	return (&textMapper{Mapper: m, passed: true}).lines(text)
}

// namesAFile reports whether a text mentions a configuration file of the copy.
func (m *Mapper) namesAFile(text string) bool {
	t := textMapper{Mapper: m}
	for done := 0; ; {
		groups := mention.FindStringSubmatchIndex(text[done:])
		if groups == nil {
			return false
		}
		end := done + groups[2*extension+1]
		if t.Knows(locate.Reported{Path: text[t.pathStart(text[:end], done):end]}) {
			return true
		}
		done = end
	}
}

func (t *textMapper) lines(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(t.line(line))
	}
	t.endFinding()
	return b.String()
}

func (t *textMapper) line(line string) string {
	if groups := excerpt.FindStringSubmatchIndex(line); groups != nil && t.mayQuote(line) {
		return t.Scrub(t.renumber(line, groups))
	}
	if parts := annotation.FindStringSubmatch(line); parts != nil {
		return parts[1] + t.annotate(parts[2]) + t.line(parts[3])
	}
	kind := t.describe(Uncoloured(line))
	if !kind.IsAside {
		t.quoted = nil
		t.endFinding()
	}
	if kind.StartsFinding {
		t.passed = kind.Passed
		t.header = kind.Header
	}
	if kind.StartsFile {
		t.madeUp = kind.IsMadeUp
	}
	if t.madeUp || !strings.Contains(line, ".t") {
		return t.Scrub(line)
	}
	var b strings.Builder
	done := 0
	for _, groups := range mention.FindAllStringSubmatchIndex(line, -1) {
		text, mv := t.mention(line[:groups[1]], done, groups, line[groups[1]:])
		if mv != nil && done == 0 && !kind.IsAside && !kind.IsLog {
			t.found(mv, line[:groups[2*extension+1]-len(mv.at.Path)])
		}
		if mv != nil && done == 0 && kind.NamesCaller {
			t.finding.Caller = mv.origin.Range
		}
		b.WriteString(text)
		done = groups[1]
	}
	b.WriteString(line[done:])
	return t.Scrub(b.String())
}

// describe says what a line is, by all that the scanners know of their reports.
func (m *Mapper) describe(text string) Line {
	line := Line{IsAside: rule.MatchString(text)}
	for _, s := range m.Scanners {
		if reporter, ok := s.(TextReporter); ok {
			reporter.DescribeLine(text, &line)
		}
	}
	return line
}

// Uncoloured returns a text without the codes that colour it on a terminal.
func Uncoloured(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colour.ReplaceAllString(text, "")
}

// found notes the first place on a line, given the text before it.
func (t *textMapper) found(mv *move, before string) {
	if t.first == nil {
		t.first = mv
	}
	if heading.MatchString(Uncoloured(before)) {
		t.quoted = mv
	}
	if !t.passed {
		t.finding = mv.origin
	}
}

func (t *textMapper) endFinding() {
	t.NoteFinding(t.finding)
	t.finding = locate.Origin{}
}

// mayQuote reports whether a line that starts with a number can be part of an excerpt. One that names
// a place which the quoted file does not mention is an item of a list.
func (t *textMapper) mayQuote(line string) bool {
	place := mention.FindString(Uncoloured(line))
	return t.quoted != nil && (place == "" || bytes.Contains(t.ViewText(t.quoted.at.StartingLike(t.quoted.origin)), []byte(place)))
}

// renumber gives a line of an excerpt its number on disk, and keeps its columns if it can.
func (t *textMapper) renumber(line string, groups []int) string {
	old, _ := strconv.Atoi(line[groups[4]:groups[5]])
	number, remark := t.MoveExcerptLine(t.quoted.at.StartingLike(t.quoted.origin), old, t.quoted.origin)
	start, end := groups[2], groups[5]
	width := end - start
	if strings.Contains(line[:start], "\t") && groups[7] > 0 { // A number after a tab is padded on the right.
		end, width = groups[7], start-groups[7]
	}
	return WithRemark(fmt.Sprintf("%s%*d%s", line[:start], width, number, line[end:]), remark)
}

// mention returns line from an offset on, with the mention at its end mapped. Rest is what
// follows on the line. If the mention has a line number, it also returns where that moved.
func (t *textMapper) mention(line string, from int, groups []int, rest string) (string, *move) {
	end := groups[2*extension+1]
	start := t.pathStart(line[:end], from)
	at := locate.Reported{Path: line[start:end], Snippet: t.header}
	fields := t.fields(&at.Start, &at.End, groups)
	for group, field := range fields {
		if field != nil {
			*field, _ = strconv.Atoi(line[groups[2*group]:groups[2*group+1]])
		}
	}
	if at.End.Line == 0 && at.End.Column > 0 {
		at.End.Line = at.Start.Line
	}
	origin, ok := t.Locate(at)
	if !ok {
		return line[from:], nil
	}
	dir := disk.WithBase(origin.Path, "") // That is the tool's own text.
	out := line[from:start] + dir + printable(origin.Path[len(dir):])
	if at.Start.Line == 0 {
		if shorter := len(at.Path) - len(origin.Path); shorter > 0 && strings.IndexAny(strings.TrimLeft(rest, " "), "│|") == 0 {
			out += strings.Repeat(" ", shorter) // It is in a table.
		}
		return out + line[end:], nil
	}
	if fields[startColumn] != nil {
		r := origin.Range
		r.Filename = ""
		return out + line[end:groups[2*startLine]] + strings.TrimPrefix(r.String(), ":"), &move{at, origin}
	}
	for group, field := range t.fields(&origin.Start, &origin.End, groups) {
		if field != nil {
			out, end = out+line[end:groups[2*group]]+strconv.Itoa(*field), groups[2*group+1]
		}
	}
	return out, &move{at, origin}
}

// fields returns, for each group of a mention that has a number, the part of two positions
// that this is.
func (t *textMapper) fields(start, end *hcl.Pos, groups []int) (fields [endColumn + 1]*int) {
	fields[startLine], fields[endLine], fields[afterColon] = &start.Line, &end.Line, &start.Column
	fields[startColumn], fields[endOfRange], fields[endColumn] = &start.Column, &end.Column, &end.Column
	if t.junit {
		fields[afterColon] = &end.Line
	}
	if groups[2*endColumn] >= 0 {
		fields[endOfRange] = &end.Line
	}
	for group := range fields {
		if groups[2*group] < 0 {
			fields[group] = nil
		}
	}
	return fields
}

// pathStart returns where the path starts that ends the text. A path may hold
// spaces and quotes, so it is the longest that leads to a file, or else one word.
func (t *textMapper) pathStart(text string, from int) int {
	const longest = 1024
	start := len(text)
	for i := max(from, len(text)-longest); i < len(text); i++ {
		afterColour := i > 0 && text[i-1] == 'm' && colourAtEnd.MatchString(text[max(i-24, 0):i])
		startsWord := i == 0 || strings.IndexByte(" \t\r\"'`([=:,|>", text[i-1]) >= 0
		if afterColour || startsWord {
			start = i
			if t.Knows(locate.Reported{Path: text[i:]}) {
				break
			}
		}
	}
	return start
}

var colourAtEnd = regexp.MustCompile(`\x1b\[[0-9;]*m$`)
