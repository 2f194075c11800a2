package report

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

const (
	colours = `(?:\x1b\[[0-9;]*m)*`
	number  = colours + `(\d{1,9})`
)

var (
	// A mention is the end of a configuration file's name, and then any of
	// ":1", ":1-2", ": 1-2", " line 1", ":1:5", ":1,5-9", ":1,5-2,9" and, as in
	// GitHub's annotations, ",line=1,endLine=2".
	mention = regexp.MustCompile(`(\.(?:tf|tofu)(?:\.json)?(?:\.tf)*)\b` +
		`(?:` + colours + `(?:: ?| line |,line=)` + number +
		`(?:` + colours + `(?:(?:-|,endLine=)` + number + `|:` + number + `|,` + number + `-` + number + `(?:,` + number + `)?))?)?`)

	// An excerpt starts with its line number: "7: a", "7 | a" or "7 [ a".
	excerpt = regexp.MustCompile(`^` + colours + `\s+` + colours + ` *\d+` + `(?:` + colours + `:|(?:` + colours + ` )+` + colours + `[| \[┌│└])`)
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

// A textMapper maps the places in text for people.
type textMapper struct {
	*Mapper
	junit bool
	// first is the first place with a line that has been mapped, before and after.
	first *[2]place
}

// text maps any number of whole lines.
func (t *textMapper) text(text string) string {
	if !strings.Contains(text, ".t") {
		return t.scrub(text)
	}
	var b strings.Builder
	for line := range strings.Lines(text) {
		done := 0
		if !excerpt.MatchString(line) {
			for _, groups := range mention.FindAllStringSubmatchIndex(line, -1) {
				b.WriteString(t.mention(line[:groups[1]], done, groups, line[groups[1]:]))
				done = groups[1]
			}
		}
		b.WriteString(line[done:])
	}
	return t.scrub(b.String())
}

// mention returns line from an offset on, with the mention at its end mapped.
// Rest is what follows on the line.
func (t *textMapper) mention(line string, from int, groups []int, rest string) string {
	end := groups[2*extension+1]
	start := t.pathStart(line[:end], from)
	at := place{path: line[start:end]}
	fields := t.fields(&at.Range, groups)
	for group, field := range fields {
		if field != nil {
			*field, _ = strconv.Atoi(line[groups[2*group]:groups[2*group+1]])
		}
	}
	if at.End.Line == 0 && at.End.Column > 0 {
		at.End.Line = at.Start.Line
	}
	moved, ok := t.move(at)
	if !ok {
		return line[from:]
	}
	if t.first == nil && at.Start.Line > 0 {
		t.first = &[2]place{at, moved}
	}
	out := line[from:start] + moved.path
	if fields[startColumn] != nil {
		r := moved.Range
		r.Filename = ""
		return out + line[end:groups[2*startLine]] + strings.TrimPrefix(r.String(), ":")
	}
	for group, field := range t.fields(&moved.Range, groups) {
		if field != nil {
			out, end = out+line[end:groups[2*group]]+strconv.Itoa(*field), groups[2*group+1]
		}
	}
	if shorter := len(at.path) - len(moved.path); shorter > 0 && at.Start.Line == 0 && strings.HasPrefix(strings.TrimLeft(rest, " "), "│") {
		out += strings.Repeat(" ", shorter) // It is in one of Trivy's tables.
	}
	return out
}

// fields returns, for each group of a mention that has a number, the part of r
// that this is.
func (t *textMapper) fields(r *hcl.Range, groups []int) (fields [endColumn + 1]*int) {
	fields[startLine], fields[endLine], fields[afterColon] = &r.Start.Line, &r.End.Line, &r.Start.Column
	fields[startColumn], fields[endOfRange], fields[endColumn] = &r.Start.Column, &r.End.Column, &r.End.Column
	if t.junit {
		fields[afterColon] = &r.End.Line
	}
	if groups[2*endColumn] >= 0 {
		fields[endOfRange] = &r.End.Line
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
			if t.find(text[i:], "") != nil {
				break
			}
		}
	}
	return start
}

var colourAtEnd = regexp.MustCompile(`\x1b\[[0-9;]*m$`)
