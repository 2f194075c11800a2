package tool

var conftest = profile{
	programs: []string{"conftest"},
	flags: []flag{
		{names: "--policy -p", takes: commas, role: Input, variable: "CONFTEST_POLICY"},
		{names: "--data -d", takes: commas, role: Input, variable: "CONFTEST_DATA"},
		{names: "--ignore", role: SkipFiles, patterns: regexpsInScan{}, variable: "CONFTEST_IGNORE"},
		{names: "--help -h", takes: none},
	},
	takesValue: `--capabilities --config-file -c --namespace -n --output -o --parser --proto-file-dirs --rego-version --update -u`,
	takesNone: `--all-namespaces --combine --fail-on-warn --junit-hide-message --no-color --no-fail --quiet --show-builtin-errors --strict
		--suppress-exceptions --tls --trace`,
	spacesPart: true,
	complete: func(inv *Invocation) {
		isScan := inv.subcommand("test", "parse") != ""
		for _, o := range inv.uses("") {
			if o.values[0] != "-" { // That is standard input, which we cannot merge.
				o.role = Scan
			}
		}
		inv.ScansNothing = inv.ScansNothing || !isScan || len(inv.Values(Scan)) == 0
	},
	// A block is an object from a .tf.json file and a list from a .tf file, so a policy for one
	// silently passes the other.
	needs: Needs{KeepsSyntax: true},
	from:  FromStart,
}
