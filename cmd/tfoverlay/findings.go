package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/review"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/sarif"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scan"
)

// This file prints the new findings of a review.

// A findingPrinter describes the findings of a scan with the user's paths.
type findingPrinter struct{ *scan.Scan }

// where names the block that a finding is in. For a finding in no block, it names the root module or the file.
func (p findingPrinter) where(f review.Finding) string {
	root := filepath.ToSlash(p.Twin.Shown(f.Root))
	address := strings.TrimSuffix(f.Address, ".")
	if len(f.Callers) > 0 && root != "." {
		return address + " of " + root
	}
	return cmp.Or(address, root)
}

func (p findingPrinter) place(at locate.Origin) string {
	return fmt.Sprintf("%s:%d", p.Twin.Shown(at.Filename), max(at.Start.Line, 1))
}

// printFindings prints the result of a review for a log.
func printFindings(result *review.Result) error {
	var text strings.Builder
	for _, f := range result.New {
		for _, line := range (findingPrinter{result.Scan}).lines(f) {
			text.WriteString(printable(line) + "\n")
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "The change affects %d of %d root modules.\n", result.Affected, result.Roots)
	fmt.Fprintf(&text, "%s, %d fixed, %d as before.\n", count(len(result.New), "new finding"), result.Fixed, result.AsBefore)
	_, err := fmt.Print(text.String())
	return err
}

// lines describes a finding. The first line has its place and check, and the others its block and causes.
func (p findingPrinter) lines(f review.Finding) []string {
	heading := p.place(f.At) + ": " + f.Check
	if f.Severity != "" {
		heading += " (" + f.Severity + ")"
	}
	lines := []string{strings.TrimSpace(heading + " " + cmp.Or(f.Title, f.Message))}
	causes, rest := locate.First(p.Locator.Causes(f.At))
	if len(causes) == 0 && f.Address != "" {
		lines = append(lines, "  in "+p.where(f))
	}
	for i, c := range causes {
		lead := "    and on "
		if i == 0 {
			lead = "  in " + p.where(f) + ", which depends on "
		}
		lines = append(lines, lead+p.place(c.Origin)+"  "+c.Address)
	}
	lines[len(lines)-1] += rest
	return lines
}

// A grade is a severity as SARIF and GitHub express it. Only a security check has a score.
type grade struct{ level, score string }

// grades has the grade of each severity that the scanners use. Any other severity gets the level error.
var grades = map[string]grade{
	"CRITICAL": {"error", "9.5"},
	"HIGH":     {"error", "8.0"},
	"MEDIUM":   {"warning", "5.5"},
	"LOW":      {"note", "2.0"},
	"WARNING":  {level: "warning"},
	"NOTICE":   {level: "note"},
	"INFO":     {level: "note"},
}

// printFindingsAsSARIF prints the new findings of a review for code scanning.
func printFindingsAsSARIF(result *review.Result) error {
	const most = 24_999 // GitHub refuses a run that has 25,000 results or more.
	findings := result.New
	if len(findings) > most {
		note(fmt.Sprintf("the SARIF has only the first %d of %d new findings, since GitHub takes no more", most, len(findings)))
		findings = findings[:most]
	}
	p := findingPrinter{result.Scan}
	log := sarif.New("tfoverlay review: "+p.Twin.Tool.Name(), version())
	for _, f := range findings {
		log.Add(p.rule(f), p.result(f))
	}
	return printJSON(log)
}

func (p findingPrinter) rule(f review.Finding) sarif.Rule {
	help := "See " + cmp.Or(f.Link, f.Check+" in the manual of "+p.Twin.Tool.Name())
	rule := sarif.NewRule(f.Check, cmp.Or(f.Title, f.Check), help)
	rule.Link = f.Link
	if score := grades[f.Severity].score; score != "" {
		rule.Properties = map[string]string{"security-severity": score}
	}
	return rule
}

func (p findingPrinter) result(f review.Finding) sarif.Result {
	result := sarif.Result{
		Level:     cmp.Or(grades[f.Severity].level, "error"),
		Locations: [1]sarif.Location{p.location(f.At)},
		// GitHub's upload action adds a fingerprint of its own, and warns if a result already uses its key.
		Fingerprints: map[string]string{"tfoverlay/v1": f.Fingerprint},
	}
	message := sarif.Escape(cmp.Or(f.Title, f.Message, f.Check)) + "\nIn " + sarif.Escape(p.where(f))
	causes, rest := locate.First(p.Locator.Causes(f.At))
	for i, c := range causes {
		related := p.location(c.Origin)
		related.ID = i + 1
		result.Related = append(result.Related, related)
		message += "\nSet by an override: " + sarif.Link(c.Address+" in "+p.place(c.Origin), related.ID)
	}
	result.Message.Text = message + rest
	return result
}

func (p findingPrinter) location(at locate.Origin) sarif.Location {
	return sarif.At(sarif.URI(p.Twin.Shown(at.Filename)), at.Range)
}
