package tflint

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

func TestAScanThatFailsInPartKeepsItsFindings(t *testing.T) {
	const report = `{"issues": [{
		"rule": {"name": "terraform_standard_module_structure", "severity": "warning", "link": "https://example.com"},
		"message": "output \"o\" should be moved from main.tf to outputs.tf",
		"range": {"filename": "a/main.tf", "start": {"line": 2}, "end": {"line": 0}}
	}], "errors": [{"summary": "Not found", "message": "No module.", "range": {"filename": "b/main.tf", "start": {"line": 3}}}]}`
	want := scanner.Outcome{
		Findings: []scanner.Finding{{
			Check: "terraform_standard_module_structure", Severity: "WARNING", Link: "https://example.com",
			Message: `output "o" should be moved from main.tf to outputs.tf`, Subject: `output "o" should be movedoutputs.tf`,
			Place: scanner.PlaceAt("a/main.tf", 2, 2), IsTerraform: true, IsOfModule: true,
		}},
		Messages: "b/main.tf:3: Not found. No module.\n",
	}
	if diff := cmp.Diff(want, Scanner{}.ReadOutcome(nil, scanner.Output{Stdout: report})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !(Scanner{}).ReadOutcome(nil, scanner.Output{Stdout: `{"issues": [], "errors": []}`}).IsComplete {
		t.Error("a clean report counts as a failure")
	}
}

func TestRules(t *testing.T) {
	dir, err := disk.RealPath(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	const settings = "config {\n  plugin_dir = \"plugins\"\n  varfile = [\"prod.tfvars\"]\n  variables = [\"a=1\"]\n}\nplugin \"aws\" {}\n"
	if err := os.CopyFS(dir, fstest.MapFS{".tflint.hcl": {Data: []byte(settings)}, "a/.tflint.hcl": {Data: []byte(settings)}}); err != nil {
		t.Fatal(err)
	}
	names := []string{".tflint.hcl", ".tflint.d/plugins/p", "plugins/p", "a/.tflint.hcl", "a/plugins/p", "README"}
	for command, want := range map[string]string{
		"tflint":             ".tflint.hcl .tflint.d/plugins/p plugins/p prod.tfvars",
		"tflint --chdir=a":   "a/.tflint.hcl a/plugins/p a/prod.tfvars",
		"tflint --recursive": ".tflint.hcl .tflint.d/plugins/p plugins/p a/.tflint.hcl a/plugins/p prod.tfvars a/prod.tfvars",
	} {
		inv := scanner.Read(Scanner{}, strings.Fields(command), dir)
		inv.AskForFindings()
		rules := inv.Rules()
		got := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !rules.Include(filepath.Join(dir, name)) })
		for _, v := range inv.Values(scanner.VarFile) {
			name, _ := disk.Within(dir, v.Path())
			got = append(got, name)
		}
		if strings.Join(got, " ") != want || !inv.NeedsEveryModule {
			t.Errorf("%s reads %q, and needs every module: %v", command, got, inv.NeedsEveryModule)
		}
	}
}
