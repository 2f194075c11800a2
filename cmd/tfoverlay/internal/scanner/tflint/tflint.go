// Package tflint has what tfoverlay knows of tflint.
package tflint

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// Scanner is tflint.
type Scanner struct{}

var (
	_ scanner.Reviewable      = Scanner{}
	_ scanner.RuleFinder      = Scanner{}
	_ report.JSONReporter     = Scanner{}
	_ report.StandardReporter = Scanner{}
)

var syntax = scanner.Syntax{
	Programs: []string{"tflint"},
	Flags: []scanner.Flag{
		{Names: "--chdir", Role: scanner.Scan},
		{Names: "--help -h", Takes: scanner.None},
		{Names: "--version -v", Takes: scanner.None},
		{Names: "--config -c", Role: scanner.Input, Variable: "TFLINT_CONFIG_FILE"},
		{Names: "--var-file", Role: scanner.VarFile},
		{Names: "--filter", Role: scanner.Filter, Patterns: scanner.GlobsInScan},
	},
	TakesValue: `--call-module-type --disable-rule --enable-plugin --enable-rule --format -f --ignore-module --max-workers
		--minimum-failure-severity --only --var`,
	TakesNone: `--act-as-bundled-plugin --act-as-worker --color --fix --force --init --langserver --no-color
		--no-parallel-runners --recursive`,
}

// Syntax implements [scanner.Scanner].
func (Scanner) Syntax() *scanner.Syntax { return &syntax }

// Interpret implements [scanner.Scanner].
func (Scanner) Interpret(inv *scanner.Invocation) {
	inv.KeepsJSON = true // tflint reads JSON itself, and has rules about how the JSON is written.
	inv.NeedsInstalled = true
	inv.NeedsEveryModule = inv.Has("--var") // tflint refuses a value for an undeclared variable.
	inv.From = scanner.FromStart
	inv.Shallow = !inv.IsOn("--recursive")
	inv.DataDir = inv.Getenv("TF_DATA_DIR")
	if slices.ContainsFunc([]string{"--init", "--fix", "--langserver", "--act-as-bundled-plugin"}, inv.IsOn) {
		inv.ScansNothing = true
	}
	inv.Imply(scanner.SkipDirs, "**/.*")
	for _, o := range slices.Concat(inv.Uses("--config"), inv.Uses("--var-file")) {
		o.Within = inv.Last("--chdir", "")
	}
	if !inv.Has("--chdir") {
		inv.Imply(scanner.Scan, ".")
	}
	readSettings(inv, inv.Path(inv.Last("--chdir", ".")))
}
