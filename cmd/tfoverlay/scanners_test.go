//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/need"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// repository writes testdata/repository.txtar, and returns its top.
func repository(t *testing.T) string {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/repository.txtar")
	must(t, err)
	top := filepath.Join(t.TempDir(), "R&D é")
	for _, f := range archive.Files {
		must(t, os.MkdirAll(filepath.Join(top, filepath.Dir(f.Name)), 0o777))
		must(t, os.WriteFile(filepath.Join(top, f.Name), f.Data, 0o666))
	}
	return top
}

// prefixed returns a command behind "tfoverlay run", which TestMain puts on PATH.
func prefixed(dir string, command ...string) *exec.Cmd {
	cmd := exec.Command("tfoverlay", append([]string{"run", "--"}, command...)...)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), offline, []string{"TERM=xterm", "NO_COLOR=", "TRIVY_CACHE_BACKEND=memory"})
	return cmd
}

// trouble matches a line of ours that is no note of causes.
var trouble = regexp.MustCompile(`(?m)^tfoverlay: [^tm]|: (Error|Warning): .*\]$`)

// output returns the standard output of a scanner, which may have had findings.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if cmd.ProcessState == nil || trouble.Match(stderr.Bytes()) {
		t.Errorf("%v: %s", err, &stderr)
	}
	return string(out)
}

var colour = regexp.MustCompile("\x1b\\[[0-9;]*m")

// onTerminal returns what a command shows on a terminal, less the colour that it
// must have.
func onTerminal(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
	must(t, err)
	out, _ := io.ReadAll(terminal) // It ends with an error.
	_ = cmd.Wait()                 // There are findings.
	must(t, terminal.Close())
	if !colour.Match(out) {
		t.Errorf("there is no colour in:\n%s", out)
	}
	return colour.ReplaceAllString(string(out), "")
}

// Where each scanner must find a fault: in a base, in an override, in a JSON
// primary and in a module.
var findings = map[string][]string{
	"trivy":   {"main.tf 13", "override.tf 7", "cdk.tf.json 8", "modules/x/size_override.tf 4"},
	"tflint":  {"main.tf 17", "override.tf 3", "cdk.tf.json 14"},
	"checkov": {"main.tf 12", "override.tf 10", "cdk.tf.json 4", "modules/x/main.tf 1"},
}

// The ways that reports give a file and a line.
const (
	inText        = `FILE(: ?| line )LINE\b`
	inSARIF       = `FILE"[^{}]*\},\s*"region": \{\s*"startLine": LINE\b`
	inTrivyJSON   = `"Target": "[^"]*FILE",[^T]*((T[^a]|Ta[^r])[^T]*)*"StartLine": LINE\b`
	inTFLintJSON  = `FILE","start":\{"line":LINE\b`
	inCheckstyle  = `FILE">\s*(<error[^>]*>\s*(</error>\s*)?)*<error[^>]* line="LINE"`
	inCheckovJSON = `FILE",\s*"file_line_range": \[\s*LINE\b`
	inSAST        = `FILE",\s*"start_line": LINE\b`
	inCodeQuality = `FILE",\s*"lines": \{\s*"begin": LINE\b`
)

func wantFindings(t *testing.T, scanner, report string, shapes ...string) {
	t.Helper()
	for _, shape := range shapes {
		for _, finding := range findings[scanner] {
			file, line, _ := strings.Cut(finding, " ")
			if !regexp.MustCompile(strings.NewReplacer("FILE", `\b`+regexp.QuoteMeta(file), "LINE", line).Replace(shape)).MatchString(report) {
				t.Errorf("%s is not in the report as %s", finding, shape)
			}
		}
	}
	if leak := regexp.MustCompile(`tfoverlay-\d+|\.json\.tf`).FindString(report); leak != "" {
		t.Errorf("the report has %s", leak)
	}
	if t.Failed() {
		t.Logf("%.6000s", report)
	}
}

