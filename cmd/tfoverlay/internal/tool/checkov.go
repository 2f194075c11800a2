package tool

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var checkov = profile{
	programs: []string{"checkov"},
	flags: []flag{
		{names: "--directory -d", role: Scan, key: "directory"},
		{names: "--file -f", takes: several, role: Scan, key: "file"},
		{names: "--repo-root-for-plan-enrichment", role: Scan, key: "repo-root-for-plan-enrichment"},
		{names: "--skip-path", role: SkipPaths, patterns: regexps{}, key: "skip-path"},
		{names: "--skip-check", takes: commas, role: Waive, patterns: checkPatterns{}, variable: "CKV_SKIP_CHECK", key: "skip-check"},
		{names: "--output-file-path", takes: commas, role: Report, key: "output-file-path"},
		{names: "--external-modules-download-path", variable: "EXTERNAL_MODULES_DIR", key: "external-modules-download-path"},
		{names: "--download-external-modules", variable: "DOWNLOAD_EXTERNAL_MODULES", key: "download-external-modules"},
		{names: "--var-file", role: VarFile, variable: "CKV_VAR_FILE", key: "var-file"},
		{names: "--external-checks-dir", role: Input, key: "external-checks-dir"},
		{names: "--framework", takes: several, variable: "CKV_FRAMEWORK", key: "framework"},
		{names: "--baseline", role: Settings, key: "baseline"},
		{names: "--config-file", role: Settings},
		{names: "--help -h", takes: none},
		{names: "--version -v", takes: none},
		{names: "--skip-framework", takes: several, key: "skip-framework"},
	},
	takesValue: `--bc-api-key --block-list-secret-scan --branch -b --ca-certificate -ca --check -c --create-config
		--custom-tool-name --docker-image --dockerfile-path --evaluate-variables --external-checks-git --hard-fail-on --image --mask
		--output -o --policy-metadata-filter --policy-metadata-filter-exception --prisma-api-url --repo-id --secrets-history-timeout
		--secrets-scan-file-type --skip-cve-package --soft-fail-on --summary-position`,
	takesNone: `--add-check --compact --create-baseline --deep-analysis --enable-secret-scan-all-files
		--include-all-checkov-policies --list -l --no-cert-verify --no-fail-on-crash --output-baseline-as-skipped --output-bc-ids --quiet
		--run-all-external-checks --scan-secrets-history --show-config --skip-download --skip-resources-without-violations
		--skip-results-upload --soft-fail -s --support --use-enforcement-rules`,
	abbreviates: true,
	settings:    checkovSettings,
	complete:    completeCheckov,
	adapt:       adaptCheckov,
	passesOver:  checkovPassesOver,
	// Its parser takes these names for keywords, and then it drops the whole file.
	needs:    Needs{JSON: KeepRejected, Rejects: []string{"for", "if"}, Secrets: true},
	ask:      askCheckov,
	findings: checkovFindings,
	conclude: concludeCheckov,
	from:     FromScan,
	fromIn:   map[Format]Base{SARIF: FromStartOrAbove, GitLabSAST: FromStartOrAbove},
}

func checkovSettings(inv *Invocation) []string {
	files := inv.texts("--config-file")
	home, _ := os.UserHomeDir() // If there is none, this is the current directory again.
	dirs := []string{home, "."}
	for _, o := range slices.Backward(inv.uses("--directory")) {
		if o.lead == "" { // Checkov does not look in a directory that follows "=".
			dirs = append(dirs, o.values...)
		}
	}
	for _, dir := range dirs {
		files = append(files, filepath.Join(dir, ".checkov.yml"), filepath.Join(dir, ".checkov.yaml"))
	}
	return files
}

// checkovFrameworks returns the names in the values of a flag, which may be lists.
func checkovFrameworks(inv *Invocation, name string) []string {
	return strings.FieldsFunc(strings.Join(inv.texts(name), ","), func(r rune) bool { return strings.ContainsRune(`,[]"' `, r) })
}

// checkovRuns reports whether Checkov will run a framework.
func checkovRuns(inv *Invocation, framework string) bool {
	chosen := checkovFrameworks(inv, "--framework")
	return (len(chosen) == 0 || slices.Contains(chosen, "all") || slices.Contains(chosen, framework)) && !checkovSkips(inv, framework)
}

func checkovSkips(inv *Invocation, framework string) bool {
	return slices.Contains(checkovFrameworks(inv, "--skip-framework"), framework)
}

