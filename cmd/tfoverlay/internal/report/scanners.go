package report

import (
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// This file has the interfaces by which a scanner describes its reports. A report does not always say which
// program wrote it, so a [Mapper] asks every scanner in its list.

// A JSONReporter is a scanner that has formats of its own in JSON.
type JSONReporter interface {
	JSONFormats() []JSONFormat
}

// A JSONFormat is a kind of report in JSON.
type JSONFormat struct {
	// Has lists the properties by which the format is recognised, as gjson paths. A document must have them all.
	// For example, "runs.#" requires an array named "runs".
	Has []string
	// Map replaces each place in a document with its origin on disk.
	Map func(m *Mapper, root *jsonedit.Node)
}

// A FileReporter is a scanner that writes files in a format that is neither JSON, XML nor plain text.
type FileReporter interface {
	// MapFile returns a whole report with each place replaced by its origin on disk. It reports false if the text
	// is not in the scanner's format.
	MapFile(m *Mapper, text string) (mapped string, ok bool)
}

// A TextReporter is a scanner whose plain text report has lines of several kinds.
type TextReporter interface {
	// DescribeLine sets the fields of line that the scanner can tell from the text, and leaves the other fields
	// alone. The text is one line of a report, without colour codes.
	DescribeLine(text string, line *Line)
}

// A Line says what a line of a text report is.
type Line struct {
	// IsAside says that the line may stand between a finding's place and its excerpt, or within the excerpt.
	IsAside bool
	// IsLog says that the line is a log message, so a place on the line is not a finding.
	IsLog bool
	// NamesCaller says that the place on the line is a module call that leads to the finding.
	NamesCaller bool
	// StartsFinding says that the line gives the verdict of a check. Passed says that the check did not fail.
	StartsFinding, Passed bool
	// Header is the first line of the block that the verdict is about, if the verdict names the block.
	Header string
	// StartsFile says that the findings after the line are all about one file. IsMadeUp says that the scanner
	// generated this file, which is not on disk.
	StartsFile, IsMadeUp bool
}

// A StandardReporter is a scanner that writes standard formats, such as SARIF, in its own way.
type StandardReporter interface {
	Habits() Habits
}

// Habits are how a scanner writes standard formats. Each function may be nil.
type Habits struct {
	// From is where the paths start in the scanner's SARIF and GitLab reports.
	From scanner.Base
	// HasNoColumns says that the scanner gives 1 for both columns of a region, and means whole lines.
	HasNoColumns bool
	// LeavesURIsUnescaped says that the scanner writes a path as a URI without escaping anything.
	LeavesURIsUnescaped bool
	// IsMadeUpResult reports whether a SARIF result, given its message, is about a file that the scanner generated
	// and that is not on disk.
	IsMadeUpResult func(message string) bool
	// IsMadeUpType answers the same question for a JUnit test suite, given the suite's property "type".
	IsMadeUpType func(fileType string) bool
	// RenameInMessage returns the message of a SARIF result that has moved to another file.
	RenameInMessage func(message, oldPath, newPath string) string
}

// habitsOf returns the habits of the program that a report names as its author.
func (m *Mapper) habitsOf(program string) Habits {
	reporter, ok := m.Scanners.Find(strings.ToLower(program)).(StandardReporter)
	if !ok {
		return Habits{}
	}
	return reporter.Habits()
}

// isMadeUpType reports whether any scanner says that a JUnit test suite of this type is about a generated file.
func (m *Mapper) isMadeUpType(fileType string) bool {
	for _, reporter := range implementing[StandardReporter](m.Scanners) {
		if isMadeUp := reporter.Habits().IsMadeUpType; isMadeUp != nil && isMadeUp(fileType) {
			return true
		}
	}
	return false
}

// implementing returns the scanners that implement an optional interface.
func implementing[Ability comparable](scanners scanner.List) (able []Ability) {
	for _, s := range scanners {
		if ability, ok := s.(Ability); ok {
			able = append(able, ability)
		}
	}
	return able
}
