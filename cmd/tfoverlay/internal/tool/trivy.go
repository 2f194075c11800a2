package tool

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
)

var trivy = profile{
	programs: []string{"trivy"},
	flags: []flag{
		{names: "--config -c", role: Settings, variable: "TRIVY_CONFIG"},
		{names: "--output -o", role: Report, variable: "TRIVY_OUTPUT", key: "output"},
		{names: "--skip-dirs", takes: commas, role: SkipDirs, patterns: inStartOrScan, variable: "TRIVY_SKIP_DIRS", key: "scan.skip-dirs"},
		{names: "--skip-files", takes: commas, role: SkipFiles, patterns: inStartOrScan, variable: "TRIVY_SKIP_FILES", key: "scan.skip-files"},
		{names: "--ignorefile", role: Settings, variable: "TRIVY_IGNOREFILE", key: "ignorefile"},
		{names: "--ignore-policy", role: Settings, variable: "TRIVY_IGNORE_POLICY", key: "ignore-policy"},
		{names: "--secret-config", role: Settings, variable: "TRIVY_SECRET_CONFIG", key: "secret.config"},
		{names: "--config-check", takes: commas, role: Input, variable: "TRIVY_CONFIG_CHECK", key: "rego.check"},
		{names: "--config-data", takes: commas, role: Input, variable: "TRIVY_CONFIG_DATA", key: "rego.data"},
		{names: "--config-file-schemas", takes: commas, role: Input, variable: "TRIVY_CONFIG_FILE_SCHEMAS", key: "misconfiguration.config-file-schemas"},
		{names: "--tf-vars", takes: commas, role: VarFile, variable: "TRIVY_TF_VARS", key: "misconfiguration.terraform.vars"},
		{names: "--helm-values", takes: commas, role: VarFile, variable: "TRIVY_HELM_VALUES", key: "misconfiguration.helm.values"},
		{names: "--cf-params", takes: commas, role: VarFile, variable: "TRIVY_CF_PARAMS", key: "misconfiguration.cloudformation.params"},
		{names: "--module-dir", role: Input, variable: "TRIVY_MODULE_DIR", key: "module.dir"},
		{names: "--cache-dir", role: Cache, variable: "TRIVY_CACHE_DIR", key: "cache.dir"},
		{names: "--cache-backend"},
		{names: "--help -h", takes: none},
		{names: "--version -v", takes: none},
		{names: "--scanners", takes: commas, variable: "TRIVY_SCANNERS", key: "scan.scanners"},
		{names: "--misconfig-scanners", takes: commas, variable: "TRIVY_MISCONFIG_SCANNERS", key: "misconfiguration.scanners"},
		{names: "--tf-exclude-downloaded-modules", takes: none, variable: "TRIVY_TF_EXCLUDE_DOWNLOADED_MODULES", key: "misconfiguration.terraform.exclude-downloaded-modules"},
	},
	takesValue: `--ansible-extra-vars --ansible-inventory --ansible-playbook --branch --cacert --cache-ttl --check-namespaces
		--checks-bundle-repository --commit --compliance --custom-headers --db-repository --detection-priority --distro --enable-modules
		--exit-code --exit-on-eol --file-patterns --format -f --helm-api-versions --helm-kube-version --helm-set --helm-set-file
		--helm-set-string --ignore-status --ignored-licenses --java-db-repository --k8s-version
		--license-confidence-level --output-plugin-arg --parallel --password --pkg-relationships --pkg-types --raw-config-scanners
		--redis-ca --redis-cert --redis-key --registry-token --rego-error-limit --rekor-url --render-cause --report --sbom-sources
		--server --severity -s --table-mode --tag --template -t --timeout --token --token-header --username --vex
		--vuln-severity-source`,
	takesNone: `--debug -d --dependency-tree --disable-telemetry --download-db-only --download-java-db-only --generate-default-config
		--ignore-unfixed --include-deprecated-checks --include-dev-deps --include-non-failures --insecure --license-full
		--list-all-pkgs --no-progress --offline-scan --password-stdin --quiet -q --redis-tls --show-suppressed --skip-check-update
		--skip-db-update --skip-java-db-update --skip-version-check --skip-vex-repo-update --trace-rego`,
	spacesPart: true,
	settings:   func(inv *Invocation) []string { return []string{inv.last("--config", "trivy.yaml")} },
	complete:   completeTrivy,
	adapt:      adaptTrivy,
	passesOver: trivyPassesOver,
	needs:      Needs{SkipsLinks: true, UnknownBlock: "language"},
	ask:        askTrivy,
	findings:   trivyFindings,
	conclude:   concludeTrivy,
	from:       FromScan,
}

