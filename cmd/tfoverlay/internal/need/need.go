// Package need is for the tests that run real programs.
package need

import (
	"os"
	"os/exec"
	"testing"
)

// Program skips a test, or fails it in CI, unless a program is on PATH.
func Program(t *testing.T, name string) {
	t.Helper()
	_, err := exec.LookPath(name)
	if err == nil {
		return
	}
	if os.Getenv("CI") != "" {
		t.Fatal(err)
	}
	t.Skipf(`needs %s; for a scanner or an engine, run: eval "$(.ci/tools)"`, name)
}
