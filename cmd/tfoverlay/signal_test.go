//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/creack/pty"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/need"
)

func TestASignalReachesTheCommandOnce(t *testing.T) {
	need.Program(t, "sh")
	// It counts the signals that come within a second of the first.
	const counter = `n=0; trap 'n=$((n+1))' INT; echo ready; while [ $n = 0 ]; do sleep 0.05; done; for i in 1 2 3 4 5 6 7 8 9 10; do sleep 0.1; done; echo "had $n"`
	for how, send := range map[string]func(pid int, terminal *os.File) error{
		"Ctrl-C":       func(_ int, terminal *os.File) error { _, err := terminal.WriteString("\x03"); return err },
		"to us":        func(pid int, _ *os.File) error { return syscall.Kill(pid, syscall.SIGINT) },
		"to the group": func(pid int, _ *os.File) error { return syscall.Kill(-pid, syscall.SIGINT) },
	} {
		for kind, args := range map[string][]string{
			"a scanner": {"--scanner=sh", "sh"}, "a launcher": {"--ignore=no-scanner", "sh"}, "a stand-in": {"--scanner=sh", "env", "sh"},
		} {
			t.Run(how+", "+kind, func(t *testing.T) {
				t.Parallel()
				cmd := exec.Command("tfoverlay", slices.Concat([]string{"run"}, args, []string{"-c", counter})...)
				cmd.Dir = repository(t)
				terminal, err := pty.Start(cmd)
				must(t, err)
				out := bufio.NewReader(terminal)
				for line := ""; !strings.Contains(line, "ready"); {
					line, err = out.ReadString('\n')
					must(t, err)
				}
				must(t, send(cmd.Process.Pid, terminal))
				rest, _ := io.ReadAll(out) // It ends with an error.
				if err := cmd.Wait(); err != nil || !strings.Contains(string(rest), "had 1") {
					t.Errorf("got %q, %v", rest, err)
				}
			})
		}
	}
}

func TestAFileCannotControlTheTerminal(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, fstest.MapFS{"main.tf": {Data: []byte("locals { a = 1 } # \x1b[2J\n")}, "override.tf": {Data: []byte("locals { a = 2 }")}}))
	for _, args := range [][]string{{"diff"}, {"cat", "main.tf"}} {
		cmd := exec.Command("tfoverlay", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "NO_COLOR=1")
		terminal, err := pty.Start(cmd)
		must(t, err)
		out, _ := io.ReadAll(terminal) // It ends with an error.
		if err := cmd.Wait(); err != nil || bytes.Contains(out, []byte("\x1b")) || !bytes.Contains(out, []byte("[2J")) {
			t.Errorf("%s: got %q, %v", args, out, err)
		}
	}
}
