// Package terraform has what tfoverlay knows of the commands terraform and tofu. The engines merge overrides
// themselves, so only "validate" gains from running in a twin: its messages then name the lines that an override
// has set.
package terraform

import (
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// Scanner is Terraform or OpenTofu.
type Scanner struct{}

var _ report.JSONReporter = Scanner{}

var syntax = scanner.Syntax{
	Programs:   []string{"terraform", "tofu"},
	LongDash:   true,
	Flags:      []scanner.Flag{{Names: "--chdir", Role: scanner.Scan}, {Names: "--json-into", Role: scanner.Report}},
	TakesValue: `--test-directory --var --var-file`,
	TakesNone:  `--compact-warnings --consolidate-errors --consolidate-warnings --help --json --no-color --no-tests --query --version`,
	IsEngine:   true,
}

// Syntax implements [scanner.Scanner].
func (Scanner) Syntax() *scanner.Syntax { return &syntax }

// Interpret implements [scanner.Scanner].
func (Scanner) Interpret(inv *scanner.Invocation) {
	inv.Dialect = hclmerge.Terraform
	if inv.Name() == "tofu" {
		inv.Dialect = hclmerge.OpenTofu
	}
	inv.From = scanner.FromScan
	inv.Shallow = true
	inv.DataDir = inv.Getenv("TF_DATA_DIR")
	inv.ScansNothing = inv.TakeSubcommand("validate") == ""

	// The engine moves to -chdir before it looks at any other path.
	within := inv.Last("--chdir", ".")
	inv.Roots = []string{within}
	for _, o := range inv.Uses("--json-into") {
		o.Within = within
	}
	for _, o := range inv.Operands() {
		o.Role = scanner.Scan
		o.Within = within
		for _, chdir := range inv.Uses("--chdir") {
			chdir.Role = scanner.Input // With an operand, the engine validates that directory and not -chdir.
		}
	}
	if len(inv.Values(scanner.Scan)) == 0 {
		inv.Imply(scanner.Scan, ".")
	}
}

// JSONFormats implements [report.JSONReporter].
func (Scanner) JSONFormats() []report.JSONFormat {
	return []report.JSONFormat{{Has: []string{"valid", "diagnostics.#"}, Map: mapValidate}}
}

// mapValidate maps the output of "terraform validate -json".
func mapValidate(m *report.Mapper, root *jsonedit.Node) {
	root.Get("diagnostics").EditEach(func(d *jsonedit.Node) {
		d.Get("detail").SetText(m.MapText(d.Get("detail").Text()))
		r := d.Get("range")
		file := locate.Reported{Path: r.Get("filename").Text(), From: scanner.FromScan}
		if origin, ok := m.MovePositions(r.Get("filename"), r.Get("start"), r.Get("end"), file); ok {
			number, _ := m.MoveExcerptLine(file, d.Get("snippet", "start_line").Number(), origin)
			d.Get("snippet", "start_line").SetNumber(number)
			m.NoteFinding(origin)
		}
	})
}
