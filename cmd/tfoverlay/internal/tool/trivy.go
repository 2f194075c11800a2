package tool

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// trivyCache keeps Trivy from its cache on disk. That is keyed by the commit, so it
// would answer for the view with an earlier scan of the disk, and the other way round.
const trivyCache = "TRIVY_CACHE_BACKEND=memory"

var trivy = profile{
	programs: []string{"trivy"},
	flags: []flag{
		{names: "--config -c", variable: "TRIVY_CONFIG"},
		{names: "--output -o", role: Report, variable: "TRIVY_OUTPUT", key: "output"},
		{names: "--skip-dirs", takes: commas, role: Skip, patterns: inStartOrScan, variable: "TRIVY_SKIP_DIRS", key: "scan.skip-dirs"},
		{names: "--skip-files", takes: commas, role: Skip, patterns: inStartOrScan, variable: "TRIVY_SKIP_FILES", key: "scan.skip-files"},
		{names: "--ignorefile", variable: "TRIVY_IGNOREFILE", key: "ignorefile"},
		{names: "--secret-config", variable: "TRIVY_SECRET_CONFIG", key: "secret.config"},
		{names: "--config-check", takes: commas, role: Input, variable: "TRIVY_CONFIG_CHECK", key: "rego.check"},
		{names: "--config-data", takes: commas, role: Input, variable: "TRIVY_CONFIG_DATA", key: "rego.data"},
		{names: "--config-file-schemas", takes: commas, role: Input, variable: "TRIVY_CONFIG_FILE_SCHEMAS", key: "misconfiguration.config-file-schemas"},
		{names: "--tf-vars", takes: commas, role: Input, variable: "TRIVY_TF_VARS", key: "misconfiguration.terraform.vars"},
		{names: "--module-dir", role: Input, variable: "TRIVY_MODULE_DIR", key: "module.dir"},
		{names: "--cache-dir", role: Cache, variable: "TRIVY_CACHE_DIR", key: "cache.dir"},
		{names: "--cache-backend"},
		{names: "--scanners", takes: commas, variable: "TRIVY_SCANNERS", key: "scan.scanners"},
		{names: "--misconfig-scanners", takes: commas, variable: "TRIVY_MISCONFIG_SCANNERS", key: "misconfiguration.scanners"},
		{names: "--tf-exclude-downloaded-modules", takes: none, variable: "TRIVY_TF_EXCLUDE_DOWNLOADED_MODULES", key: "misconfiguration.terraform.exclude-downloaded-modules"},
	},
	takesValue: `--ansible-extra-vars --ansible-inventory --ansible-playbook --branch --cacert --cache-ttl --cf-params --check-namespaces
		--checks-bundle-repository --commit --compliance --custom-headers --db-repository --detection-priority --distro --enable-modules
		--exit-code --exit-on-eol --file-patterns --format -f --helm-api-versions --helm-kube-version --helm-set --helm-set-file
		--helm-set-string --helm-values --ignore-policy --ignore-status --ignored-licenses --java-db-repository --k8s-version
		--license-confidence-level --output-plugin-arg --parallel --password --pkg-relationships --pkg-types --raw-config-scanners
		--redis-ca --redis-cert --redis-key --registry-token --rego-error-limit --rekor-url --render-cause --report --sbom-sources
		--server --severity -s --table-mode --tag --template -t --timeout --token --token-header --username --vex
		--vuln-severity-source`,
	takesNone: `--debug -d --dependency-tree --disable-telemetry --download-db-only --download-java-db-only --generate-default-config
		--help -h --ignore-unfixed --include-deprecated-checks --include-dev-deps --include-non-failures --insecure --license-full
		--list-all-pkgs --no-progress --offline-scan --password-stdin --quiet -q --redis-tls --show-suppressed --skip-check-update
		--skip-db-update --skip-java-db-update --skip-version-check --skip-vex-repo-update --trace-rego --version -v`,
	settings: func(inv *Invocation) []string { return []string{inv.last("--config", "trivy.yaml")} },
	complete: completeTrivy,
	adapt: func(inv *Invocation, t Twin) error {
		for _, o := range inv.uses("--cache-backend") {
			o.set([]string{"memory"})
		}
		return saveTrivyIgnores(inv, t)
	},
	needs: Needs{Secrets: true, Fetches: true, SkipsLinks: true},
	from:  FromScan,
}

// These are the subcommands that scan a directory, and those that scan none.
var (
	trivyScans  = []string{"config", "conf", "filesystem", "fs", "repository", "repo", "rootfs"}
	trivyOthers = strings.Fields("clean completion convert help i image k8s kubernetes m module p plugin registry s sbom server version vex vm")
)

