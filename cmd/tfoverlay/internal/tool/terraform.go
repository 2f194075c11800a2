package tool

import (
	"os"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// The engines merge for themselves, so only validate gains from the twin: its messages then name
// the lines that an override has set.
var terraform = profile{
	programs:   []string{"terraform", "tofu"},
	longDash:   true,
	flags:      []flag{{names: "--chdir", role: Scan}, {names: "--json-into", role: Report}},
	takesValue: `--test-directory --var --var-file`,
	takesNone:  `--compact-warnings --consolidate-errors --consolidate-warnings --help --json --no-color --no-tests --query --version`,
	complete:   completeTerraform,
	from:       FromScan,
}

func completeTerraform(inv *Invocation) {
	inv.Dialect = map[string]hclmerge.Dialect{"terraform": hclmerge.Terraform, "tofu": hclmerge.OpenTofu}[inv.Name()]
	inv.Shallow, inv.DataDir = true, os.Getenv("TF_DATA_DIR")
	inv.ScansNothing = inv.subcommand("validate") == ""
	// It moves to -chdir before it looks at any other path.
	within := inv.last("--chdir", ".")
	inv.Roots = []string{within}
	for _, o := range inv.uses("--json-into") {
		o.within = within
	}
	for _, o := range inv.uses("") {
		o.role, o.within = Scan, within
		for _, chdir := range inv.uses("--chdir") {
			chdir.role = Input
		}
	}
	if len(inv.Values(Scan)) == 0 {
		inv.imply(Scan, ".")
	}
}
