package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	name := filepath.Base(os.Args[0])
	if !strings.Contains(name, ".test") && name != "fake-trivy" { // A test has started it as the command, or as a stand-in.
		main()
	}
	testscript.Main(m, map[string]func(){"tfoverlay": main, "fake-trivy": runFakeTrivy})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			for _, setting := range offline {
				name, value, _ := strings.Cut(setting, "=")
				env.Setenv(name, value)
			}
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "emptydir": emptyDir, "faketrivy": useFakeTrivy, "commit": commit, "replace": replace,
		},
		// [has:PROGRAM] is like [exec:PROGRAM], but in CI a missing program is a failure.
		Condition: func(condition string) (bool, error) {
			program, ok := strings.CutPrefix(condition, "has:")
			if !ok {
				return false, errors.New("unknown condition")
			}
			_, err := exec.LookPath(program)
			if os.Getenv("CI") != "" {
				return err == nil, err
			}
			return err == nil, nil
		},
	})
}

var offline = []string{
	"TRIVY_SKIP_CHECK_UPDATE=true", "TRIVY_SKIP_VERSION_CHECK=true", "TRIVY_DISABLE_TELEMETRY=true", "TFLINT_DISABLE_VERSION_CHECK=1",
	"BC_SKIP_MAPPING=TRUE", "CKV_SKIP_PACKAGE_UPDATE_CHECK=true", "CHECKPOINT_DISABLE=1",
}

// status N PROGRAM ARG... runs a program, which must exit with status N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err, exit := ts.Exec(args[1], args[2:]...), new(exec.ExitError); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// emptydir DIR checks that a directory has nothing in it.
func emptyDir(ts *testscript.TestScript, _ bool, args []string) {
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	if ts.Check(err); len(entries) > 0 {
		ts.Fatalf("%s has %v", args[0], entries)
	}
}

// faketrivy puts a [fakeTrivy] first on PATH.
func useFakeTrivy(ts *testscript.TestScript, _ bool, _ []string) {
	dir := filepath.Join(ts.Getenv("WORK"), ".fake")
	ts.Check(installFakeTrivy(dir))
	ts.Setenv("PATH", dir+string(filepath.ListSeparator)+ts.Getenv("PATH"))
}

// commit commits all that is in the current directory, which it makes a repository if need be.
func commit(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "init", "-q"))
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "test"))
}

// replace FILE OLD NEW replaces some text in a file, which must have it. In NEW, \n is a line end.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s lacks %q", args[0], args[1])
	}
	text = strings.Replace(text, args[1], strings.ReplaceAll(args[2], `\n`, "\n"), 1)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
}
