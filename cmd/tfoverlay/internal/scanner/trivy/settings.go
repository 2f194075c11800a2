package trivy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// This file reads Trivy's own files, and writes changed copies of them.

// SettingsFiles implements [scanner.Configurable].
func (Scanner) SettingsFiles(inv *scanner.Invocation) []string { return []string{settingsFile(inv)} }

func settingsFile(inv *scanner.Invocation) string { return inv.Last("--config", "trivy.yaml") }

// dropTableMode gives Trivy a copy of its settings without table-mode. Trivy refuses that setting for a JSON
// report, and no flag can undo it.
func dropTableMode(inv *scanner.Invocation, temp string) error {
	const key = "table-mode"
	inv.Setenv("TRIVY_TABLE_MODE", "")
	settings, _ := inv.ReadYAML(settingsFile(inv)).(map[string]scanner.YAML)
	if _, isSet := settings[key]; !isSet {
		return nil
	}
	delete(settings, key)
	file := filepath.Join(temp, "trivy.yaml")
	inv.Force(file, "--config")
	return writeYAML(file, settings)
}

func writeYAML(file string, value scanner.YAML) error {
	text, err := yaml.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o600)
}

// readSecretRules adds the path patterns in Trivy's secret settings. Such a pattern either limits a rule to some
// files, or allows secrets in some files.
func readSecretRules(inv *scanner.Invocation) {
	file := inv.Last("--secret-config", "trivy-secret.yaml")
	inv.Imply(scanner.Settings, file)
	fields := scanner.Flatten(inv.ReadYAML(file))
	add := func(role scanner.Role, language scanner.Patterns, values ...string) {
		flag := scanner.Flag{Names: "secret-paths", Role: role, Patterns: language}
		inv.Add(&scanner.Option{Flag: flag, Values: values, File: file, IsFixed: true})
	}
	for _, pattern := range fields["rules.path"] {
		add(scanner.Select, scanner.RegexpsInScan{}, pattern)
	}
	add(scanner.Waive, scanner.RegexpsInScan{}, slices.Concat(fields["rules.allow-rules.path"], fields["allow-rules.path"])...)
	add(scanner.Waive, scanner.GlobsInScan, fields["skip-patterns"]...)
}

// ignoredPaths is a pseudo-flag that stands for the paths in an entry of the ignore list.
var ignoredPaths = scanner.Flag{Names: "ignored-paths", Role: scanner.Waive, Patterns: scanner.GlobsInScan}

// ignoreList returns Trivy's ignore list, and the entries in the list that have paths. Only an ignore list in YAML
// can have paths.
func ignoreList(inv *scanner.Invocation) (list scanner.YAML, withPaths []map[string]scanner.YAML) {
	file := inv.Last("--ignorefile", "")
	if extension := filepath.Ext(file); extension != ".yaml" && extension != ".yml" {
		return nil, nil
	}
	sections, _ := inv.ReadYAML(file).(map[string]scanner.YAML)
	for _, name := range []string{"misconfigurations", "secrets"} {
		entries, _ := sections[name].([]scanner.YAML)
		for _, item := range entries {
			if entry, ok := item.(map[string]scanner.YAML); ok && scanner.Flatten(entry)["paths"] != nil {
				withPaths = append(withPaths, entry)
			}
		}
	}
	return sections, withPaths
}

// readIgnoreList adds the ignore list, and an option for each of its entries that has paths.
func readIgnoreList(inv *scanner.Invocation) {
	file := inv.Last("--ignorefile", ".trivyignore")
	inv.Imply(scanner.Settings, file)
	_, entries := ignoreList(inv)
	for _, entry := range entries {
		inv.Add(&scanner.Option{Flag: ignoredPaths, Values: scanner.Flatten(entry)["paths"], File: file, StaysInFile: true})
	}
}

// copyIgnoreList gives Trivy a copy of its ignore list in which the paths are those of the twin.
func copyIgnoreList(inv *scanner.Invocation, temp string) error {
	options := inv.Uses(ignoredPaths.Names)
	if len(options) == 0 {
		return nil
	}
	list, entries := ignoreList(inv)
	if len(entries) != len(options) {
		return errors.New("the ignore list has changed while it was read")
	}
	for i, entry := range entries {
		entry["paths"] = options[i].Values
	}
	file := filepath.Join(temp, "ignore.yaml")
	for _, o := range inv.Uses("--ignorefile") {
		o.Set([]string{file})
	}
	return writeYAML(file, list)
}
