// Package report rewrites what a scanner says about a copy of the view, so that the report names the files and
// lines on disk. The package knows the standard formats, such as SARIF and JUnit. Each scanner describes its own
// formats, and a [Resolver] answers all questions about places.
package report

import (
	"strings"
	"sync"
	"unicode"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// A Resolver answers questions about the copy of the view that a report describes. [locate.Locator] implements the
// interface, and documents each method.
type Resolver interface {
	Knows(at locate.Reported) bool
	Locate(at locate.Reported) (origin locate.Origin, ok bool)
	Causes(origin locate.Origin) []locate.Cause
	ViewText(at locate.Reported) []byte
	DiskText(origin locate.Origin) []byte
	Scrub(text string) string
	Warn(reason string)
}

// A CauseMode says how a report shows the causes of its findings.
type CauseMode string

// The values of the --causes flag.
const (
	NoCauses     CauseMode = "none"
	NoteCauses   CauseMode = "note"   // SARIF lists the causes as related locations
	RepeatCauses CauseMode = "repeat" // SARIF also has a copy of the result at each cause
)

// A Mapper maps reports. It is safe for concurrent use.
type Mapper struct {
	Resolver
	Mode CauseMode
	// Scanners lists the scanners whose own formats the Mapper knows.
	Scanners scanner.List

	mu       sync.Mutex
	findings []locate.Origin
	isNoted  map[findingKey]bool
}

// A findingKey identifies a finding by its lines on disk, and by the module call that leads to those lines.
type findingKey struct {
	filename           string
	startLine, endLine int
	caller             hcl.Range
}

// Findings returns the origins of the findings mapped so far, without duplicates. Findings in SARIF are left out,
// because a mapped SARIF report already shows their causes.
func (m *Mapper) Findings() []locate.Origin {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.findings
}

// NoteFinding adds the origin of a check that has failed to [Mapper.Findings].
func (m *Mapper) NoteFinding(origin locate.Origin) {
	if m.Mode == NoCauses || origin.Filename == "" || origin.Start.Line == 0 {
		return
	}
	key := findingKey{
		filename:  origin.Filename,
		startLine: origin.Start.Line,
		endLine:   max(origin.Start.Line, origin.End.Line),
		caller:    origin.Caller,
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.isNoted[key] {
		return
	}
	if m.isNoted == nil {
		m.isNoted = map[findingKey]bool{}
	}
	m.isNoted[key] = true
	// The path is a substring of the report, and would keep the whole report in memory.
	origin.Path = strings.Clone(origin.Path)
	m.findings = append(m.findings, origin)
}

// atLines returns the place of the given lines in a reported file.
func atLines(file locate.Reported, start, end int) locate.Reported {
	file.Start, file.End = hcl.Pos{Line: start}, hcl.Pos{Line: max(start, end)}
	return file
}

// Rename maps a path that has no line number. It returns the path of the file on disk, or p itself if p names no
// file of the copy.
func (m *Mapper) Rename(p string) string {
	origin, _ := m.Locate(locate.Reported{Path: p})
	return origin.Path
}

// MoveExcerptLine returns the number on disk of a line that an excerpt quotes from a file.
// If the line is not from the same file as the finding, it also returns a remark that says so.
func (m *Mapper) MoveExcerptLine(file locate.Reported, line int, finding locate.Origin) (number int, remark string) {
	origin, ok := m.Locate(atLines(file, line, line))
	if ok && line > 0 && origin.Filename != finding.Filename {
		remark = "from " + printable(origin.Filename[strings.LastIndex(origin.Filename, "/")+1:])
	}
	return origin.Start.Line, remark
}

// WithRemark returns a line of code with a remark, if any, as a comment at its end.
func WithRemark(line, remark string) string {
	if remark == "" {
		return line
	}
	code := strings.TrimRight(line, "\r\n")
	return code + "  # " + remark + line[len(code):]
}

// printable replaces the control characters in a file name, so that the name cannot move the cursor or start a new
// line.
func printable(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, name)
}
