package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/sarif"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// This file has the output that is meant for other programs: JSON and SARIF.

// rawControl matches the control characters that encoding/json does not escape. A terminal may act on them.
var rawControl = regexp.MustCompile(`[\x{7f}-\x{9f}]`)

func printJSON[T jsonReport | *sarif.Log | explanation](answer T) error {
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(answer); err != nil {
		return err
	}
	escape := func(c []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(c)[0]) }
	_, err := os.Stdout.Write(rawControl.ReplaceAllFunc(text.Bytes(), escape))
	return err
}

// A jsonReport has the shape of "terraform validate -json", with codes.
type jsonReport struct {
	Valid       bool             `json:"valid"`
	Errors      int              `json:"error_count"`
	Warnings    int              `json:"warning_count"`
	Diagnostics []jsonDiagnostic `json:"diagnostics"`
}

type jsonDiagnostic struct {
	Severity string        `json:"severity"`
	Code     hclmerge.Code `json:"code"`
	Summary  string        `json:"summary"`
	Detail   string        `json:"detail"`
	Range    jsonRange     `json:"range"`
}

type jsonRange struct {
	Filename string  `json:"filename"`
	Start    jsonPos `json:"start"`
	End      jsonPos `json:"end"`
}

type jsonPos struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	Byte   int `json:"byte"`
}

// newJSONRange returns a range, with its file under the name that the user is shown.
func newJSONRange(r hcl.Range, filename string) jsonRange {
	return jsonRange{Filename: filename, Start: jsonPos(r.Start), End: jsonPos(r.End)}
}

func newJSONReport(diags hcl.Diagnostics) jsonReport {
	errors := len(diags.Errs())
	report := jsonReport{Valid: errors == 0, Errors: errors, Warnings: len(diags) - errors, Diagnostics: []jsonDiagnostic{}}
	for _, d := range diags {
		name, _ := severity(d)
		report.Diagnostics = append(report.Diagnostics, jsonDiagnostic{
			Severity: strings.ToLower(name),
			Code:     hclmerge.CodeOf(d),
			Summary:  d.Summary,
			Detail:   d.Detail,
			Range:    newJSONRange(*d.Subject, d.Subject.Filename),
		})
	}
	return report
}

func newSARIFLog(diags hcl.Diagnostics) *sarif.Log {
	log := sarif.New("tfoverlay", version())
	for _, d := range diags {
		level, _ := severity(d)
		code := string(hclmerge.CodeOf(d))
		rule := sarif.NewRule(code, d.Summary, "Each message names its remedy. See "+code+" in docs/diagnostics.md of tfoverlay.")
		log.Add(rule, sarif.Result{
			Level:     strings.ToLower(level),
			Message:   sarif.Message{Text: sarif.Escape(d.Summary + ". " + d.Detail)},
			Locations: [1]sarif.Location{sarif.At(sarif.URI(d.Subject.Filename), *d.Subject)},
		})
	}
	return log
}