func completeTrivy(inv *Invocation) {
	subcommand := inv.subcommand("config", "conf", "filesystem", "fs", "repository", "repo", "rootfs")
	scanners, kinds := inv.texts("--scanners"), inv.texts("--misconfig-scanners")
	if strings.HasPrefix(subcommand, "conf") {
		scanners = []string{"misconfig"}
	}
	checksConfig := slices.ContainsFunc(scanners, func(name string) bool { return name == "config" || strings.HasPrefix(name, "misconf") })
	readsTerraform := checksConfig && (kinds == nil || slices.Contains(kinds, "terraform"))
	inv.Secrets = scanners == nil || slices.Contains(scanners, "secret")
	inv.ScansNothing = inv.ScansNothing || subcommand == "" || !readsTerraform && !inv.Secrets
	inv.OneTarget, inv.SkipsTfvars, inv.DropsInstances, inv.OnlySecrets = true, readsTerraform, readsTerraform, !readsTerraform
	for _, o := range inv.uses("") {
		o.role = Scan
		if readsTerraform && strings.HasPrefix(subcommand, "repo") && !inv.ScansWholeTree && !inv.exists(o.values[0]) {
			inv.Remote = o.values[0]
		}
	}
	if readsTerraform {
		inv.Fetches = &ModuleCache{Dir: ".aqua/cache", IsScanned: !inv.isOn("--tf-exclude-downloaded-modules")}
	}
	inv.imply(Settings, inv.last("--ignorefile", ".trivyignore"))
	readTrivyIgnores(inv)
	if inv.Secrets {
		inv.imply(Settings, inv.last("--secret-config", "trivy-secret.yaml"))
		readTrivySecretRules(inv)
	}
}

// trivyPassesOver knows that Trivy takes these directories, at the top of its target, for those of a
// Linux system.
func trivyPassesOver(_ *Invocation, name string, _ []string, _ bool) string {
	if top, _, _ := strings.Cut(name, "/"); slices.Contains([]string{"dev", "proc", "sys"}, top) {
		return fmt.Sprintf("Trivy never enters a directory named %s at the top of what it scans. Scan that by itself, and here pass --skip-dirs %[1]s.", top)
	}
	return ""
}

// adaptTrivy keeps Trivy from its cache on disk. That is keyed by the commit, so it would answer
// for the view with an earlier scan of the disk, and the other way round. It also gives Trivy a
// copy of its ignore list, since the paths in that may have changed.
func adaptTrivy(inv *Invocation, t Twin) error {
	inv.env = append(inv.env, "TRIVY_CACHE_BACKEND=memory")
	for _, o := range inv.uses("--cache-backend") {
		o.set([]string{"memory"})
	}
	if inv.MustNotWrite {
		if err := dropTableMode(inv, t.Temp); err != nil {
			return err
		}
	}
	if inv.ignoreList == nil || t.Root == "" {
		return nil
	}
	file := filepath.Join(t.Temp, "ignore.yaml")
	for _, o := range inv.uses("--ignorefile") {
		o.set([]string{file})
	}
	text, err := yaml.Marshal(inv.ignoreList)
	return errors.Join(err, os.WriteFile(file, text, 0o600))
}

// dropTableMode gives Trivy its settings without table-mode, which it refuses for a report in JSON.
// No flag can undo that setting.
func dropTableMode(inv *Invocation, temp string) error {
	const key = "table-mode"
	inv.env = append(inv.env, "TRIVY_TABLE_MODE=")
	settings, _ := inv.readYAML(inv.last("--config", "trivy.yaml")).(map[string]yamlValue)
	if _, isSet := settings[key]; !isSet {
		return nil
	}
	delete(settings, key)
	text, err := yaml.Marshal(settings)
	if err != nil {
		return err
	}
	file := filepath.Join(temp, "trivy.yaml")
	inv.force(file, "--config")
	return os.WriteFile(file, text, 0o600)
}

