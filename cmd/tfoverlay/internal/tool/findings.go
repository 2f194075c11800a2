package tool

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Finding is a check that has failed, as a scanner's JSON gives it. It leaves out the scanner's
// message wherever a title will do, since a message may quote a value.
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

func placeOf(path, first, last gjson.Result) Place {
	return Place{path.Str, int(first.Int()), int(max(first.Int(), last.Int()))}
}

// AskForFindings changes the command line so that the program prints its findings as JSON, whatever
// its flags for output said. It reports false if we do not know how.
func (inv *Invocation) AskForFindings() bool {
	if inv.profile == nil || inv.profile.ask == nil || inv.ScansNothing {
		return false
	}
	inv.profile.ask(inv)
	inv.MustNotWrite = true
	return true
}

// force gives a flag, by all its names, a value that beats any other.
func (inv *Invocation) force(value string, names ...string) {
	inv.drop(names...)
	inv.supply(flag{names: names[0]}, nil, "").set([]string{value})
}

func (inv *Invocation) drop(names ...string) {
	inv.options = slices.DeleteFunc(inv.options, func(o *option) bool { return slices.Contains(names, o.name()) })
}

// documentStart matches the start of a JSON document among other lines.
var documentStart = regexp.MustCompile(`(?m)^(\{|\[\s*\{)`)

// An Outcome is what a program has printed when asked for its findings.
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

	reports int // how many JSON documents it has printed
}

// An Unloaded module is known by the place of its call, or else by a message that has its source.
type Unloaded struct {
	Call    Place
	Message string
}

// Outcome reads the output of a program that was asked for its findings.
func (inv *Invocation) Outcome(stdout, stderr string) Outcome {
	o := Outcome{Messages: stderr}
	earlier := map[string]bool{} // Checkov prints a report for each directory, which repeats those before it.
	for rest := stdout; ; {
		at := documentStart.FindStringIndex(rest)
		if at == nil {
			break
		}
		var document json.RawMessage
		err := json.NewDecoder(strings.NewReader(rest[at[0]:])).Decode(&document)
		found, isReport := inv.profile.findings(gjson.ParseBytes(document))
		found = slices.DeleteFunc(found, func(f Finding) bool { return earlier[fmt.Sprint(f)] })
		for _, f := range found {
			earlier[fmt.Sprint(f)] = true
		}
		o.Findings = append(o.Findings, found...)
		o.reports++
		o.IsComplete = err == nil && isReport
		if !o.IsComplete {
			break
		}
		rest = rest[at[0]+len(document):]
	}
	if o.reports == 0 { // Some programs print a usage error on stdout.
		o.Messages += stdout
	}
	if inv.profile.conclude != nil {
		inv.profile.conclude(inv, stdout, &o)
	}
	return o
}
