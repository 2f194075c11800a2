package tool

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Finding is a check that has failed, as a scanner's JSON gives it. It has no text of the file,
// and no message that may quote a value.
type Finding struct {
	Check, Title, Severity, Link string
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

// Unparsed returns the paths of the files that a program has passed over for a syntax error, given all
// that it printed when asked for its findings. A file that it does not name is "".
func (inv *Invocation) Unparsed(printed string) []string {
	if inv.profile.unparsed == nil {
		return nil
	}
	return inv.profile.unparsed(printed)
}

// documentStart matches the start of a JSON document among other lines.
var documentStart = regexp.MustCompile(`(?m)^(\{|\[\s*\{)`)

// Findings reads the output of a program that was asked for them. It reports false if any part of the
// scan failed, with the findings of the rest.
func (inv *Invocation) Findings(output string) (all []Finding, ok bool) {
	earlier := map[string]bool{} // Checkov prints a report for each directory, which repeats those before it.
	for at := documentStart.FindStringIndex(output); at != nil; at = documentStart.FindStringIndex(output) {
		var document json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(output[at[0]:]))
		err := decoder.Decode(&document)
		found, isReport := inv.profile.findings(gjson.ParseBytes(document))
		if err != nil || !isReport {
			return append(all, found...), false
		}
		found = slices.DeleteFunc(found, func(f Finding) bool { return earlier[fmt.Sprint(f)] })
		for _, f := range found {
			earlier[fmt.Sprint(f)] = true
		}
		all, ok, output = append(all, found...), true, output[at[0]+len(document):]
	}
	return all, ok
}
