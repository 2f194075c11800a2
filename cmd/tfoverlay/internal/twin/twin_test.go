//go:build unix

package twin

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// module makes the directory m, in whose view main.tf:2 is override.tf:3, and moves there. Then
// it runs a script.
func module(t *testing.T, script string) {
	t.Helper()
	dir, err := disk.RealPath(t.TempDir())
	must(t, err)
	must(t, os.Mkdir(dir+"/m", 0o777))
	t.Chdir(dir + "/m")
	sh(t, `printf 'locals {\n  a = "base"\n}\n' > main.tf; printf '\nlocals {\n  a = "over"\n}\n' > override.tf;`+script)
}

func sh(t *testing.T, script string) string {
	t.Helper()
	out, err := exec.Command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

// A trial is a command in a twin.
type trial struct {
	*Twin
	t     *testing.T
	cmd   *exec.Cmd
	codes []string // of its warnings
}

func planned(t *testing.T, argv ...string) *trial {
	t.Helper()
	tr := &trial{t: t}
	var err error
	cwd, _ := disk.RealPath(".")
	source := plan.Source{Root: "/", Disk: plan.DirFS("/"), Options: hclmerge.Options{Native: true}}
	tr.Twin, err = New(source, cwd, tool.Read(argv), func(w Warning) { tr.codes = append(tr.codes, string(w.Code)) })
	must(t, err)
	return tr
}

func (tr *trial) build() *trial {
	tr.t.Helper()
	temp, err := disk.RealPath(tr.t.TempDir())
	must(tr.t, errors.Join(err, tr.Build(tr.t.Context(), temp)))
	tr.CheckScope()
	tr.cmd, err = tr.Command()
	must(tr.t, err)
	return tr
}

// start runs the command in a new twin, and leaves what it wrote there.
func start(t *testing.T, argv ...string) *trial {
	t.Helper()
	tr := planned(t, argv...).build()
	if out, err := tr.cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return tr
}

func (tr *trial) collect() error {
	return tr.Collect((&report.Mapper{Resolver: tr.Locator(), Mode: report.NoCauses}).File)
}

func TestWhatACommandWrites(t *testing.T) {
	for why, c := range map[string]struct{ before, command, argument, meanwhile, look, want, warns string }{
		"a write through a link":           {before: "echo old > ../t; ln -s ../t l", command: "echo new > l", look: "readlink l; cat ../t", want: "../t new"},
		"a link replaced":                  {before: "echo old > ../t; ln -s ../t l", command: "rm l; echo new > l", look: "cat l ../t", want: "new old"},
		"a hard link written":              {before: "echo old > ../t; ln ../t l", command: "echo new > l", look: "cat l ../t", want: "new new"},
		"a hard link replaced":             {before: "echo old > ../t; ln ../t l", command: "rm l; echo new > l", look: "cat l ../t", want: "new old"},
		"a link written, and then removed": {before: "echo old > ../t; ln -s ../t l", command: "echo new > l; rm l", look: "cat ../t", want: "new"},
		"a link to disk moved":             {before: "echo old > ../r", command: "mv ../r ../last; echo new > ../r", look: "cat ../last ../r", want: "old new"},
		"a directory of reports made anew": {
			before: "mkdir ../d; echo old > ../d/r; touch -t 200001010000 ../d/r", command: "rm -r ../d; mkdir ../d; echo new > ../d/r", look: "cat ../d/*", want: "new",
		},
		"output sent to a file":     {command: "echo main.tf:2 >r; echo main.tf:2 | tee ../r", look: "cat r ../r", want: "override.tf:3 override.tf:3"},
		"reports named with commas": {command: "echo main.tf:2 | cat > \"${0#*,}\"", argument: "a,b", look: "cat b", want: "override.tf:3"},
		"a copy that keeps size and time": {
			before: "echo a > a; echo b > b; touch -r a b", command: "cp -p b a", look: "cat a", want: "b",
		},
		"a mode that the umask would cut": {before: "echo > a; chmod 666 a", command: "chmod u+x a", look: "ls -l a | cut -c1-10", want: "-rwxrw-rw-"},
		"a configuration file touched":    {command: "touch main.tf", look: "grep -c base main.tf", want: "1"},
		"a conflict": {
			before: "echo old > r", command: "echo ours > r", meanwhile: "echo theirs > r", look: "cat r r.tfoverlay-1", want: "theirs ours", warns: "not-written",
		},
		"a conflict that keeps the size": {
			before: "echo old > r; touch -t 200001010000 r", command: "echo ours > r", meanwhile: "echo new > r", look: "cat r r.tfoverlay-1", want: "new ours", warns: "not-written",
		},
		"a named file edited": {
			before: "printf 'main.tf:2\\nTODO\\nmain.tf:2 again\\n' > n", command: "sed 's/TODO/main.tf:2 new/' n > x; mv x n", argument: "n",
			look: "cat n", want: "main.tf:2 override.tf:3 new main.tf:2 again",
		},
		"a named file outside the scope touched": {before: "echo main.tf:2 > ../n", command: "touch ../n", argument: "../n", look: "cat ../n", want: "main.tf:2"},
		"a report written anew":                  {before: "echo override.tf:3 > r", command: "echo main.tf:2 > r", argument: "r", look: "cat r", want: "override.tf:3"},
		"an old report copied": {
			before: `echo '[{"location":{"path":"main.tf","lines":{"begin":2}}}]' > r`, command: "cp r copy", look: "cmp r copy && echo same", want: "same",
		},
		"the path of the twin": {command: "pwd > where", look: `test "$(cat where)" = "$(pwd -P)" && echo real`, want: "real"},
	} {
		t.Run(why, func(t *testing.T) {
			module(t, c.before)
			tr := start(t, "sh", "-ec", c.command, c.argument)
			sh(t, c.meanwhile)
			must(t, tr.collect())
			if got := sh(t, c.look); got != c.want || strings.Join(tr.codes, " ") != c.warns {
				t.Errorf("got %q, with the warnings %q", got, tr.codes)
			}
		})
	}
}

func TestRunsThatEndTogetherLoseNothing(t *testing.T) {
	module(t, "")
	tr := start(t, "sh", "-c", "echo ours > r")
	unlock := lock(".") // The other run has found no file r, and is about to write one.
	done := make(chan error, 1)
	go func() { done <- tr.collect() }()
	time.Sleep(100 * time.Millisecond) // Without the lock, ours would be written by now.
	sh(t, "echo theirs > r")
	unlock()
	must(t, <-done)
	if got := sh(t, "cat r*"); got != "theirs ours" {
		t.Errorf("got %q", got)
	}
}

func TestAFullDiskLeavesTheOldFile(t *testing.T) {
	module(t, "echo old > r; echo old > linked; ln linked other")
	t.Setenv("TMPDIR", t.TempDir())
	tr := start(t, "sh", "-c", "{ head -c 33000000 /dev/zero; printf end; } | tee r > linked")
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	// The limit must leave room for the log that go test keeps.
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 32_000_000, Max: limit.Max}))
	err := tr.collect()
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if got := sh(t, `ls -A; cat r linked; tail -c 3 "$TMPDIR"/saved*/r`); err == nil || got != "linked main.tf other override.tf r old old end" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWhereLinksCannotBeMadeTheWorkTreeIsCopied(t *testing.T) {
	module(t, "mkdir ../.git ../data; echo policy > ../data/p.json; ln -s ../data linked")
	tr := planned(t, "sh", "-c", `grep over main.tf; cat ../data/p.json; find ../.. -type l`)
	tr.symlink = func(string, string) error { return fs.ErrPermission }
	out, err := tr.build().cmd.CombinedOutput()
	if got := strings.Join(strings.Fields(string(out)), " "); err != nil || got != `a = "over" policy` {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAScriptRunsWhereItsCopyMayNot(t *testing.T) {
	module(t, `printf '#!/bin/sh\ngrep over "$(dirname "$0")/main.tf"\n' > scan; chmod +x scan`)
	tr := planned(t, "./scan").build()
	must(t, os.Chmod(tr.cmd.Path, 0o600)) // To LookPath, that is the same as noexec.
	cmd, err := tr.Command()
	must(t, errors.Join(err, cmd.Run(), tr.collect()))
	if got := sh(t, "ls -l scan | cut -c1-4"); got != "-rwx" || len(tr.codes) > 0 {
		t.Errorf("got %q, with the warnings %q", got, tr.codes)
	}
}

func TestArguments(t *testing.T) {
	for _, c := range []struct{ command, want, warns string }{
		{"tflint --chdir DIR", "--chdir TWIN", ""},
		{"tflint --filter=override.tf", "--filter=override.tf --filter=main.tf", ""},
		{"trivy config --skip-files *.json .", "config --skip-files *.json,*.json.tf .", ""},
		{"trivy config --skip-files DIR/cdk.tf.json .", "config --skip-files TWIN/cdk.tf.json,TWIN/cdk.tf.json.tf .", ""},
		{"trivy config --skip-files override.tf .", "config --skip-files override.tf .", "unmatched-path"},
		{"trivy config --skip-files *.tf .", "config --skip-files *.tf .", "unmatched-path"},
		{"trivy config -o DIR/../r.json cdk.tf.json", "config -o TWIN/../r.json cdk.tf.json.tf", ""},
		{"trivy config -o /dev/null .", "config -o /dev/null .", ""},
		{"trivy config -o ../pipe .", "config -o DIR/../pipe .", "unmapped-report"},
		{"trivy config z_override.tf", "config .", ""},
		{"trivy fs --secret-config secret.yaml .", "fs --secret-config secret.yaml .", "unmatched-path"},
		{"trivy fs main.tf", "fs main.tf", "outside-view"},
		{"checkov -f override.tf main.tf", "-f main.tf override.tf.replaced.tf main.tf.replaced.tf", ""},
		{"sh -c scan;$WORKSPACE", "-c scan;$WORKSPACE", "outside-view"},
	} {
		t.Run(c.command, func(t *testing.T) {
			module(t, `echo '{"locals": {"c": 1}}' > cdk.tf.json; mkfifo ../pipe
				echo '# Nothing.' > z_override.tf; echo 'rules: [{path: "json$"}]' > secret.yaml`)
			dir, _ := os.Getwd()
			t.Setenv("WORKSPACE", dir)
			tr := planned(t, strings.Split(strings.ReplaceAll(strings.ReplaceAll(c.command, " ", "\x00"), "DIR", dir), "\x00")...).build()
			twin := tr.path(tr.Dir)
			got := strings.NewReplacer(twin, "TWIN", filepath.Dir(twin), "TWIN/..", filepath.Dir(dir), "DIR/..").Replace(strings.Join(tr.cmd.Args[1:], " "))
			if got != c.want || strings.Join(tr.codes, " ") != c.warns {
				t.Errorf("got %q, with the warnings %q", got, tr.codes)
			}
		})
	}
}

func TestAnArgumentThatCheckovCannotParse(t *testing.T) {
	module(t, `echo '{"resource": {"a_b": {"c": {"for": "5m"}}}}' > cdk.tf.json; echo 'resource "a_b" "d" {}' > d.tf`)
	if tr := planned(t, "checkov", "-d", ".").build(); tr.Plan.File(tr.Dir+"/cdk.tf.json") == nil || len(tr.codes) > 0 {
		t.Errorf("the JSON file is converted, or has the warnings %q", tr.codes)
	}
	sh(t, `echo 'resource "a_b" "d" { for = "1m" }' > d_override.tf`)
	if tr := planned(t, "checkov", "-d", ".").build(); strings.Join(tr.codes, " ") != "outside-view" {
		t.Errorf("got the warnings %q", tr.codes)
	}
}
