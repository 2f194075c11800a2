package checkov

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// AskForFindings implements [scanner.Reviewable].
func (Scanner) AskForFindings(inv *scanner.Invocation) {
	inv.Force("json", "--output", "-o")
	inv.Drop("--quiet")
	// The path may come from a settings file, so dropping the flag is not enough. The value "console," sends the
	// report to stdout.
	if inv.Has("--output-file-path") {
		inv.Force("console,", "--output-file-path")
	}
}

// ReadOutcome implements [scanner.Reviewable].
func (Scanner) ReadOutcome(inv *scanner.Invocation, printed scanner.Output) scanner.Outcome {
	documents, ok := printed.Documents()
	outcome := readReports(documents)
	// If Checkov crashes in a later directory, it has still printed the reports for the earlier directories. With
	// --no-fail-on-crash, the only sign of the crash is that a report is missing.
	const crashed = 2
	if !ok || printed.Status == crashed || len(documents) < len(inv.Texts("--directory")) {
		outcome.IsComplete = false
	}
	for line := range strings.Lines(printed.Stderr) {
		if strings.Contains(line, "Failed to download module") || strings.Contains(line, "Unable to load module") {
			outcome.Unloaded = append(outcome.Unloaded, scanner.Unloaded{Message: line})
		}
	}
	return outcome
}

// A findingKey tells a finding from the others of a scan.
type findingKey struct {
	check, block  string
	place, caller scanner.Place
}

func keyOf(f scanner.Finding) findingKey {
	key := findingKey{check: f.Check, block: f.Block, place: f.Place}
	if len(f.Callers) > 0 {
		key.caller = f.Callers[len(f.Callers)-1]
	}
	return key
}

// readReports reads the report for each directory. Each report repeats the findings of the earlier reports, so
// those findings are left out.
func readReports(documents []string) scanner.Outcome {
	outcome := scanner.Outcome{IsComplete: true}
	isEarlier := map[findingKey]bool{}
	unnamed := 0
	for _, document := range documents {
		for _, f := range outcome.Findings {
			isEarlier[keyOf(f)] = true
		}
		for _, framework := range frameworksOf(document) {
			for _, item := range framework.Get("results", "failed_checks").Elements() {
				if f := (record{item}).finding(framework.Get("check_type").Text()); !isEarlier[keyOf(f)] {
					outcome.Findings = append(outcome.Findings, f)
				}
			}
			// If the user's settings have "quiet", Checkov counts the files that it cannot parse, but does not
			// list them.
			unparsed := framework.Get("results", "parsing_errors").Elements()
			for _, file := range unparsed {
				outcome.Unparsed = append(outcome.Unparsed, file.Text())
			}
			// A scan that finds nothing to check prints only a summary.
			summary := cmp.Or(framework.Get("summary"), framework)
			unnamed += max(summary.Get("parsing_errors").Number()-len(unparsed), 0)
			if summary == framework && summary.Get("checkov_version") == nil {
				outcome.IsComplete = false
			}
		}
	}
	slices.Sort(outcome.Unparsed)
	outcome.Unparsed = append(slices.Compact(outcome.Unparsed), make([]string, unnamed)...)
	return outcome
}

// frameworksOf returns the part of a report for each framework. The report is a list if several frameworks ran,
// and otherwise a single object.
func frameworksOf(document string) []*jsonedit.Node {
	root := jsonedit.Of(document)
	if root.IsEmpty() {
		return []*jsonedit.Node{root}
	}
	return root.Elements()
}
