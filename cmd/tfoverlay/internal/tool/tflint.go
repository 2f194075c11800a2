package tool

import "os"

var tflint = profile{
	programs: []string{"tflint"},
	flags: []flag{
		{names: "--chdir", role: Scan},
		{names: "--help -h", takes: none},
		{names: "--version -v", takes: none},
		{names: "--filter", role: Filter, patterns: inScan},
	},
	takesValue: `--call-module-type --config -c --disable-rule --enable-plugin --enable-rule --format -f --ignore-module --max-workers
		--minimum-failure-severity --only --var --var-file`,
	takesNone: `--color --fix --force --init --langserver --no-color --no-parallel-runners --recursive`,
	complete: func(inv *Invocation) {
		inv.Shallow, inv.DataDir = !inv.isOn("--recursive"), os.Getenv("TF_DATA_DIR")
		inv.ScansNothing = inv.ScansNothing || inv.isOn("--init", "--fix", "--langserver")
		inv.imply(SkipDirs, "**/.*")
		if len(inv.uses("--chdir")) == 0 {
			inv.imply(Scan, ".")
		}
	},
	// It reads JSON itself, and some of its rules are about how that is spelled.
	needs: Needs{JSON: KeepJSON},
	from:  FromStart,
}
