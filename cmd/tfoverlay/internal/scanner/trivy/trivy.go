// Package trivy has what tfoverlay knows of Trivy.
package trivy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// Scanner is Trivy.
type Scanner struct{}

var (
	_ scanner.Configurable    = Scanner{}
	_ scanner.Adapter         = Scanner{}
	_ scanner.Selective       = Scanner{}
	_ scanner.Reviewable      = Scanner{}
	_ scan.Auditor            = Scanner{}
	_ report.JSONReporter     = Scanner{}
	_ report.TextReporter     = Scanner{}
	_ report.StandardReporter = Scanner{}
)

var syntax = scanner.Syntax{
	Programs: []string{"trivy"},
	Flags: []scanner.Flag{
		{Names: "--config -c", Role: scanner.Settings, Variable: "TRIVY_CONFIG"},
		{Names: "--output -o", Role: scanner.Report, Variable: "TRIVY_OUTPUT", Key: "output"},
		{
			Names: "--skip-dirs", Takes: scanner.Commas, Role: scanner.SkipDirs, Patterns: scanner.GlobsInStartOrScan,
			Variable: "TRIVY_SKIP_DIRS", Key: "scan.skip-dirs",
		},
		{
			Names: "--skip-files", Takes: scanner.Commas, Role: scanner.SkipFiles, Patterns: scanner.GlobsInStartOrScan,
			Variable: "TRIVY_SKIP_FILES", Key: "scan.skip-files",
		},
		{Names: "--ignorefile", Role: scanner.Settings, Variable: "TRIVY_IGNOREFILE", Key: "ignorefile"},
		{Names: "--ignore-policy", Role: scanner.Settings, Variable: "TRIVY_IGNORE_POLICY", Key: "ignore-policy"},
		{Names: "--secret-config", Role: scanner.Settings, Variable: "TRIVY_SECRET_CONFIG", Key: "secret.config"},
		{
			Names: "--config-check", Takes: scanner.Commas, Role: scanner.Input,
			Variable: "TRIVY_CONFIG_CHECK", Key: "rego.check",
		},
		{Names: "--config-data", Takes: scanner.Commas, Role: scanner.Input, Variable: "TRIVY_CONFIG_DATA", Key: "rego.data"},
		{
			Names: "--config-file-schemas", Takes: scanner.Commas, Role: scanner.Input,
			Variable: "TRIVY_CONFIG_FILE_SCHEMAS", Key: "misconfiguration.config-file-schemas",
		},
		{
			Names: "--tf-vars", Takes: scanner.Commas, Role: scanner.VarFile,
			Variable: "TRIVY_TF_VARS", Key: "misconfiguration.terraform.vars",
		},
		{
			Names: "--helm-values", Takes: scanner.Commas, Role: scanner.VarFile,
			Variable: "TRIVY_HELM_VALUES", Key: "misconfiguration.helm.values",
		},
		{
			Names: "--cf-params", Takes: scanner.Commas, Role: scanner.VarFile,
			Variable: "TRIVY_CF_PARAMS", Key: "misconfiguration.cloudformation.params",
		},
		{Names: "--module-dir", Role: scanner.Input, Variable: "TRIVY_MODULE_DIR", Key: "module.dir"},
		{Names: "--cache-dir", Role: scanner.Cache, Variable: "TRIVY_CACHE_DIR", Key: "cache.dir"},
		{Names: "--cache-backend"},
		{Names: "--help -h", Takes: scanner.None},
		{Names: "--version -v", Takes: scanner.None},
		{Names: "--scanners", Takes: scanner.Commas, Variable: "TRIVY_SCANNERS", Key: "scan.scanners"},
		{
			Names: "--misconfig-scanners", Takes: scanner.Commas,
			Variable: "TRIVY_MISCONFIG_SCANNERS", Key: "misconfiguration.scanners",
		},
		{
			Names: "--tf-exclude-downloaded-modules", Takes: scanner.None,
			Variable: "TRIVY_TF_EXCLUDE_DOWNLOADED_MODULES", Key: "misconfiguration.terraform.exclude-downloaded-modules",
		},
	},
	TakesValue: `--ansible-extra-vars --ansible-inventory --ansible-playbook --branch --cacert --cache-ttl --check-namespaces
		--checks-bundle-repository --commit --compliance --custom-headers --db-repository --detection-priority --distro --enable-modules
		--exit-code --exit-on-eol --file-patterns --format -f --helm-api-versions --helm-kube-version --helm-set --helm-set-file
		--helm-set-string --ignore-status --ignored-licenses --java-db-repository --k8s-version
		--license-confidence-level --output-plugin-arg --parallel --password --pkg-relationships --pkg-types --raw-config-scanners
		--redis-ca --redis-cert --redis-key --registry-token --rego-error-limit --rekor-url --render-cause --report --sbom-sources
		--server --severity -s --table-mode --tag --template -t --timeout --token --token-header --username --vex
		--vuln-severity-source`,
	TakesNone: `--debug -d --dependency-tree --disable-telemetry --download-db-only --download-java-db-only --generate-default-config
		--ignore-unfixed --include-deprecated-checks --include-dev-deps --include-non-failures --insecure --license-full
		--list-all-pkgs --no-progress --offline-scan --password-stdin --quiet -q --redis-tls --show-suppressed --skip-check-update
		--skip-db-update --skip-java-db-update --skip-version-check --skip-vex-repo-update --trace-rego`,
	SplitsAtSpaces: true,
}

