// Package checkov has what tfoverlay knows of Checkov.
package checkov

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/review"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// Scanner is Checkov.
type Scanner struct{}

var (
	_ scanner.Configurable    = Scanner{}
	_ scanner.Adapter         = Scanner{}
	_ scanner.Selective       = Scanner{}
	_ scanner.Fussy           = Scanner{}
	_ scanner.Reviewable      = Scanner{}
	_ scanner.Splitter        = Scanner{}
	_ review.Preparer         = Scanner{}
	_ scan.Auditor            = Scanner{}
	_ report.JSONReporter     = Scanner{}
	_ report.FileReporter     = Scanner{}
	_ report.TextReporter     = Scanner{}
	_ report.StandardReporter = Scanner{}
)

var syntax = scanner.Syntax{
	Programs: []string{"checkov"},
	Flags: []scanner.Flag{
		{Names: "--directory -d", Role: scanner.Scan, Key: "directory"},
		{Names: "--file -f", Takes: scanner.Several, Role: scanner.Scan, Key: "file"},
		{Names: "--repo-root-for-plan-enrichment", Role: scanner.Scan, Key: "repo-root-for-plan-enrichment"},
		{Names: "--skip-path", Role: scanner.SkipPaths, Patterns: regexps{}, Key: "skip-path"},
		{
			Names: "--skip-check", Takes: scanner.Commas, Role: scanner.Waive, Patterns: checkPatterns{},
			Variable: "CKV_SKIP_CHECK", Key: "skip-check",
		},
		{Names: "--output-file-path", Takes: scanner.Commas, Role: scanner.Report, Key: "output-file-path"},
		{Names: "--external-modules-download-path", Variable: "EXTERNAL_MODULES_DIR", Key: "external-modules-download-path"},
		{Names: "--download-external-modules", Variable: "DOWNLOAD_EXTERNAL_MODULES", Key: "download-external-modules"},
		{Names: "--var-file", Role: scanner.VarFile, Variable: "CKV_VAR_FILE", Key: "var-file"},
		{Names: "--external-checks-dir", Role: scanner.Input, Key: "external-checks-dir"},
		{Names: "--framework", Takes: scanner.Several, Variable: "CKV_FRAMEWORK", Key: "framework"},
		{Names: "--baseline", Role: scanner.Settings, Key: "baseline"},
		{Names: "--config-file", Role: scanner.Settings},
		{Names: "--help -h", Takes: scanner.None},
		{Names: "--version -v", Takes: scanner.None},
		{Names: "--skip-framework", Takes: scanner.Several, Key: "skip-framework"},
	},
	TakesValue: `--bc-api-key --block-list-secret-scan --branch -b --ca-certificate -ca --check -c --create-config
		--custom-tool-name --docker-image --dockerfile-path --evaluate-variables --external-checks-git --hard-fail-on --image --mask
		--output -o --policy-metadata-filter --policy-metadata-filter-exception --prisma-api-url --repo-id --secrets-history-timeout
		--secrets-scan-file-type --skip-cve-package --soft-fail-on --summary-position`,
	TakesNone: `--add-check --compact --create-baseline --deep-analysis --enable-secret-scan-all-files
		--include-all-checkov-policies --list -l --no-cert-verify --no-fail-on-crash --output-baseline-as-skipped --output-bc-ids --quiet
		--run-all-external-checks --scan-secrets-history --show-config --skip-download --skip-resources-without-violations
		--skip-results-upload --soft-fail -s --support --use-enforcement-rules`,
	Abbreviates: true,
}

// Syntax implements [scanner.Scanner].
func (Scanner) Syntax() *scanner.Syntax { return &syntax }

// SettingsFiles implements [scanner.Configurable].
func (Scanner) SettingsFiles(inv *scanner.Invocation) []string {
	files := inv.Texts("--config-file")
	home, _ := os.UserHomeDir() // Without a home directory, "" stands for the current directory.
	dirs := []string{home, "."}
	for _, o := range slices.Backward(inv.Uses("--directory")) {
		if !o.IsAttached() { // Checkov looks for settings with "-d DIR", but not with "--directory=DIR".
			dirs = append(dirs, o.Values...)
		}
	}
	for _, dir := range dirs {
		files = append(files, filepath.Join(dir, ".checkov.yml"), filepath.Join(dir, ".checkov.yaml"))
	}
	return files
}

// Interpret implements [scanner.Scanner].
func (Scanner) Interpret(inv *scanner.Invocation) {
	inv.From = scanner.FromScan
	inv.Secrets = runs(inv, "secrets")
	inv.OnlySecrets = !runs(inv, "terraform") && !runs(inv, "terraform_json")
	inv.KeepsJSON = skips(inv, "terraform") // Nothing would read the converted text.
	readsTerraform := !inv.OnlySecrets || inv.Secrets || runs(inv, "terraform_plan")
	hasTarget := len(inv.Values(scanner.Scan)) > 0 || inv.ScansWholeTree
	if !readsTerraform || !hasTarget {
		inv.ScansNothing = true
	}
	if files := inv.Texts("--file"); len(files) > 0 && len(inv.Texts("--directory")) == 0 {
		inv.Roots = append(inv.Texts("--repo-root-for-plan-enrichment"), commonDir(files))
	}
	if inv.IsOn("--download-external-modules") {
		implyDownloads(inv)
	}
	implyReports(inv)
}

// commonDir returns the directory part of the longest common prefix of some paths. For "a/b.tf" and "a/bc/d.tf",
// that is "a". When Checkov is given files to scan, the paths in its report start at this directory.
func commonDir(files []string) string {
	common := files[0]
	for _, file := range files {
		for !strings.HasPrefix(file, common) {
			common = common[:len(common)-1]
		}
	}
	return filepath.Dir(common + "x") // The "x" completes the partial name that the prefix ends in.
}

// implyDownloads adds the directories that Checkov downloads modules into. A relative download path is resolved
// against each directory that Checkov scans.
func implyDownloads(inv *scanner.Invocation) {
	const flag = "--external-modules-download-path"
	for _, o := range inv.Uses(flag) {
		o.Role = scanner.Download
	}
	downloads := inv.Last(flag, ".external_modules")
	if filepath.IsAbs(downloads) {
		return
	}
	for _, dir := range slices.Concat(inv.Texts("--directory"), inv.Roots) {
		inv.Imply(scanner.Download, filepath.Join(dir, downloads))
	}
}

// implyReports adds the report files whose names Checkov chooses itself. Checkov overwrites the reports of an
// earlier scan.
func implyReports(inv *scanner.Invocation) {
	inv.Imply(scanner.Report, "results.sarif")
	for _, dir := range inv.Texts("--output-file-path") {
		entries, _ := os.ReadDir(inv.Path(dir)) // The path may be a file, or new.
		for _, e := range entries {
			if strings.HasPrefix(e.Name(), "results_") {
				inv.Imply(scanner.Report, filepath.Join(dir, e.Name()))
			}
		}
	}
}
