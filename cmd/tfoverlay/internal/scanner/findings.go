package scanner

import (
	"encoding/json"
	"regexp"
	"strings"
)

// A Reviewable scanner can print its findings in a form that a review compares.
type Reviewable interface {
	// AskForFindings changes the command line so that the scanner prints its findings on stdout, whatever output
	// flags the user gave.
	AskForFindings(inv *Invocation)
	// ReadOutcome reads the output of the command line that AskForFindings made.
	ReadOutcome(inv *Invocation, printed Output) Outcome
}

// A Splitter is a reviewable scanner that may have to be started several times for one scan.
type Splitter interface {
	// Split returns the command lines that together do what inv is meant to.
	Split(inv *Invocation) [][]string
}

// Output is what a program has printed.
type Output struct {
	Stdout, Stderr string
	// Status is the exit code, or -1 if a signal ended the program.
	Status int
}

// An Outcome is the result of a scan.
type Outcome struct {
	Findings []Finding
	// IsComplete says that no part of the scan failed. Otherwise Findings covers only the parts that succeeded.
	IsComplete bool
	// Unparsed lists the paths of the files that the program skipped because of a syntax error. It has "" for each
	// such file that the program did not name.
	Unparsed []string
	// Unloaded has the modules that the program says it could not load.
	Unloaded []Unloaded
	// Messages is the text that the program printed for the user, such as the reason for a failure.
	Messages string
}

// An Unloaded identifies a module that could not be loaded: by the place of its call, or else by a message that
// contains its source address.
type Unloaded struct {
	Call    Place
	Message string
}

// A Finding is a check that has failed. It has the check's title in place of the scanner's message where possible,
// since a message may quote a secret value.
type Finding struct {
	Check, Title, Severity, Link string
	// Message is set only by a scanner that has no titles.
	Message string
	Place
	// Callers lists the module blocks that lead to the finding, with the outermost last.
	Callers []Place
	// Calls is the start of the finding's address, such as "module.a[0].". Block is the rest of the address, if
	// the report gives it.
	Calls, Block string
	// IsTerraform says that the finding is about the meaning of the Terraform configuration. It is false for a
	// secret, for example.
	IsTerraform bool
	// IsOfItem says that the finding is about an argument or a nested block, as far as the report tells.
	IsOfItem bool
	// IsOfModule says that the finding is about its module as a whole, whichever place is reported.
	IsOfModule bool
	// Subject is a text that tells findings apart where their addresses do not. It must never be shown.
	Subject string
}

// A Place is some lines of a file, by the path that a report gives it.
type Place struct {
	Path        string
	First, Last int
}

// PlaceAt returns the place of some lines. If last is 0, the place is the single line first.
func PlaceAt(path string, first, last int) Place { return Place{path, first, max(first, last)} }

// AskForFindings changes the command line so that the program prints its findings for a review. It
// reports false if we do not know how.
func (inv *Invocation) AskForFindings() bool {
	reviewable, ok := inv.Scanner.(Reviewable)
	if !ok || inv.ScansNothing {
		return false
	}
	reviewable.AskForFindings(inv)
	inv.IsForReview = true
	return true
}

// ReadOutcome reads the program's output. [Invocation.AskForFindings] must have been called before the program
// ran, and have reported true.
func (inv *Invocation) ReadOutcome(printed Output) Outcome {
	outcome := inv.Scanner.(Reviewable).ReadOutcome(inv, printed)
	if printed.Status < 0 {
		outcome.IsComplete = false
	}
	outcome.Messages = printed.Stderr + outcome.Messages
	if !documentStart.MatchString(printed.Stdout) { // Some programs print a usage error on stdout.
		outcome.Messages += printed.Stdout
	}
	return outcome
}

// documentStart matches the start of a JSON document among other lines.
var documentStart = regexp.MustCompile(`(?m)^(\{|\[\s*\{)`)

// Documents returns the JSON documents on stdout, which may have other lines between them. It reports
// false if there is none, or if the last is malformed or cut short.
func (printed Output) Documents() (documents []string, ok bool) {
	rest := printed.Stdout
	for {
		at := documentStart.FindStringIndex(rest)
		if at == nil {
			return documents, len(documents) > 0
		}
		rest = rest[at[0]:]
		var document json.RawMessage
		if err := json.NewDecoder(strings.NewReader(rest)).Decode(&document); err != nil {
			return documents, false
		}
		documents = append(documents, rest[:len(document)])
		rest = rest[len(document):]
	}
}
