package bypass

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner/known"
)

func TestScannerIn(t *testing.T) {
	l := Lookout{Names: []string{"trivy", "checkov"}}
	for process, want := range map[string]string{
		"/opt/trivy config .":                            "/opt/trivy config .",
		"trivy.EXE config .":                             "trivy.EXE config .",
		"/venv/bin/python3.12 -E /venv/bin/checkov -d .": "/venv/bin/checkov -d .",
		"python -m checkov.main -d .":                    "checkov -d .",
		"python -W ignore -m checkov.main -d .":          "checkov -d .",
		"bash -o pipefail /shims/trivy":                  "/shims/trivy",
		"python -m":                                      "",
		"bash /shims/trivy config .":                     "/shims/trivy config .",
		"sh -ec trivy":                                   "",
		"python -m pip install checkov":                  "",
		"python scan.py checkov":                         "",
		"make trivy":                                     "",
	} {
		if got := strings.Join(l.scannerIn(strings.Fields(process)), " "); got != want {
			t.Errorf("%s runs %q, want %q", process, got, want)
		}
	}
}

func TestAScannerMayHaveMovedIntoItsTarget(t *testing.T) {
	top := t.TempDir()
	for _, dir := range []string{filepath.Join(top, "a", "b"), top} {
		if got := startOf(known.Scanners.Read([]string{"tflint", "--chdir=a/b"}, dir)); got != top {
			t.Errorf("seen in %s, it has started in %s", dir, got)
		}
	}
}

func TestTheShellSaysWhereAScannerStarted(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	scripts, stack := filepath.Join(top, "scripts"), filepath.Join(top, "stacks", "a")
	for _, dir := range []string{scripts, stack} {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PWD", scripts)
	for _, dir := range []string{scripts, stack} {
		if got := startOf(known.Scanners.Read([]string{"tflint", "--chdir=../stacks/a"}, dir)); got != scripts {
			t.Errorf("seen in %s, it has started in %s", dir, got)
		}
	}
}
