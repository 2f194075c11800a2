package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/review"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/sarif"
)

// This file prints the new findings of a review.

// where says which block a finding is in, or returns "".
func where(f review.Finding) string {
	address := strings.TrimSuffix(f.Address, ".")
	if len(f.Callers) > 0 && f.Root != "." {
		address += " of " + f.Root
	}
	return address
}

func (s *side) placeOf(at locate.Origin) string {
	return fmt.Sprintf("%s:%d", s.shown(at.Filename), max(at.Start.Line, 1))
}

// text returns the findings for a log.
func (s *side) text(findings []review.Finding) string {
	var b strings.Builder
	for _, f := range findings {
		lines := []string{strings.TrimSpace(s.placeOf(f.At) + ": " + strings.Replace(f.Check+" ("+f.Severity+") "+f.Title, " ()", "", 1))}
		causes, rest := locate.First(s.locator.Causes(f.At))
		detail := "  in " + cmp.Or(where(f), f.Root)
		for i, c := range causes {
			if i == 0 {
				detail += ", which depends on "
			} else {
				lines, detail = append(lines, detail), "    and on "
			}
			detail += s.placeOf(c.Origin) + "  " + c.Address
		}
		if f.Address != "" || causes != nil {
			lines = append(lines, detail+rest)
		}
		for _, line := range append(lines, "") {
			b.WriteString(printable(line) + "\n")
		}
	}
	return b.String()
}

// levels has SARIF's level and GitHub's score for the scanners' severities. Any other is an error.
var levels = map[string][2]string{
	"CRITICAL": {"error", "9.5"}, "HIGH": {"error", "8.0"}, "MEDIUM": {"warning", "5.5"}, "LOW": {"note", "2.0"},
	"WARNING": {"warning"}, "NOTICE": {"note"}, "INFO": {"note"},
}

func (s *side) printSARIF(findings []review.Finding) error {
	const most = 24_999 // GitHub refuses a run that has 25,000 results or more.
	if len(findings) > most {
		note(fmt.Sprintf("the SARIF has only the first %d of %d new findings, since GitHub takes no more", most, len(findings)))
	}
	location := func(at locate.Origin) sarif.Location { return sarif.At(sarif.URI(s.shown(at.Filename)), at.Range) }
	log := sarif.New("tfoverlay review: "+s.twin.Tool.Name(), version())
	for _, f := range findings[:min(len(findings), most)] {
		rule := sarif.Rule{ID: f.Check, Description: sarif.Message{Text: sarif.Escape(cmp.Or(f.Title, f.Check))}, Link: f.Link}
		if score := levels[f.Severity][1]; score != "" {
			rule.Properties = map[string]string{"security-severity": score}
		}
		result := sarif.Result{
			Level: cmp.Or(levels[f.Severity][0], "error"), Message: rule.Description, Locations: [1]sarif.Location{location(f.At)},
			Fingerprints: map[string]string{"tfoverlay/v1": f.Fingerprint, "primaryLocationLineHash": f.Fingerprint}, // GitHub reads only the second.
		}
		result.Message.Text += "\nIn " + sarif.Escape(cmp.Or(where(f), f.Root))
		causes, rest := locate.First(s.locator.Causes(f.At))
		for i, c := range causes {
			related := location(c.Origin)
			related.ID, result.Message.Text = i+1, result.Message.Text+"\nSet by an override: "+sarif.Link(c.Address+" in "+s.placeOf(c.Origin), i+1)
			result.Related = append(result.Related, related)
		}
		result.Message.Text += rest
		log.Add(rule, result)
	}
	return printJSON(log)
}
