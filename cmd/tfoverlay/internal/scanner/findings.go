package scanner

import (
	"encoding/json"
	"regexp"
	"strings"
)

// A Reviewable scanner can print its findings in a form that a review compares.
type Reviewable interface {
	// AskForFindings changes the command line so that the scanner prints its findings on stdout, whatever
	// its flags for output said.
	AskForFindings(inv *Invocation)
	// ReadOutcome reads what the scanner has then printed.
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
	// Status is its exit status, or -1 if a signal has ended it.
	Status int
}

// An Outcome is the result of a scan.
type Outcome struct {
	Findings []Finding
	// IsComplete says that no part of the scan has failed. If one has, Findings has those of the rest.
	IsComplete bool
	// Unparsed has the paths of the files that the program has passed over for a syntax error. A file
	// that it does not name is "".
	Unparsed []string
	// Unloaded has the modules that the program says it could not load.
	Unloaded []Unloaded
	// Messages is what it has said to the user, such as why it failed.
	Messages string
}

// An Unloaded module is known by the place of its call, or else by a message that has its source.
type Unloaded struct {
	Call    Place
	Message string
}

// A Finding is a check that has failed. It leaves out the scanner's message wherever a title will do,
// since a message may quote a value.
type Finding struct {
	Check, Title, Severity, Link string
	// Message is set only by a scanner that has no titles.
	Message string
	Place
	// Callers has the module blocks that lead to it, the outermost last.
	Callers []Place
	// Calls starts its address, as in module.a[0]. Block ends it, if the report has that.
	Calls, Block string
	// IsTerraform says that it is about what the configuration means, and not about some text.
	IsTerraform bool
	// IsOfItem says that it is about an argument or a nested block, as far as the report tells.
	IsOfItem bool
	// IsOfModule says that it is about all of its module, wherever it stands.
	IsOfModule bool
	// Subject tells it from others where no address does. It is not to be shown.
	Subject string
}

// A Place is some lines of a file, by the path that a report gives it.
type Place struct {
	Path        string
	First, Last int
}

// PlaceAt returns a place whose last line may be missing.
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

// ReadOutcome reads the output of a program that [Invocation.AskForFindings] has asked.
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