// readTrivySecretRules adds the paths that limit a rule for secrets, or allow secrets.
func readTrivySecretRules(inv *Invocation) {
	file, fields := inv.last("--secret-config", "trivy-secret.yaml"), map[string][]string{}
	flatten(inv.readYAML(file), "", fields)
	add := func(role Role, language patterns, values ...string) {
		inv.options = append(inv.options, &option{flag: flag{names: "paths", role: role, patterns: language}, values: values, file: file, implied: true})
	}
	for _, pattern := range fields["rules.path"] {
		add(Select, regexpsInScan{}, pattern)
	}
	add(Waive, regexpsInScan{}, append(fields["rules.allow-rules.path"], fields["allow-rules.path"]...)...)
	add(Waive, inScan, fields["skip-patterns"]...)
}

// readTrivyIgnores adds the paths of an ignore list, which has some only in YAML.
func readTrivyIgnores(inv *Invocation) {
	file := inv.last("--ignorefile", "")
	if extension := filepath.Ext(file); extension != ".yaml" && extension != ".yml" {
		return
	}
	sections, _ := inv.readYAML(file).(map[string]yamlValue)
	for _, name := range []string{"misconfigurations", "secrets"} {
		entries, _ := sections[name].([]yamlValue)
		for _, entry := range entries {
			fields := map[string][]string{}
			flatten(entry, "", fields)
			if entry, ok := entry.(map[string]yamlValue); ok && fields["paths"] != nil {
				inv.ignoreList = sections
				inv.options = append(inv.options, &option{flag: flag{names: "paths", role: Waive, patterns: inScan}, values: fields["paths"], file: file, entry: entry})
			}
		}
	}
}

// IsMadeUp reports whether Trivy's findings of this type name a file that it has made
// up. It rebuilds a plan as a file named main.tf, whose lines are those of no file.
func IsMadeUp(trivyType string) bool { return strings.HasPrefix(trivyType, "terraformplan") }

func askTrivy(inv *Invocation) {
	inv.force("json", "--format", "-f")
	inv.force("", "--output")
	inv.force("false", "--quiet")
	inv.drop("--table-mode")
}

var loadError = regexp.MustCompile(`Failed to load module.*? loc="(.*?):(\d+)[-"]`)

func concludeTrivy(_ *Invocation, _ string, o *Outcome) {
	o.Unparsed = trivyUnparsed(o.Messages)
	for _, match := range loadError.FindAllStringSubmatch(o.Messages, -1) {
		line, _ := strconv.Atoi(match[2])
		o.Unloaded = append(o.Unloaded, Unloaded{Call: Place{match[1], line, line}})
	}
}

var parserError = regexp.MustCompile(`ERROR\t\[terraform parser\].* file_path="(.*?)"`)

func trivyUnparsed(log string) (paths []string) {
	for _, match := range parserError.FindAllStringSubmatch(log, -1) {
		paths = append(paths, match[1])
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

func trivyFindings(report gjson.Result) (all []Finding, ok bool) {
	for _, result := range report.Get("Results").Array() {
		for _, list := range []string{"Misconfigurations", "Secrets", "Vulnerabilities", "Licenses"} {
			for _, item := range result.Get(list).Array() {
				if status := item.Get("Status").Str; status == "PASS" || status == "EXCEPTION" {
					continue
				}
				cause := item.Get("CauseMetadata")
				if !cause.Exists() {
					cause = item
				}
				f := Finding{
					Check: cmp.Or(item.Get("ID").Str, item.Get("RuleID").Str, item.Get("VulnerabilityID").Str, item.Get("Name").Str),
					Title: item.Get("Title").Str, Severity: item.Get("Severity").Str, Link: item.Get("PrimaryURL").Str,
					Place:       placeOf(result.Get("Target"), cause.Get("StartLine"), cause.Get("EndLine")),
					IsTerraform: result.Get("Type").Str == "terraform", Block: cause.Get("Resource").Str,
					Subject: cmp.Or(item.Get("PkgName").Str, item.Get("CauseMetadata.Code.Lines.0.Content").Str),
				}
				// They lead outwards, through the nested blocks and the top-level one, to each call.
				for i, o := range cause.Get("Occurrences").Array() {
					if i == 0 {
						f.Block = ""
					}
					if name := o.Get("Resource").Str; strings.HasPrefix(name, "module.") {
						f.Calls, f.Callers = name+"."+f.Calls, append(f.Callers, placeOf(o.Get("Filename"), o.Get("Location.StartLine"), o.Get("Location.EndLine")))
					} else {
						f.Block, f.IsOfItem = name, true
					}
				}
				all = append(all, f)
			}
		}
	}
	return all, report.Get("SchemaVersion").Exists()
}
