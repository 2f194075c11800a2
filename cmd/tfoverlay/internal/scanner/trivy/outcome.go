package trivy

import (
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// AskForFindings implements [scanner.Reviewable].
func (Scanner) AskForFindings(inv *scanner.Invocation) {
	inv.Force("json", "--format", "-f")
	inv.Force("", "--output")
	inv.Force("false", "--quiet") // Only Trivy's log says what it could not read.
	inv.Drop("--table-mode")
}

// ReadOutcome implements [scanner.Reviewable].
func (Scanner) ReadOutcome(_ *scanner.Invocation, printed scanner.Output) scanner.Outcome {
	documents, ok := printed.Documents()
	outcome := scanner.Outcome{IsComplete: ok, Unparsed: unparsedIn(printed.Stderr), Unloaded: unloadedIn(printed.Stderr)}
	for _, document := range documents {
		root := jsonedit.Of(document)
		if root.Get("SchemaVersion") == nil {
			outcome.IsComplete = false
		}
		for _, result := range root.Get("Results").Elements() {
			outcome.Findings = append(outcome.Findings, findingsIn(result)...)
			result.Pack() // Free the parsed nodes of this result.
		}
	}
	return outcome
}

func findingsIn(result *jsonedit.Node) (findings []scanner.Finding) {
	for _, list := range []string{"Misconfigurations", "Secrets", "Vulnerabilities", "Licenses"} {
		for _, element := range result.Get(list).Elements() {
			if it := (item{element}); it.status() != "PASS" && it.status() != "EXCEPTION" {
				findings = append(findings, it.finding(result))
			}
		}
	}
	return findings
}
