//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// reviewdog shows a finding only if its first location is a line that the pull
// request adds. The override of examples/aws opens SSH to the world on line 8,
// and both scanners report that in main.tf.
func TestReviewdogFailsThePullRequestThatOpensAHole(t *testing.T) {
	scanners := map[string]struct {
		args []string // Each writes results.sarif.
		rule string   // that forbids SSH from the world
	}{
		"trivy":   {[]string{"config", "--format=sarif", "--output=results.sarif", "."}, "AWS-0107"},
		"checkov": {[]string{"--skip-download", "--framework=terraform", "--soft-fail", "--output=sarif", "--directory=."}, "CKV_AWS_24"},
	}
	pullRequests := map[string]struct {
		file     string // the only one that the pull request adds
		text     string // of that file, unless examples/aws has it
		opensSSH bool
	}{
		"opens SSH": {file: "override.tf", opensSSH: true},
		// Here the hole is in the report too, but an earlier commit opened it.
		"is unrelated": {file: "size_override.tf", text: "resource \"aws_ebs_volume\" \"ledger\" {\n  size = 300\n}\n"},
	}
	for program, scanner := range scanners {
		for name, pr := range pullRequests {
			t.Run(program+"/"+name, func(t *testing.T) {
				for _, needed := range []string{program, "reviewdog", "git"} {
					need(t, needed)
				}
				t.Parallel()
				top := t.TempDir()
				must(t, os.CopyFS(filepath.Join(top, "infra"), os.DirFS("../../examples/aws")))
				if pr.text != "" {
					must(t, os.WriteFile(filepath.Join(top, "infra", pr.file), []byte(pr.text), 0o666))
				}
				commitAsPullRequest(t, top, "infra/"+pr.file)

				succeed(t, commandIn(top, "tfoverlay", slices.Concat([]string{"run", "--causes=repeat", "--", program}, scanner.args)...))
				sarif, err := os.ReadFile(filepath.Join(top, "results.sarif"))
				must(t, err)
				if all, _ := review(t, top, sarif, "nofilter"); !slices.ContainsFunc(all, func(c comment) bool { return c.rule == scanner.rule }) {
					t.Fatalf("reviewdog sees no %s in the report, but %v", scanner.rule, all)
				}

				var want []comment
				wantStatus := 0
				if pr.opensSSH {
					want, wantStatus = []comment{{scanner.rule, "infra/override.tf", 8}}, 1
				}
				if got, status := review(t, top, sarif, "added"); !slices.Equal(got, want) || status != wantStatus {
					t.Errorf("reviewdog says %v with status %d, want %v with status %d", got, status, want, wantStatus)
				}
			})
		}
	}
}

// commitAsPullRequest makes a repository of a directory, in which the last commit adds one file.
func commitAsPullRequest(t *testing.T, top, file string) {
	t.Helper()
	for _, args := range [][]string{
		{"init"},
		{"add", "--", ".", ":(exclude)" + file},
		{"commit", "--message=The base"},
		{"add", "--", file},
		{"commit", "--message=The pull request"},
	} {
		succeed(t, commandIn(top, "git", slices.Concat([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args)...))
	}
}

// A comment is what reviewdog would post on a pull request.
type comment struct {
	rule, file string
	line       int
}

// review returns reviewdog's comments on the last commit, and its exit status.
func review(t *testing.T, top string, sarif []byte, filter string) (comments []comment, status int) {
	t.Helper()
	cmd := commandIn(top, "reviewdog", "-f=sarif", "-reporter=rdjson", "-diff=git diff HEAD~", "-fail-level=any", "-filter-mode="+filter)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(sarif), &stderr
	out, exit := cmd.Output()

	var result struct {
		Diagnostics []struct {
			Code     struct{ Value string }
			Location struct {
				Path  string
				Range struct{ Start struct{ Line int } }
			}
		}
	}
	if err := json.Unmarshal(out, &result); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, errors.Join(exit, err), &stderr)
	}
	for _, d := range result.Diagnostics {
		comments = append(comments, comment{d.Code.Value, d.Location.Path, d.Location.Range.Start.Line})
	}
	return comments, cmd.ProcessState.ExitCode()
}

// commandIn returns a command that stays offline, and reads none of the user's git settings.
func commandIn(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(os.Environ(), offline, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"})
	return cmd
}

func succeed(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}
