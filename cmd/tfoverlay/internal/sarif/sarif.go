// Package sarif has the parts of SARIF 2.1.0 that tfoverlay writes itself.
package sarif

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// A Log has a single run.
type Log struct {
	Schema  string `json:"$schema"`
	Version string `json:"version"`
	Runs    [1]struct {
		Tool struct {
			Driver struct {
				Name    string `json:"name"`
				Version string `json:"version"`
				Rules   []Rule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string   `json:"columnKind"`
		Results    []Result `json:"results"`
	} `json:"runs"`
}

// A Rule describes a check.
type Rule struct {
	ID          string  `json:"id"`
	Description Message `json:"shortDescription"`
	// GitHub requires these two.
	FullDescription Message `json:"fullDescription"`
	Help            Message `json:"help"`
	Link            string  `json:"helpUri,omitempty"`
	Default         struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
	Properties map[string]string `json:"properties,omitempty"`
}

// NewRule returns the rule for a check, given plain text that says what the check is for and what to
// do about it.
func NewRule(id, description, help string) Rule {
	text := Message{Escape(description)}
	return Rule{ID: id, Description: text, FullDescription: text, Help: Message{Escape(help)}}
}

// A Result is one finding.
type Result struct {
	Rule         string            `json:"ruleId"`
	Level        string            `json:"level"`
	Message      Message           `json:"message"`
	Locations    [1]Location       `json:"locations"`
	Related      []Location        `json:"relatedLocations,omitempty"`
	Fingerprints map[string]string `json:"partialFingerprints,omitempty"`
}

// A Message is text, in which brackets make links.
type Message struct {
	Text string `json:"text"`
}

// A Location is some lines of a file.
type Location struct {
	ID       int `json:"id,omitempty"`
	Physical struct {
		Artifact struct {
			URI    string `json:"uri"`
			BaseID string `json:"uriBaseId,omitempty"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine   int `json:"startLine"`
			StartColumn int `json:"startColumn,omitempty"`
			EndLine     int `json:"endLine"`
			EndColumn   int `json:"endColumn,omitempty"`
		} `json:"region"`
	} `json:"physicalLocation"`
	Message Message `json:"message,omitzero"`
}

// New returns a log of a tool, with no results.
func New(tool, version string) *Log {
	log := &Log{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0"}
	run := &log.Runs[0]
	run.Tool.Driver.Name, run.Tool.Driver.Rules, run.ColumnKind, run.Results = tool, []Rule{}, "unicodeCodePoints", []Result{}
	run.Tool.Driver.Version = version
	return log
}

// Add adds a result, and its rule if that is new.
func (log *Log) Add(rule Rule, result Result) {
	run := &log.Runs[0]
	result.Rule, rule.Default.Level = rule.ID, result.Level
	run.Results = append(run.Results, result)
	if rules := &run.Tool.Driver.Rules; !slices.ContainsFunc(*rules, func(r Rule) bool { return r.ID == rule.ID }) {
		*rules = append(*rules, rule)
	}
}

// At returns the location of a range, given the URI of its file.
func At(uri string, r hcl.Range) (l Location) {
	l.Physical.Artifact.URI = uri
	region := &l.Physical.Region
	region.StartLine, region.EndLine, region.StartColumn, region.EndColumn = max(r.Start.Line, 1), max(r.Start.Line, r.End.Line, 1), r.Start.Column, r.End.Column
	return l
}

// URI returns that of a path.
func URI(p string) string {
	uri := url.URL{Path: filepath.ToSlash(p)}
	if filepath.IsAbs(p) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}

// Escape keeps a text from starting or ending a link in a message.
var Escape = strings.NewReplacer(`\`, `\\`, `[`, `\[`, `]`, `\]`).Replace

// Link returns a link to a related location. GitHub shows none that is not linked.
func Link(text string, id int) string { return fmt.Sprintf("[%s](%d)", Escape(text), id) }
