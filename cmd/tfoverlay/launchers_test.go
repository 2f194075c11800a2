//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/need"
)

// gitSettings make the same operations give the same commits.
var gitSettings = []string{
	"GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_AUTHOR_DATE=2020-01-01T00:00:00Z",
	"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com", "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z",
}

// shell returns the output of a script, which must succeed.
func shell(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), gitSettings, offline)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s\n%s", err, script, out)
	}
	return string(out)
}

// randomScript returns operations on files and on git, with scans between them. The scanner is grep.
func randomScript(r *rand.Rand) (script string) {
	names := strings.Fields("main.tf override.tf b_override.tf sub/main.tf notes")
	operations := []string{
		"echo '# N' >> X", "echo 'locals { a = N }' > X", "rm -f X", "mv X Y", "cp X Y", "ln -sf Y X", "ln -f X Y", "chmod 600 X", "mkdir -p dirN && cp X dirN",
		"git add -A", "git commit -qam N", "git stash -q", "git stash pop -q", "git checkout -q -b bN", "git checkout -q main", "git reset -q --hard", "git clean -qfd",
	}
	for i := range 12 {
		script += strings.NewReplacer("N", fmt.Sprint(i), "X", names[r.IntN(len(names))], "Y", names[r.IntN(len(names))]).Replace(operations[r.IntN(len(operations))]) + "\n"
		script += "git status >/dev/null\n" // Otherwise git goes by the clock in deciding which files to write again.
		if i%4 == 0 {
			script += "grep -rc locals . >/dev/null\n"
		}
	}
	return script + "true"
}

// stateOf returns each entry of a work tree with its mode and its text or target, and what git has.
func stateOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	state := map[string]string{".git": shell(t, dir, "git for-each-ref; git stash list --format=%H; git ls-files -s; git symbolic-ref HEAD")}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || name == ".git" {
			return fs.SkipDir
		}
		info, err := e.Info()
		if err == nil {
			target, _ := os.Readlink(filepath.Join(dir, name))
			text, _ := os.ReadFile(filepath.Join(dir, name))
			state[name] = fmt.Sprint(info.Mode(), target, string(text))
		}
		return err
	}))
	return state
}

func TestARandomScriptLeavesTheSameTreeAndRepositoryAsWithoutRun(t *testing.T) {
	need.Program(t, "git")
	const start = `mkdir sub; echo 'locals { a = "base" }' | tee sub/main.tf > main.tf; echo 'locals { a = "over" }' > override.tf; echo text > notes
		git init -qb main; git add -A; git commit -qm first; `
	for seed := range uint64(30) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			script, bare, behind := randomScript(rand.New(rand.NewPCG(seed, 0))), t.TempDir(), t.TempDir()
			shell(t, bare, start+`sh -c "$1"`, script)
			// The script may break the module. A failure of run's own would still fail it.
			out := shell(t, behind, start+`tfoverlay run --fail-on=never --scanner grep -- sh -c "$1"`, script)
			if diff := cmp.Diff(stateOf(t, bare), stateOf(t, behind)); diff != "" || strings.Contains(out, "no-scanner") {
				t.Errorf("%s\n%s\n(-without +with):\n%s", script, out, diff)
			}
		})
	}
}
