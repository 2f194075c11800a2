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
	// mention matches the extension of a configuration file, such as ".tf" or ".tofu.json". A position may follow,
	// in any of the forms ":1", ":1-2", ": 1-2", " line 1", ":1:5", ":1,5-9" and ":1,5-2,9".
	mention = regexp.MustCompile(`(\.t(?:f|ofu)(?:\.json)?(?:(?:\.replaced)?\.tf)*)\b` +
		`(?:` + colours + `(?:: ?| line )` + number +
		`(?:` + colours + `(?:-` + number + `|:` + number + `|,` + number + `-` + number + `(?:,` + number + `)?))?)?`)

	// excerpt matches the start of a line of quoted code, which has its line number: " 7: a", " 7 | a" or " 7 [
	// a". The groups are the spaces before the number, the number, and the spaces after the number.
	excerpt = regexp.MustCompile(`^` + colours + `(?:│` + colours + `)?\s` + colours + `\t*` + colours + `( *)(\d{1,9})` +
		`(?:` + colours + `:|( *)` + colours + ` ` + colours + `[| \[┌│└])`)

	colour      = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	colourAtEnd = regexp.MustCompile(`\x1b\[[0-9;]*m$`)

	// heading matches the uncoloured text before a place that introduces an excerpt, such as the "on" of
	// "on main.tf line 7".
	heading = regexp.MustCompile(`^[│\s]*(File:|on)?\s*$`)

	// rule matches an uncoloured line that is blank or only decorates a report, such as "────" or "...".
	rule = regexp.MustCompile(`^[│\s]*(─|\.+\s*$|$)`)
)

// The groups of a mention.
const (
	extension   = iota + 1 // ".tf"
	startLine              // the 1 of ":1"
	endLine                // the 2 of ":1-2"
	afterColon             // the 5 of ":1:5", which is a column, or in JUnit the last line
	startColumn            // the 5 of hcl's ranges ":1,5-9" and ":1,5-2,9"
	endOfRange             // the column 9 of ":1,5-9", or the line 2 of ":1,5-2,9"
	endColumn              // the 9 of ":1,5-2,9"
)

// The groups of an excerpt.
const (
	spacesBefore = iota + 1
	lineNumber
	spacesAfter
)

// A submatch has the offsets of a match and of its groups, as [regexp.Regexp.FindStringSubmatchIndex] returns
// them. Group 0 is the whole match.
type submatch []int

func (s submatch) start(group int) int { return s[2*group] }
func (s submatch) end(group int) int   { return s[2*group+1] }
func (s submatch) has(group int) bool  { return s.start(group) >= 0 }

// number returns the value of a group of digits in the matched text.
func (s submatch) number(text string, group int) int {
	n, _ := strconv.Atoi(text[s.start(group):s.end(group)])
	return n
}

// A textMapper maps the places in plain text, a line at a time. Its fields hold what the earlier lines said
// about the current finding.
type textMapper struct {
	*Mapper
	junit  bool   // whether the text is part of a JUnit report
	passed bool   // whether the lines are about a check that did not fail
	header string // the first line of the block that the lines are about, if the scanner has named the block
	madeUp bool   // whether the lines are about a file that the scanner generated
	first  *move  // the first mapped place that has a line number
	quoted *move  // the place whose excerpt may come next
	// finding is the origin of the last failed check. It is held back until endFinding, because later lines may
	// name its callers.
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
		groups := submatch(mention.FindStringSubmatchIndex(text[done:]))
		if groups == nil {
			return false
		}
		end := done + groups.end(extension)
		start := t.pathStart(text[:end], done)
		if t.Knows(locate.Reported{Path: text[start:end]}) {
			return true
		}
		done = end
	}
}

// lines maps a complete text.
func (t *textMapper) lines(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(t.line(line))
	}
	t.endFinding()
	return b.String()
}

