package tflint

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// AskForFindings implements [scanner.Reviewable].
func (Scanner) AskForFindings(inv *scanner.Invocation) {
	inv.Force("json", "--format", "-f")
	// Finding all the rules takes a walk of the tree, and only a review needs them.
	if !inv.Shallow {
		readSettingsBelow(inv)
	}
}

// ReadOutcome implements [scanner.Reviewable]. tflint prints its errors within its report.
func (Scanner) ReadOutcome(_ *scanner.Invocation, printed scanner.Output) scanner.Outcome {
	documents, ok := printed.Documents()
	outcome := scanner.Outcome{IsComplete: ok}
	for _, document := range documents {
		root := jsonedit.Of(document)
		for _, item := range root.Get("issues").Elements() {
			outcome.Findings = append(outcome.Findings, issue{item}.finding())
		}
		for _, item := range root.Get("errors").Elements() {
			outcome.Messages += issue{item}.String() + "\n"
		}
		if root.Get("errors") == nil || !root.Get("errors").IsEmpty() {
			outcome.IsComplete = false
		}
	}
	return outcome
}

// JSONFormats implements [report.JSONReporter].
func (Scanner) JSONFormats() []report.JSONFormat {
	return []report.JSONFormat{{Has: []string{"issues.#", "errors.#"}, Map: mapReport}}
}

func mapReport(m *report.Mapper, root *jsonedit.Node) {
	for _, list := range []string{"issues", "errors"} {
		root.Get(list).EditEach(func(item *jsonedit.Node) { issue{item}.moveToDisk(m) })
	}
}

// Habits implements [report.StandardReporter].
func (Scanner) Habits() report.Habits {
	return report.Habits{From: scanner.FromStart, LeavesURIsUnescaped: true}
}

// An issue is a finding or an error in tflint's JSON.
type issue struct{ *jsonedit.Node }

func (i issue) place() scanner.Place {
	r := i.Get("range")
	return scanner.PlaceAt(r.Get("filename").Text(), r.Get("start", "line").Number(), r.Get("end", "line").Number())
}

// aboutAModule matches the rules that are about a module as a whole, such as terraform_required_version. tflint
// may report such a rule at any block of the module.
var aboutAModule = regexp.MustCompile(`^terraform_.*(required_|standard_module)`)

// fileInMessage matches the file name in a message such as "should be moved from main.tf to outputs.tf". The name
// may change while the finding stays the same.
var fileInMessage = regexp.MustCompile(` from .*? to `)

func (i issue) finding() scanner.Finding {
	rule, message := i.Get("rule"), i.Get("message").Text()
	return scanner.Finding{
		Check:       rule.Get("name").Text(),
		Severity:    strings.ToUpper(rule.Get("severity").Text()),
		Link:        rule.Get("link").Text(),
		Message:     message,
		Place:       i.place(),
		IsTerraform: true,
		IsOfModule:  aboutAModule.MatchString(rule.Get("name").Text()),
		Subject:     fileInMessage.ReplaceAllString(message, ""),
	}
}

// String formats an error as one line.
func (i issue) String() string {
	text := i.Get("message").Text()
	if summary := i.Get("summary").Text(); summary != "" {
		text = summary + ". " + text
	}
	if at := i.place(); at.Path != "" {
		text = fmt.Sprintf("%s:%d: %s", at.Path, at.First, text)
	}
	return text
}

// moveToDisk replaces the places in an issue with those on disk.
func (i issue) moveToDisk(m *report.Mapper) {
	move := func(r *jsonedit.Node) (locate.Origin, bool) {
		return m.MovePositions(r.Get("filename"), r.Get("start"), r.Get("end"), locate.Reported{From: scanner.FromStart})
	}
	i.Get("message").SetText(m.MapText(i.Get("message").Text()))
	if origin, ok := move(i.Get("range")); ok {
		m.NoteFinding(origin)
	}
	for _, caller := range i.Get("callers").Elements() {
		move(caller)
	}
}
