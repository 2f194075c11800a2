package tool

import (
	"os"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// The engines merge for themselves, so only validate gains from the twin. Its flags
// are listed, and a flag of any other subcommand widens the scope.
var terraform = profile{
	programs:   []string{"terraform", "tofu"},
	longDash:   true,
	flags:      []flag{{names: "-chdir", role: Scan}},
	takesValue: `-json-into -test-directory -var -var-file`,
	takesNone:  `-compact-warnings -consolidate-errors -consolidate-warnings -help -json -no-color -no-tests -query -version`,
	complete: func(inv *Invocation) {
		name := nameOf(inv.program)
		inv.Dialect = map[string]hclmerge.Dialect{"terraform": hclmerge.Terraform, "tofu": hclmerge.OpenTofu}[name]
		inv.Shallow, inv.DataDir = true, os.Getenv("TF_DATA_DIR")
		if len(inv.uses("-chdir")) == 0 {
			inv.imply(Scan, ".")
		}
		if operands := inv.uses(""); len(operands) > 0 {
			operands[0].names = "subcommand"
			if subcommand := operands[0].values[0]; slices.Contains([]string{"apply", "destroy", "import", "state"}, subcommand) {
				inv.Refused = name + " " + subcommand
			}
		}
	},
	from: FromScan,
}