// line maps the next line of a text.
func (t *textMapper) line(line string) string {
	if groups := excerpt.FindStringSubmatchIndex(line); groups != nil && t.mayQuote(line) {
		return t.Scrub(t.renumber(line, groups))
	}
	if parts := annotation.FindStringSubmatch(line); parts != nil {
		command, properties, rest := parts[1], parts[2], parts[3]
		return command + t.annotate(properties) + t.line(rest)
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
	// Every mention contains ".t", and this search is much faster than the regular expression.
	if t.madeUp || !strings.Contains(line, ".t") {
		return t.Scrub(line)
	}
	return t.Scrub(t.mapMentions(line, kind))
}

// mapMentions maps each place on a line. Only the first place can be a finding, or the caller of a finding.
func (t *textMapper) mapMentions(line string, kind Line) string {
	var b strings.Builder
	done := 0
	for _, offsets := range mention.FindAllStringSubmatchIndex(line, -1) {
		groups := submatch(offsets)
		end := groups.end(0)
		text, mv := t.mapMention(line[:end], done, groups, line[end:])
		if mv != nil && done == 0 {
			if !kind.IsAside && !kind.IsLog {
				pathStart := groups.end(extension) - len(mv.at.Path)
				t.notePlace(mv, line[:pathStart])
			}
			if kind.NamesCaller {
				t.finding.Caller = mv.origin.Range
			}
		}
		b.WriteString(text)
		done = end
	}
	b.WriteString(line[done:])
	return b.String()
}

// describe asks every scanner what kind of line a text is.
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

// notePlace records the first place on a line, given the text before the place.
func (t *textMapper) notePlace(mv *move, before string) {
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

// endFinding passes the current finding, if any, to the [Mapper].
func (t *textMapper) endFinding() {
	t.NoteFinding(t.finding)
	t.finding = locate.Origin{}
}

// mayQuote reports whether a line that starts with a number can be part of an excerpt. If the line names a
// place that is not in the text of the quoted file, then the line is an item of a numbered list.
func (t *textMapper) mayQuote(line string) bool {
	if t.quoted == nil {
		return false
	}
	place := mention.FindString(Uncoloured(line))
	return place == "" || bytes.Contains(t.ViewText(t.quotedFile()), []byte(place))
}

// quotedFile returns the reported file that the current excerpt is from.
func (t *textMapper) quotedFile() locate.Reported {
	return t.quoted.at.StartingLike(t.quoted.origin)
}

// renumber gives a line of an excerpt its line number on disk. The code stays aligned if the new number fits
// in the space of the old number and its padding.
func (t *textMapper) renumber(line string, groups submatch) string {
	number, remark := t.MoveExcerptLine(t.quotedFile(), groups.number(line, lineNumber), t.quoted.origin)
	start, end := groups.start(spacesBefore), groups.end(lineNumber)
	width := end - start
	if strings.Contains(line[:start], "\t") && groups.has(spacesAfter) {
		// A number after a tab is padded on the right, which fmt does for a negative width.
		end = groups.end(spacesAfter)
		width = -(end - start)
	}
	return WithRemark(fmt.Sprintf("%s%*d%s", line[:start], width, number, line[end:]), remark)
}

// mapMention returns line[from:] with the mention at its end mapped. The argument rest is the text that
// follows the mention in the report's line. The move is nil unless the mention has a line number and an origin.
func (t *textMapper) mapMention(line string, from int, groups submatch, rest string) (string, *move) {
	end := groups.end(extension)
	start := t.pathStart(line[:end], from)
	at := locate.Reported{Path: line[start:end], Snippet: t.header}
	for group, field := range t.fields(&at.Start, &at.End, groups) {
		if field != nil {
			*field = groups.number(line, group)
		}
	}
	if at.End.Line == 0 && at.End.Column > 0 {
		at.End.Line = at.Start.Line
	}
	origin, ok := t.Locate(at)
	if !ok {
		return line[from:], nil
	}
	// The directory is the scanner's own text, so only the new file name needs to be made printable.
	dir := disk.WithBase(origin.Path, "")
	out := line[from:start] + dir + printable(origin.Path[len(dir):])
	if at.Start.Line == 0 {
		if shorter := len(at.Path) - len(origin.Path); shorter > 0 && endsTableCell(rest) {
			out += strings.Repeat(" ", shorter) // Keep the table's columns aligned.
		}
		return out + line[end:], nil
	}
	if groups.has(startColumn) {
		// hcl formats the whole range, because the origin may need the other form: "1,5-9" or "1,5-2,9".
		r := origin.Range
		r.Filename = ""
		separator := line[end:groups.start(startLine)]
		return out + separator + strings.TrimPrefix(r.String(), ":"), &move{at, origin}
	}
	for group, field := range t.fields(&origin.Start, &origin.End, groups) {
		if field != nil {
			out += line[end:groups.start(group)] + strconv.Itoa(*field)
			end = groups.end(group)
		}
	}
	return out, &move{at, origin}
}

// endsTableCell reports whether a text starts with the border of a table cell, after any spaces.
func endsTableCell(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, " "), "│|") == 0
}

// fields returns, for each group of a mention, the field of start or end that the group's number stands for.
// The entry is nil for a group that matched no number.
func (t *textMapper) fields(start, end *hcl.Pos, groups submatch) [endColumn + 1]*int {
	fields := [...]*int{
		startLine:   &start.Line,
		endLine:     &end.Line,
		afterColon:  &start.Column,
		startColumn: &start.Column,
		endOfRange:  &end.Column,
		endColumn:   &end.Column,
	}
	if t.junit {
		fields[afterColon] = &end.Line
	}
	if groups.has(endColumn) {
		fields[endOfRange] = &end.Line
	}
	for group := range fields {
		if !groups.has(group) {
			fields[group] = nil
		}
	}
	return fields
}

// pathStart returns the offset of the path that the text ends with, looking no further back than from. A path may
// contain spaces and quotes, so pathStart takes the longest suffix that names a file of the copy. If no suffix
// does, it takes the last word.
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
