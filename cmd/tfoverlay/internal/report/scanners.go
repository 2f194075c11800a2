package report

import (
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// This file has the interfaces by which a scanner describes its reports. A report need not say which
// program wrote it, so a [Mapper] asks all the scanners that it has.

// A JSONReporter is a scanner that has formats of its own in JSON.
type JSONReporter interface {
	JSONFormats() []JSONFormat
}

// A JSONFormat is a kind of report in JSON.
type JSONFormat struct {
	// Has lists what each document of the format has, as paths in the syntax of gjson.
	Has []string
	// Map changes the places in a document to those on disk.
	Map func(m *Mapper, root *jsonedit.Node)
}

// A FileReporter is a scanner that writes files in a format that is neither JSON, XML nor plain text.
type FileReporter interface {
	// MapFile returns a whole report with the places on disk. It reports false for any other format.
	MapFile(m *Mapper, text string) (mapped string, ok bool)
}

// A TextReporter is a scanner whose report for people has lines of several kinds.
type TextReporter interface {
	// DescribeLine fills in what it knows of a line without its colours, and leaves the rest alone.
	DescribeLine(text string, line *Line)
}

// A Line says what a line of a text report is.
type Line struct {
	// IsAside says that it may stand between a finding's place and its excerpt, or within the excerpt.
	IsAside bool
	// IsLog says that it is a message of the scanner's, so that a place in it is no finding.
	IsLog bool
	// NamesCaller says that its place is a module call that leads to the finding.
	NamesCaller bool
	// StartsFinding says that it gives the verdict of a check, and Passed that the check has not failed.
	StartsFinding, Passed bool
	// Header is the first line of the block that such a verdict is about, if the verdict names the block.
	Header string
	// StartsFile says that the next findings are about one file, and IsMadeUp that no disk has that file.
	StartsFile, IsMadeUp bool
}

// A StandardReporter is a scanner that writes standard formats, such as SARIF, in its own way.
type StandardReporter interface {
	Habits() Habits
}

// Habits are how a scanner writes standard formats. Each function may be nil.
type Habits struct {
	// From is where the paths start in its SARIF and in GitLab's formats.
	From scanner.Base
	// HasNoColumns says that it gives 1 for both columns of a region, and means whole lines.
	HasNoColumns bool
	// LeavesURIsUnescaped says that it writes a path as a URI without escaping anything.
	LeavesURIsUnescaped bool
	// IsMadeUpResult reports whether the SARIF result with a message is about a file that no disk has.
	IsMadeUpResult func(message string) bool
	// IsMadeUpType does the same for a JUnit test suite, given its property "type".
	IsMadeUpType func(fileType string) bool
	// RenameInMessage returns the message of a SARIF result that has moved to another file.
	RenameInMessage func(message, oldPath, newPath string) string
}

// habitsOf returns those of the program that a report names.
func (m *Mapper) habitsOf(program string) Habits {
	reporter, ok := m.Scanners.Find(strings.ToLower(program)).(StandardReporter)
	if !ok {
		return Habits{}
	}
	return reporter.Habits()
}

func (m *Mapper) isMadeUpType(fileType string) bool {
	for _, reporter := range those[StandardReporter](m.Scanners) {
		if isMadeUp := reporter.Habits().IsMadeUpType; isMadeUp != nil && isMadeUp(fileType) {
			return true
		}
	}
	return false
}

// those returns the scanners that implement an optional interface.
func those[Ability comparable](scanners scanner.List) (able []Ability) {
	for _, s := range scanners {
		if ability, ok := s.(Ability); ok {
			able = append(able, ability)
		}
	}
	return able
}
