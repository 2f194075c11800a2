package tool

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var tflint = profile{
	programs: []string{"tflint"},
	flags: []flag{
		{names: "--chdir", role: Scan},
		{names: "--help -h", takes: none},
		{names: "--version -v", takes: none},
		{names: "--config -c", role: Input},
		{names: "--var-file", role: Input},
		{names: "--filter", role: Filter, patterns: inScan},
	},
	takesValue: `--call-module-type --disable-rule --enable-plugin --enable-rule --format -f --ignore-module --max-workers
		--minimum-failure-severity --only --var`,
	takesNone: `--color --fix --force --init --langserver --no-color --no-parallel-runners --recursive`,
	complete: func(inv *Invocation) {
		inv.Shallow, inv.DataDir = !inv.isOn("--recursive"), os.Getenv("TF_DATA_DIR")
		inv.ScansNothing = inv.ScansNothing || inv.isOn("--init", "--fix", "--langserver")
		inv.imply(SkipDirs, "**/.*")
		for _, o := range slices.Concat(inv.uses("--config"), inv.uses("--var-file")) {
			o.within = inv.last("--chdir", "")
		}
		if len(inv.uses("--chdir")) == 0 {
			inv.imply(Scan, ".")
		}
	},
	// It reads JSON itself, and some of its rules are about how that is spelled.
	needs:    Needs{JSON: KeepJSON},
	ask:      askTFLint,
	findings: tflintFindings,
	from:     FromStart,
}

func askTFLint(inv *Invocation) { inv.force("json", "--format", "-f") }

// aboutAModule matches the rules of tflint that report all of a module, at any of its blocks.
var aboutAModule = regexp.MustCompile(`^terraform_.*(required_|standard_module)`)

// fileInMessage matches the name of a file, which may change while the finding does not.
var fileInMessage = regexp.MustCompile(` from .*? to `)

func tflintFindings(report gjson.Result) (all []Finding, ok bool) {
	for _, item := range report.Get("issues").Array() {
		f := Finding{
			Check: item.Get("rule.name").Str, Severity: strings.ToUpper(item.Get("rule.severity").Str), Link: item.Get("rule.link").Str,
			Place:       placeOf(item.Get("range.filename"), item.Get("range.start.line"), item.Get("range.end.line")),
			IsTerraform: true, Subject: fileInMessage.ReplaceAllString(item.Get("message").Str, ""),
		}
		f.IsOfModule = aboutAModule.MatchString(f.Check)
		all = append(all, f)
	}
	return all, report.Get("errors.#").Raw == "0"
}
