// Package report rewrites what a scanner says about a copy of the view, so that it names
// the files and lines on disk. It knows the standard formats, leaves the others to the scanners, and
// asks a [Resolver] about places.
package report

import (
	"strings"
	"sync"
	"unicode"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// A Resolver answers for the copy that a report is about, as [locate.Locator] does.
type Resolver interface {
	Knows(at locate.Reported) bool
	Locate(at locate.Reported) (origin locate.Origin, ok bool)
	Causes(origin locate.Origin) []locate.Cause
	ViewText(at locate.Reported) []byte
	DiskText(origin locate.Origin) []byte
	Scrub(text string) string
	Warn(reason string)
}

// A CauseMode says how a report tells the causes of its findings.
type CauseMode string

// The modes.
const (
	NoCauses     CauseMode = "none"
	NoteCauses   CauseMode = "note"   // SARIF has them as related locations
	RepeatCauses CauseMode = "repeat" // it also has the result once more at each
)

// A Mapper maps reports. It is safe for concurrent use.
type Mapper struct {
	Resolver
	Mode CauseMode
	// Scanners has the programs whose reports it knows.
	Scanners scanner.List

	mu       sync.Mutex
	findings []locate.Origin
	isNoted  map[[2]hcl.Range]bool
}

// Findings returns the origins of the findings so far, each once. It leaves out those in
// SARIF, which tells their causes itself.
func (m *Mapper) Findings() []locate.Origin {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.findings
}

// NoteFinding adds the origin of a check that has failed to [Mapper.Findings].
func (m *Mapper) NoteFinding(origin locate.Origin) {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := [2]hcl.Range{{Filename: origin.Filename, Start: hcl.Pos{Line: origin.Start.Line}, End: hcl.Pos{Line: max(origin.Start.Line, origin.End.Line)}}, origin.Caller}
	if m.Mode == NoCauses || origin.Filename == "" || origin.Start.Line == 0 || m.isNoted[key] {
		return
	}
	if m.isNoted == nil {
		m.isNoted = map[[2]hcl.Range]bool{}
	}
	origin.Path = strings.Clone(origin.Path) // It is part of a report, which would keep all of that in memory.
	m.isNoted[key], m.findings = true, append(m.findings, origin)
}

// atLines returns a place in the same file as another.
func atLines(file locate.Reported, start, end int) locate.Reported {
	file.Start, file.End = hcl.Pos{Line: start}, hcl.Pos{Line: max(start, end)}
	return file
}

// Rename returns a path that stands for a whole file, as it is on disk.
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

// printable keeps a file's name from moving the cursor or starting a line.
func printable(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, name)
}