func TestRealScanners(t *testing.T) {
	const codeQuality = `[{{range $i, $r := .}}{{range .Misconfigurations}}{"location": {"path": {{printf "%q" $r.Target}}, "lines": {"begin": {{.CauseMetadata.StartLine}} }}},{{end}}{{end}}{}]`
	checkov := func(args ...string) []string {
		return append([]string{"checkov", "--skip-download", "--framework=terraform", "--quiet"}, args...)
	}
	for name, c := range map[string]struct {
		dir      string // within the repository
		command  []string
		terminal bool
		file     string // that the report goes to; TOP and OUT are absolute
		shapes   []string
	}{
		"trivy table":             {dir: "env", command: []string{"trivy", "config", "."}, shapes: []string{inText}},
		"trivy on a terminal":     {command: []string{"trivy", "config", "env"}, terminal: true, shapes: []string{inText}},
		"trivy JSON from the top": {command: []string{"trivy", "config", "-f", "json", "-o", "r.json", "."}, file: "TOP/r.json", shapes: []string{inTrivyJSON}},
		"trivy SARIF":             {dir: "env", command: []string{"trivy", "config", "-f", "sarif", "--output=OUT/r", "TOP/env"}, file: "OUT/r", shapes: []string{inSARIF}},
		"trivy code quality":      {dir: "env", command: []string{"trivy", "config", "-f", "template", "-t", codeQuality, "."}, shapes: []string{inCodeQuality}},
		"tflint on a terminal":    {dir: "env", command: []string{"tflint"}, terminal: true, shapes: []string{inText}},
		"tflint compact":          {command: []string{"tflint", "--recursive", "-f", "compact"}, shapes: []string{inText}},
		"tflint JUnit":            {command: []string{"tflint", "--chdir=env", "-f", "junit"}, shapes: []string{`classname="env/FILE"[^>]*>\s*<failure message="env/` + inText}},
		"tflint JSON":             {dir: "env", command: []string{"tflint", "-f", "json"}, shapes: []string{inTFLintJSON}},
		"tflint checkstyle":       {command: []string{"tflint", "--recursive", "-f", "checkstyle"}, shapes: []string{inCheckstyle}},
		"tflint SARIF":            {command: []string{"tflint", "--chdir=TOP/env", "-f", "sarif"}, shapes: []string{inSARIF}},
		"checkov on a terminal":   {command: checkov("-d", "."), terminal: true, shapes: []string{inText}},
		"checkov in one stream": {
			dir: "env", command: checkov("-d", ".", "-o", "cli", "-o", "json", "-o", "junitxml", "-o", "gitlab_sast"),
			shapes: []string{`FILE:LINE-`, inCheckovJSON, `FILE: LINE-`, inSAST},
		},
		"checkov SARIF": {command: checkov("-d", "env", "-o", "sarif"), file: "TOP/results.sarif", shapes: []string{inSARIF}},
	} {
		t.Run(name, func(t *testing.T) {
			need.Program(t, c.command[0])
			t.Parallel()
			top := repository(t)
			absolute := strings.NewReplacer("TOP", top, "OUT", t.TempDir()).Replace
			for i, arg := range c.command {
				c.command[i] = absolute(arg)
			}
			show := output
			if c.terminal {
				show = onTerminal
			}
			report := show(t, prefixed(filepath.Join(top, c.dir), c.command...))
			if c.file != "" {
				text, err := os.ReadFile(absolute(c.file))
				must(t, err)
				report = string(text)
			}
			wantFindings(t, c.command[0], report, c.shapes...)
		})
	}
}

func TestACheckovBaselineHolds(t *testing.T) {
	need.Program(t, "checkov")
	t.Parallel()
	top := repository(t)
	scan := []string{"checkov", "--skip-download", "--framework=terraform", "-d", "env"}
	first := prefixed(top, append(scan, "--create-baseline")...)
	output(t, first)
	second := prefixed(top, append(scan, "--baseline", "env/.checkov.baseline")...)
	if out := output(t, second); first.ProcessState.Success() || !second.ProcessState.Success() {
		t.Errorf("%v, and then %v:\n%s", first.ProcessState, second.ProcessState, out)
	}
}

func TestCheckovsTextTellsTwoDirectoriesApart(t *testing.T) {
	need.Program(t, "checkov")
	t.Parallel()
	top := t.TempDir()
	must(t, os.CopyFS(top, fstest.MapFS{
		"a/main.tf":     {Data: []byte("resource \"aws_ebs_volume\" \"a\" {\n}\n")},
		"a/override.tf": {Data: []byte("resource \"aws_ebs_volume\" \"a\" {\n  size = 1\n}\n")},
		"b/main.tf":     {Data: []byte("resource \"aws_ebs_volume\" \"b\" {\n  size = 2\n}\n")},
	}))
	out := output(t, prefixed(top, "checkov", "--skip-download", "--check=CKV_AWS_3", "-d", "a", "-d", "b"))
	if !regexp.MustCompile(`(?s)main.tf:1-2\n.*size = 1  # from override.tf\n.*main.tf:1-3\n.*size = 2\n`).MatchString(out) {
		t.Errorf("got:\n%s", out)
	}
}

func TestTrivyIgnoresByPath(t *testing.T) {
	need.Program(t, "trivy")
	t.Parallel()
	top := repository(t)
	must(t, os.WriteFile(filepath.Join(top, ".trivyignore.yaml"), []byte("misconfigurations:\n  - id: AWS-0026\n    paths: [env/main.tf, env/override.tf]\n"), 0o666))
	out := output(t, prefixed(top, "trivy", "config", "--ignorefile", ".trivyignore.yaml", "."))
	if strings.Contains(out, "env/main.tf:13") || !strings.Contains(out, "size_override.tf:4") {
		t.Errorf("want the volume ignored in env/main.tf alone:\n%s", out)
	}
}
