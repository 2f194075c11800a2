// Package conftest has what tfoverlay knows of conftest.
package conftest

import (
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// Scanner is conftest.
type Scanner struct{}

var _ report.StandardReporter = Scanner{}

var syntax = scanner.Syntax{
	Programs: []string{"conftest"},
	Flags: []scanner.Flag{
		{Names: "--policy -p", Takes: scanner.Commas, Role: scanner.Input, Variable: "CONFTEST_POLICY"},
		{Names: "--data -d", Takes: scanner.Commas, Role: scanner.Input, Variable: "CONFTEST_DATA"},
		{Names: "--ignore", Role: scanner.SkipFiles, Patterns: scanner.RegexpsInScan{}, Variable: "CONFTEST_IGNORE"},
		{Names: "--help -h", Takes: scanner.None},
	},
	TakesValue: `--capabilities --config-file -c --namespace -n --output -o --parser --proto-file-dirs --rego-version
		--update -u`,
	TakesNone: `--all-namespaces --combine --fail-on-warn --junit-hide-message --no-color --no-fail --quiet
		--show-builtin-errors --strict --suppress-exceptions --tls --trace`,
	SplitsAtSpaces: true,
}

// Syntax implements [scanner.Scanner].
func (Scanner) Syntax() *scanner.Syntax { return &syntax }

// Interpret implements [scanner.Scanner].
func (Scanner) Interpret(inv *scanner.Invocation) {
	// conftest parses a block as an object in a .tf.json file, and as a list in a .tf file. So a policy that is
	// written for one syntax would silently pass a file in the other.
	inv.KeepsSyntax = true
	inv.From = scanner.FromStart
	subcommand := inv.TakeSubcommand("test", "parse")
	for _, o := range inv.Operands() {
		if o.Values[0] != "-" { // We cannot merge stdin.
			o.Role = scanner.Scan
		}
	}
	if subcommand == "" || len(inv.Values(scanner.Scan)) == 0 {
		inv.ScansNothing = true
	}
}

// Habits implements [report.StandardReporter].
func (Scanner) Habits() report.Habits { return report.Habits{From: scanner.FromStart} }
