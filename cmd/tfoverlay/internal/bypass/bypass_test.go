package bypass

import (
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