func completeCheckov(inv *Invocation) {
	inv.Secrets = checkovRuns(inv, "secrets")
	if checkovSkips(inv, "terraform") {
		inv.JSON = KeepJSON // Nothing would read it in native syntax.
	}
	runs := func(framework string) bool { return checkovRuns(inv, framework) }
	readsTerraform := slices.ContainsFunc([]string{"terraform", "terraform_json", "terraform_plan", "secrets"}, runs)
	inv.DropsFiles = runs("terraform") || runs("terraform_json")
	inv.OnlySecrets = !inv.DropsFiles
	inv.MergesRoots = inv.texts("--baseline") == nil && inv.texts("--repo-root-for-plan-enrichment") == nil // Each matches calls by name.
	inv.ScansNothing = inv.ScansNothing || !readsTerraform || len(inv.Values(Scan)) == 0 && !inv.ScansWholeTree
	dirs, files := inv.texts("--directory"), inv.texts("--file")
	if len(dirs) == 0 && len(files) > 0 {
		// Its paths start at the directory of what the files' paths have in common.
		common := files[0]
		for _, file := range files {
			for !strings.HasPrefix(file, common) {
				common = common[:len(common)-1]
			}
		}
		inv.Roots = append(inv.texts("--repo-root-for-plan-enrichment"), filepath.Dir(common+"x"))
	}
	if inv.isOn("--download-external-modules") {
		const name = "--external-modules-download-path"
		downloads := inv.last(name, ".external_modules")
		for _, o := range inv.uses(name) {
			o.role = Download
		}
		for _, dir := range slices.Concat(dirs, inv.Roots) {
			if !filepath.IsAbs(downloads) {
				inv.imply(Download, filepath.Join(dir, downloads))
			}
		}
	}
	// It names the reports in a directory itself, and writes over those of the last time.
	inv.imply(Report, "results.sarif")
	for _, dir := range inv.texts("--output-file-path") {
		entries, _ := os.ReadDir(inv.Path(dir)) // It may be a file, or new.
		for _, e := range entries {
			if strings.HasPrefix(e.Name(), "results_") {
				inv.imply(Report, filepath.Join(dir, e.Name()))
			}
		}
	}
}

// frameworkOf returns the framework that reads a configuration file.
func frameworkOf(name string) string {
	if strings.HasSuffix(name, ".json") {
		return "terraform_json"
	}
	return "terraform"
}

// checkovPassesOver knows that each syntax has a framework of its own. And Checkov reads JSON in hidden
// directories and node_modules, but native text only in those that are called.
func checkovPassesOver(inv *Invocation, name string, sources []string, isCalled bool) string {
	isRead := func(file string) bool { return checkovRuns(inv, frameworkOf(file)) }
	if checkovSkips(inv, frameworkOf(name)) && slices.ContainsFunc(sources, isRead) {
		return "Checkov is told to skip the framework " + frameworkOf(name) + ", and text of the other syntax is merged into this file. Have it run both."
	}
	isHidden := strings.Contains("/"+name, "/.") || strings.Contains("/"+name, "/node_modules/")
	wasJSON := slices.ContainsFunc(sources, func(source string) bool { return strings.HasSuffix(source, ".json") })
	if isHidden && wasJSON && !isCalled && strings.HasSuffix(name, ".tf") && checkovRuns(inv, "terraform_json") {
		return "Checkov reads no .tf file in a hidden directory or node_modules, and JSON is merged into one here. Scan that directory by itself, and here pass --skip-path for it."
	}
	return ""
}

// adaptCheckov makes the frameworks read the text that the user meant them for: "terraform" reads
// what is native in the view, and "terraform_json" the rest, whatever it was on disk.
func adaptCheckov(inv *Invocation, t Twin) error {
	add := func(framework string) {
		if uses := inv.uses("--framework"); len(uses) > 0 && !checkovSkips(inv, framework) && !checkovRuns(inv, framework) {
			uses[0].set(append(checkovFrameworks(inv, "--framework"), framework))
		}
	}
	if t.HasNative && checkovRuns(inv, "terraform_json") {
		add("terraform")
	}
	if t.HasJSON && checkovRuns(inv, "terraform") {
		add("terraform_json")
	}
	// With one framework it keeps the native text of one directory, and scans that in place of each
	// later one. This framework has no checks.
	if t.Root != "" && len(inv.texts("--directory")) > 1 && len(checkovFrameworks(inv, "--framework")) == 1 {
		add("json")
	}
	// It drops a native file that takes ten seconds to parse, as some megabytes do.
	if os.Getenv("HCL_PARSE_TIMEOUT_SEC") == "" {
		inv.env = append(inv.env, fmt.Sprint("HCL_PARSE_TIMEOUT_SEC=", 10+t.Largest/10_000))
	}
	return nil
}

// regexps are Checkov's patterns. Each is looked for anywhere in the absolute path,
// as a regular expression and as plain text.
type regexps struct{}