func completeTrivy(inv *Invocation) {
	operands := inv.uses("")
	i := slices.IndexFunc(operands, func(o *option) bool { return slices.Contains(trivyScans, o.values[0]) })
	if len(operands) == 0 || slices.Contains(trivyOthers, operands[0].values[0]) {
		inv.Wide, inv.Needs = false, Needs{}
		return
	}
	inv.env = []string{trivyCache}
	if i < 0 { // It is a plugin.
		inv.Wide = true
		return
	}
	subcommand := operands[i].values[0]
	operands[i].names, inv.OneTarget = "subcommand", true
	for _, o := range operands[i+1:] {
		if !inv.Wide { // Otherwise it may be the value of a flag that we do not know.
			o.role = Scan
		}
		if _, err := os.Stat(o.values[0]); err != nil && strings.HasPrefix(subcommand, "repo") && !inv.Wide {
			inv.Remote = o.values[0]
		}
	}
	scanners := inv.texts("--scanners")
	if strings.HasPrefix(subcommand, "conf") {
		scanners = []string{"misconfig"}
	}
	kinds := inv.texts("--misconfig-scanners")
	readsTerraform := (slices.Contains(scanners, "misconfig") || slices.Contains(scanners, "config")) && (kinds == nil || slices.Contains(kinds, "terraform"))
	inv.Secrets = scanners == nil || slices.Contains(scanners, "secret")
	inv.Fetches = readsTerraform && !inv.isOn("--tf-exclude-downloaded-modules")
	if !readsTerraform {
		inv.Remote = ""
	}
	readTrivyIgnores(inv)
	if inv.Secrets {
		readTrivySecretRules(inv)
	}
}

// readTrivySecretRules adds the paths that limit a rule for secrets, or allow secrets.
func readTrivySecretRules(inv *Invocation) {
	file, fields := inv.last("--secret-config", "trivy-secret.yaml"), map[string][]string{}
	flatten(readYAML(file), "", fields)
	inv.options = append(inv.options, &option{
		flag: flag{names: "paths", role: Select, patterns: regexpsInScan{}}, file: file, implied: true,
		values: slices.Concat(fields["rules.path"], fields["rules.allow-rules.path"], fields["allow-rules.path"]),
	})
}

// regexpsInScan are regular expressions for a path from the directory that is scanned.
type regexpsInScan struct{ regexps }

func (regexpsInScan) matches(pattern, _, scan, file string) bool {
	name, _ := filepath.Rel(scan, file) // On another volume there is no match.
	matched, _ := regexp.MatchString(pattern, filepath.ToSlash(name))
	return matched
}

// eachTrivyIgnore calls visit for each entry of an ignore list that has paths.
func eachTrivyIgnore(list yamlValue, visit func(entry map[string]yamlValue, paths []string)) {
	sections, _ := list.(map[string]yamlValue)
	for _, name := range []string{"misconfigurations", "secrets"} {
		entries, _ := sections[name].([]yamlValue)
		for _, entry := range entries {
			fields := map[string][]string{}
			flatten(entry, "", fields)
			if entry, ok := entry.(map[string]yamlValue); ok && fields["paths"] != nil {
				visit(entry, fields["paths"])
			}
		}
	}
}

// readTrivyIgnores adds the paths of an ignore list, which has some only in YAML.
func readTrivyIgnores(inv *Invocation) {
	file := inv.last("--ignorefile", "")
	if extension := filepath.Ext(file); extension != ".yaml" && extension != ".yml" {
		return
	}
	list := readYAML(file)
	eachTrivyIgnore(list, func(entry map[string]yamlValue, paths []string) {
		inv.options = append(inv.options, &option{
			flag: flag{names: "paths", role: Skip, patterns: inScan}, values: paths, file: file,
			store: func(paths []string) { entry["paths"], inv.changedList = paths, list },
		})
	})
}

// saveTrivyIgnores gives Trivy a copy of its ignore list, if paths in that have changed.
func saveTrivyIgnores(inv *Invocation, t Twin) error {
	if inv.changedList == nil {
		return nil
	}
	text, err := yaml.Marshal(inv.changedList)
	if err != nil {
		return err
	}
	file := filepath.Join(t.Temp, "ignore.yaml")
	for _, o := range inv.uses("--ignorefile") {
		o.set([]string{file})
	}
	return os.WriteFile(file, text, 0o600)
}

// IsMadeUp reports whether Trivy's findings of this type name a file that it has made
// up. It rebuilds a plan as a file named main.tf, whose lines are those of no file.
func IsMadeUp(trivyType string) bool { return strings.HasPrefix(trivyType, "terraformplan") }