// Syntax implements [scanner.Scanner].
func (Scanner) Syntax() *scanner.Syntax { return &syntax }

// Interpret implements [scanner.Scanner].
func (Scanner) Interpret(inv *scanner.Invocation) {
	subcommand := inv.TakeSubcommand("config", "conf", "filesystem", "fs", "repository", "repo", "rootfs")
	scanners := inv.Texts("--scanners")
	if strings.HasPrefix(subcommand, "conf") {
		scanners = []string{"misconfig"}
	}
	kinds := inv.Texts("--misconfig-scanners")
	readsTerraform := slices.ContainsFunc(scanners, isMisconfig) && (kinds == nil || slices.Contains(kinds, "terraform"))

	inv.From = scanner.FromScan
	inv.OneTarget = true
	inv.SkipsLinks = true
	inv.SkipsTfvars = readsTerraform
	inv.OnlySecrets = !readsTerraform
	inv.Secrets = scanners == nil || slices.Contains(scanners, "secret")
	readsConfiguration := readsTerraform || inv.Secrets
	if subcommand == "" || !readsConfiguration {
		inv.ScansNothing = true
	}
	mayBeRemote := readsTerraform && strings.HasPrefix(subcommand, "repo") && !inv.ScansWholeTree
	for _, o := range inv.Operands() {
		o.Role = scanner.Scan
		if mayBeRemote && !inv.Exists(o.Values[0]) {
			inv.Remote = o.Values[0]
		}
	}
	readIgnoreList(inv)
	if inv.Secrets {
		readSecretRules(inv)
	}
}

// isMisconfig reports whether a value of --scanners names the misconfiguration scanner, in any of its spellings.
func isMisconfig(name string) bool { return name == "config" || strings.HasPrefix(name, "misconf") }

// PassesOver implements [scanner.Selective]. Trivy skips dev, proc and sys at the top of its target, because it
// takes them for the system directories of Linux.
func (Scanner) PassesOver(_ *scanner.Invocation, f scanner.ViewFile) string {
	top, _, _ := strings.Cut(f.Name, "/")
	if top != "dev" && top != "proc" && top != "sys" {
		return ""
	}
	return fmt.Sprintf("Trivy never enters a directory named %s at the top of what it scans. "+
		"Scan that by itself, and here pass --skip-dirs %[1]s.", top)
}

// Adapt implements [scanner.Adapter].
func (Scanner) Adapt(inv *scanner.Invocation, t scanner.Twin) error {
	// Trivy's cache on disk is keyed by the git commit. A scan of the view could get the cached result of a scan
	// of the unmerged files, and the other way round.
	inv.Setenv("TRIVY_CACHE_BACKEND", "memory")
	for _, o := range inv.Uses("--cache-backend") {
		o.Set([]string{"memory"})
	}
	if inv.IsForReview {
		if err := dropTableMode(inv, t.Temp); err != nil {
			return err
		}
	}
	if t.Root == "" {
		return nil
	}
	return copyIgnoreList(inv, t.Temp)
}