func (regexps) matches(pattern, _, _, file string) bool {
	// One that starts like a hidden name, such as ".venv", is only plain text.
	isPlain := strings.HasPrefix(pattern, ".") && !strings.HasPrefix(pattern, "..")
	matched, _ := regexp.MatchString(pattern, file)
	return matched && !isPlain || strings.Contains(file, pattern)
}

func (regexps) extend(pattern, suffix string) string {
	return strings.ReplaceAll(pattern, "$", regexp.QuoteMeta(suffix)+"$") // Without that, it matches a longer name already.
}

// checkPatterns are the values of --skip-check, of which one like ID:REGEX is only for some paths.
type checkPatterns struct{ regexpsInScan }

func (checkPatterns) matches(value, _, scan, file string) bool {
	_, pattern, hasPaths := strings.Cut(value, ":")
	matched, _ := regexp.MatchString(pattern, strings.TrimPrefix(file, scan))
	return hasPaths && matched
}

// inTwin keeps a pattern from seeing the twin's own path, which starts every absolute
// path there. Otherwise "tmp" would skip all the files, and "^/home" none.
func (r regexps) inTwin(pattern, root string) string {
	afterRoot := fmt.Sprintf("^(?:%s|(?!%[1]s))", regexp.QuoteMeta(root))
	rest, anchored := strings.CutPrefix(pattern, "^")
	_, malformed := regexp.Compile(pattern)
	switch {
	case anchored:
		return afterRoot + rest
	case !r.matches(pattern, "", "", root+"/"):
		return pattern
	case malformed != nil:
		pattern = regexp.QuoteMeta(pattern)
	}
	return afterRoot + ".*?(?:" + pattern + ")"
}

func askCheckov(inv *Invocation) {
	inv.force("json", "--output", "-o")
	inv.drop("--quiet")
	if len(inv.uses("--output-file-path")) > 0 { // Its settings may have one, which only this beats.
		inv.force("console,", "--output-file-path")
	}
}

func concludeCheckov(_ *Invocation, stdout string, o *Outcome) {
	o.Unparsed = checkovUnparsed(stdout)
	for line := range strings.Lines(o.Messages) {
		if strings.Contains(line, "Failed to download module") || strings.Contains(line, "Unable to load module") {
			o.Unloaded = append(o.Unloaded, Unloaded{Message: line})
		}
	}
}

// checkovUnparsed reads the list of such files in each report, and their count. If the user's settings
// have "quiet", there is only the count.
func checkovUnparsed(output string) (paths []string) {
	unnamed := 0
	for _, rest := range strings.Split(output, `"parsing_errors":`)[1:] {
		if value := gjson.Parse(rest); value.IsArray() {
			for _, file := range value.Array() {
				paths, unnamed = append(paths, file.Str), unnamed-1
			}
		} else {
			unnamed += int(value.Int())
		}
	}
	return append(slices.Compact(slices.Sorted(slices.Values(paths))), make([]string, max(unnamed, 0))...)
}

func checkovFindings(report gjson.Result) (all []Finding, ok bool) {
	for _, framework := range report.Array() {
		for _, item := range framework.Get("results.failed_checks").Array() {
			f := Finding{
				Check: item.Get("check_id").Str, Title: item.Get("check_name").Str, Severity: item.Get("severity").Str, Link: item.Get("guideline").Str,
				Place:       placeOf(item.Get("file_abs_path"), item.Get("file_line_range.0"), item.Get("file_line_range.1")),
				IsTerraform: slices.Contains([]string{"terraform", "terraform_json"}, framework.Get("check_type").Str), Block: item.Get("resource").Str,
				Callers: checkovCallers(item),
			}
			all = append(all, f)
		}
		ok = framework.Get("summary").Exists() || framework.Get("checkov_version").Exists()
	}
	return all, ok
}

// checkovCallers joins two accounts of the calls that lead to a finding. The breadcrumbs have an absolute
// path for each. The caller is the nearest, with its lines, and a path from any directory that is scanned.
func checkovCallers(item gjson.Result) (callers []Place) {
	for _, file := range slices.Backward(item.Get("breadcrumbs.source_module_.#.path").Array()) {
		callers = append(callers, Place{Path: file.Str})
	}
	nearest := placeOf(item.Get("caller_file_path"), item.Get("caller_file_line_range.0"), item.Get("caller_file_line_range.1"))
	switch {
	case nearest.Path == "":
		return callers
	case callers == nil:
		return []Place{nearest}
	case strings.HasSuffix(callers[0].Path, nearest.Path):
		nearest.Path = callers[0].Path
	}
	return append([]Place{nearest}, callers[1:]...)
}
