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

// A Log is a SARIF document with a single run.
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
	// GitHub requires FullDescription and Help.
	FullDescription Message `json:"fullDescription"`
	Help            Message `json:"help"`
	Link            string  `json:"helpUri,omitempty"`
	Default         struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
	Properties map[string]string `json:"properties,omitempty"`
}

// NewRule returns the rule for a check. The description says what the check is for, and help says what to do about
// a finding. Both are plain text.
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

// A Message is text in which square brackets make links. See [Escape] and [Link].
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
	run.Tool.Driver.Name = tool
	run.Tool.Driver.Version = version
	run.ColumnKind = "unicodeCodePoints"
	// A nil slice would be encoded as null, and not as an empty array.
	run.Tool.Driver.Rules = []Rule{}
	run.Results = []Result{}
	return log
}

// Add adds a result. It also adds the rule, unless the log already has a rule with the same ID.
func (log *Log) Add(rule Rule, result Result) {
	run := &log.Runs[0]
	result.Rule = rule.ID
	run.Results = append(run.Results, result)

	driver := &run.Tool.Driver
	if !slices.ContainsFunc(driver.Rules, func(r Rule) bool { return r.ID == rule.ID }) {
		rule.Default.Level = result.Level
		driver.Rules = append(driver.Rules, rule)
	}
}

// At returns the location of a range, given the URI of its file.
func At(uri string, r hcl.Range) (l Location) {
	l.Physical.Artifact.URI = uri
	region := &l.Physical.Region
	region.StartLine = max(r.Start.Line, 1)
	region.EndLine = max(r.Start.Line, r.End.Line, 1)
	region.StartColumn = r.Start.Column
	region.EndColumn = r.End.Column
	return l
}

// URI returns the URI of a path: a "file:" URI if the path is absolute, and otherwise a relative reference.
func URI(p string) string {
	uri := url.URL{Path: filepath.ToSlash(p)}
	if filepath.IsAbs(p) {
		uri.Scheme = "file"
		uri.Path = "/" + strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}

// Escape escapes the brackets and backslashes in a text, so that the text cannot start or end a link in a message.
var Escape = strings.NewReplacer(`\`, `\\`, `[`, `\[`, `]`, `\]`).Replace

// Link returns a link to the related location with the given ID. GitHub shows a related location only if the
// message links to it.
func Link(text string, id int) string { return fmt.Sprintf("[%s](%d)", Escape(text), id) }
