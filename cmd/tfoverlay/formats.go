package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// This file has the command's answers for other programs.

// rawControl matches the control characters that the encoder leaves, and a terminal may act on.
var rawControl = regexp.MustCompile(`[\x{7f}-\x{9f}]`)

func printJSON[T jsonReport | sarifLog | explanation](answer T) error {
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(answer); err != nil {
		return err
	}
	_, err := os.Stdout.Write(rawControl.ReplaceAllFunc(text.Bytes(), func(c []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(c)[0]) }))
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

func newJSONReport(diags hcl.Diagnostics) jsonReport {
	errors := len(diags.Errs())
	report := jsonReport{errors == 0, errors, len(diags) - errors, []jsonDiagnostic{}}
	for _, d := range diags {
		name, _ := severity(d)
		report.Diagnostics = append(report.Diagnostics, jsonDiagnostic{
			strings.ToLower(name), hclmerge.CodeOf(d), d.Summary, d.Detail,
			jsonRange{d.Subject.Filename, jsonPos(d.Subject.Start), jsonPos(d.Subject.End)},
		})
	}
	return report
}

// A sarifLog is one of SARIF 2.1.0, with a single run.
type sarifLog struct {
	Schema  string `json:"$schema"`
	Version string `json:"version"`
	Runs    [1]struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	} `json:"runs"`
}

type sarifRule struct {
	ID hclmerge.Code `json:"id"`
}

type sarifResult struct {
	Rule    hclmerge.Code `json:"ruleId"`
	Level   string        `json:"level"`
	Message struct {
		Text string `json:"text"`
	} `json:"message"`
	Locations [1]struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine   int `json:"startLine"`
				StartColumn int `json:"startColumn,omitempty"`
				EndLine     int `json:"endLine,omitempty"`
				EndColumn   int `json:"endColumn,omitempty"`
			} `json:"region"`
		} `json:"physicalLocation"`
	} `json:"locations"`
}

func newSARIFLog(diags hcl.Diagnostics) sarifLog {
	log := sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0"}
	run := &log.Runs[0]
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "tfoverlay", version(), []sarifRule{}
	run.ColumnKind, run.Results = "unicodeCodePoints", []sarifResult{}
	for _, d := range diags {
		level, _ := severity(d)
		result := sarifResult{Rule: hclmerge.CodeOf(d), Level: strings.ToLower(level)}
		// In a message, brackets would make a link.
		result.Message.Text = strings.NewReplacer(`[`, `\[`, `]`, `\]`).Replace(d.Summary + ". " + d.Detail)
		at, r := &result.Locations[0].Physical, d.Subject
		uri := url.URL{Path: filepath.ToSlash(r.Filename)}
		if filepath.IsAbs(r.Filename) {
			uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
		}
		at.Artifact.URI = uri.String()
		at.Region.StartLine, at.Region.StartColumn, at.Region.EndLine, at.Region.EndColumn = max(r.Start.Line, 1), r.Start.Column, r.End.Line, r.End.Column
		run.Results = append(run.Results, result)
		if !slices.Contains(driver.Rules, sarifRule{result.Rule}) {
			driver.Rules = append(driver.Rules, sarifRule{result.Rule})
		}
	}
	return log
}
