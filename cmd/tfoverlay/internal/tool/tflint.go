package tool

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsimple"
	"github.com/tidwall/gjson"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

var tflint = profile{
	programs: []string{"tflint"},
	flags: []flag{
		{names: "--chdir", role: Scan},
		{names: "--help -h", takes: none},
		{names: "--version -v", takes: none},
		{names: "--config -c", role: Input, variable: "TFLINT_CONFIG_FILE"},
		{names: "--var-file", role: VarFile},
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
		inv.NeedsEveryModule = len(inv.uses("--var")) > 0 // It refuses a value that no variable is declared for.
		readTFLintSettings(inv)
	},
	// It reads JSON itself, and some of its rules are about how that is spelled.
	needs:    Needs{JSON: KeepJSON, NeedsInstalled: true},
	ask:      askTFLint,
	findings: tflintFindings,
	conclude: concludeTFLint,
	isRule:   isTFLintRule,
	from:     FromStart,
}

// readTFLintSettings adds the tfvars files and the directory of plugins that tflint's settings name.
func readTFLintSettings(inv *Invocation) {
	dir := inv.Path(inv.last("--chdir", "."))
	for _, variable := range []string{"TFLINT_PLUGIN_DIR", "TFLINT_OPA_POLICY_DIR"} {
		if plugins := os.Getenv(variable); plugins != "" {
			inv.imply(Settings, disk.From(dir, plugins))
		}
	}
	var settings struct {
		Config *struct {
			PluginDir string   `hcl:"plugin_dir,optional"`
			Variables []string `hcl:"variables,optional"`
			VarFiles  []string `hcl:"varfile,optional"`
			Rest      hcl.Body `hcl:",remain"`
		} `hcl:"config,block"`
		Rest hcl.Body `hcl:",remain"`
	}
	file := disk.From(dir, inv.last("--config", ".tflint.hcl"))
	text := disk.ReadRegular(file)
	if text == nil || hclsimple.Decode(file, text, nil, &settings) != nil || settings.Config == nil {
		return // tflint reports a fault itself.
	}
	if len(settings.Config.Variables) > 0 {
		inv.NeedsEveryModule = true
	}
	if settings.Config.PluginDir != "" {
		inv.imply(Settings, disk.From(dir, settings.Config.PluginDir))
	}
	for _, values := range settings.Config.VarFiles {
		inv.imply(VarFile, disk.From(dir, values))
	}
}

// isTFLintRule knows that tflint looks for its settings and plugins in each directory that it lints.
func isTFLintRule(inv *Invocation, path string) bool {
	top, _ := disk.RealPath(inv.Path(inv.last("--chdir", ".")))
	name, isInside := disk.Within(top, path)
	if !isInside {
		return false
	}
	elements := strings.Split(name, "/")
	if inv.Shallow {
		elements = elements[:1]
	}
	names := []string{".tflint.hcl", ".tflint.json", ".tflint.d", inv.last("--config", "")}
	return slices.ContainsFunc(elements, func(element string) bool { return slices.Contains(names, element) })
}

// concludeTFLint adds tflint's errors to its messages. It prints those within its report.
func concludeTFLint(_ *Invocation, stdout string, o *Outcome) {
	for _, e := range gjson.Get(stdout, "errors").Array() {
		if file := e.Get("range.filename"); file.Exists() {
			o.Messages += fmt.Sprintf("%s:%d: ", file.Str, e.Get("range.start.line").Int())
		}
		if summary := e.Get("summary").Str; summary != "" {
			o.Messages += summary + ". "
		}
		o.Messages += e.Get("message").Str + "\n"
	}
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
			IsTerraform: true, Message: item.Get("message").Str, Subject: fileInMessage.ReplaceAllString(item.Get("message").Str, ""),
		}
		f.IsOfModule = aboutAModule.MatchString(f.Check)
		all = append(all, f)
	}
	return all, report.Get("errors.#").Raw == "0"
}
