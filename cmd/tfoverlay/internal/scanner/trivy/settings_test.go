package trivy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// rewritten returns the files that Trivy is given for a review in a directory with some files, by flag.
func rewritten(t *testing.T, files map[string]string, command string) map[string]string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	inv := scanner.Read(Scanner{}, strings.Fields(command), dir)
	inv.AskForFindings()
	values := map[scanner.Value][]string{}
	for _, v := range inv.Values(scanner.Waive) {
		values[v] = []string{v.Text, v.Extended(".tf")}
	}
	if _, _, err := inv.Rewrite(scanner.Twin{Root: "/twin", Temp: t.TempDir(), Values: values}); err != nil {
		t.Fatal(err)
	}
	given := map[string]string{}
	for _, flag := range []string{"--config", "--ignorefile"} {
		given[flag] = string(disk.ReadRegular(inv.Path(inv.Last(flag, ""))))
	}
	return given
}

func TestTrivyGetsItsSettingsWithoutTableMode(t *testing.T) {
	got := rewritten(t, map[string]string{"trivy.yaml": "table-mode: [detailed]\ntimeout: 5m\n"}, "trivy fs .")["--config"]
	if got != "timeout: 5m\n" {
		t.Errorf("got %q", got)
	}
}

func TestTrivyGetsAnIgnoreListWithThePathsOfTheTwin(t *testing.T) {
	const list = "misconfigurations:\n- {id: a}\n- {id: b, paths: [cdk.tf.json]}\n"
	got := rewritten(t, map[string]string{"i.yaml": list}, "trivy config --ignorefile i.yaml .")["--ignorefile"]
	if got := strings.Join(strings.Fields(got), " "); got != "misconfigurations: - id: a - id: b paths: - cdk.tf.json - cdk.tf.json.tf" {
		t.Errorf("got %q", got)
	}
}
