//go:build unix

package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/need"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// modulesWithoutOverrides returns the library's cases less their override files, each in a
// directory of its own. It leaves out those that would rightly have a warning, and those with no
// JSON, whose view is the disk.
func modulesWithoutOverrides(t *testing.T) fstest.MapFS {
	t.Helper()
	cases, err := filepath.Glob("../../overlayfs/testdata/cases/*.txtar")
	must(t, err)
	spelling := strings.NewReplacer("␍", "\r", "⟨BOM⟩", "\ufeff", "∎\n", "")
	all := fstest.MapFS{}
	for _, file := range append(cases, "testdata/repository.txtar") {
		archive, err := txtar.ParseFile(file)
		must(t, err)
		module, isPlain, hasJSON := fstest.MapFS{}, true, false
		for _, f := range archive.Files {
			name, isInput := strings.CutPrefix(f.Name, "disk/")
			if !isInput && slices.Contains(cases, file) || !hclmerge.IsConfig(path.Base(name)) || hclmerge.IsOverride(path.Base(name)) {
				continue
			}
			text := []byte(spelling.Replace(string(f.Data)))
			module[name] = &fstest.MapFile{Data: text}
			hasJSON = hasJSON || strings.HasSuffix(name, ".json")
			isPlain = isPlain && !strings.Contains(name, ".tofu") &&
				!slices.ContainsFunc(hclmerge.Calls(name, text), func(c hclmerge.Call) bool { return !strings.HasPrefix(c.Source, ".") })
		}
		if isPlain && hasJSON && len(overlayfs.New(module, overlayfs.WithNative()).Diagnostics(".")) == 0 {
			for name, f := range module {
				all[strings.TrimSuffix(filepath.Base(file), ".txtar")+"/"+name] = f
			}
		}
	}
	return all
}

// The findings of a JSON report, each as its rule, its file and its line.
var findingsOf = map[string]func(report gjson.Result) []string{
	"trivy": func(report gjson.Result) (found []string) {
		for _, file := range report.Get("Results").Array() {
			for _, f := range file.Get("Misconfigurations").Array() {
				found = append(found, fmt.Sprint(f.Get("ID"), " ", file.Get("Target"), ":", f.Get("CauseMetadata.StartLine")))
			}
		}
		return found
	},
	"tflint": func(report gjson.Result) (found []string) {
		for _, f := range report.Get("issues").Array() {
			found = append(found, fmt.Sprint(f.Get("rule.name"), " ", f.Get("range.filename"), ":", f.Get("range.start.line")))
		}
		return found
	},
	"checkov": func(report gjson.Result) (found []string) {
		for _, framework := range report.Array() {
			for _, f := range framework.Get("results.failed_checks").Array() {
				found = append(found, fmt.Sprint(f.Get("check_id"), " ", f.Get("file_path"), ":", f.Get("file_line_range.0")))
			}
		}
		return found
	},
}

func TestModulesWithoutOverridesLoseNoFinding(t *testing.T) {
	modules := modulesWithoutOverrides(t)
	// Without this there would be no twin for tflint.
	modules["merged/main.tf"] = &fstest.MapFile{Data: []byte("terraform {}\n")}
	modules["merged/override.tf"] = &fstest.MapFile{Data: []byte("# Nothing.\n")}
	for _, command := range [][]string{
		{"trivy", "config", "--format=json", "."},
		// That rule reports any one use of a provider, and another from run to run.
		{"tflint", "--recursive", "--format=json", "--disable-rule=terraform_required_providers"},
		{
			"checkov", "--skip-download", "--framework=terraform,terraform_json", "--output=json", "--directory=.",
			"--skip-path=takes-blocks|whole-language|shapes-built-in|of-arrays", // On disk, it crashes on their JSON.
		},
	} {
		t.Run(command[0], func(t *testing.T) {
			need.Program(t, command[0])
			t.Parallel()
			dir := t.TempDir()
			must(t, os.CopyFS(dir, modules))
			behind, bare := prefixed(dir, command...), exec.Command(command[0], command[1:]...)
			bare.Dir, bare.Env = behind.Dir, behind.Env
			lost := map[string]bool{}
			for _, finding := range findingsOf[command[0]](gjson.Parse(output(t, bare))) {
				lost[finding] = true
			}
			if len(lost) < 5 {
				t.Fatalf("the scan of the disk has only %d findings", len(lost))
			}
			t.Logf("%d findings in %d files", len(lost), len(modules))
			for _, finding := range findingsOf[command[0]](gjson.Parse(output(t, behind))) {
				delete(lost, finding)
			}
			for _, finding := range slices.Sorted(maps.Keys(lost)) {
				t.Errorf("%s is lost", finding)
			}
		})
	}
}
