package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// command returns a side that runs a program in the directory that it is given. The program may
// have findings, but must not fail to start, and tfoverlay must not warn.
func command(argv ...string) side {
	return func(dir string) error {
		cmd := exec.Command(argv[0], argv[1:]...)
		var stderr bytes.Buffer
		cmd.Dir, cmd.Stderr = dir, &stderr
		err := cmd.Run()
		if exit := new(exec.ExitError); errors.As(err, &exit) && exit.ExitCode() == 2 {
			err = nil
		}
		if err != nil || strings.Contains(stderr.String(), ": Warning: ") {
			return errors.Join(err, fmt.Errorf("%s: %.1000s", argv, &stderr))
		}
		return nil
	}
}

// repository writes groups of 100 stacks. Each stack has ten files, and one is an override file.
func (b *bench) repository(groups int) string {
	top, _ := b.generate(shape{})
	for g := range groups {
		_, err := shape{dirs: 100, files: 9, blocks: 3, overrideFiles: 1, every: 10}.write(filepath.Join(top, fmt.Sprint("group", g)))
		b.check(err)
	}
	return top
}

// run measures the command "tfoverlay run".
func (b *bench) run() {
	program := filepath.Join(b.scratch, "tfoverlay")
	b.check(command("go", "build", "-o", program, "github.com/tfoverlay/tfoverlay/cmd/tfoverlay")("."))

	if tflint := []string{"tflint", "--chdir", "group0/module1"}; b.has(tflint[0]) {
		top := b.repository(100)
		launched := behind(program, append([]string{"env"}, tflint...)...)
		c := b.measure(trial{command(behind(program, tflint...)...), top}, trial{command(tflint...), top}, trial{command(launched...), top})
		b.target("The same, through a stand-in", fmt.Sprintf("%.2f times `run -- tflint`", c[2].seconds/c[0].seconds), "At most 1.1", c[2].seconds/c[0].seconds <= 1.1)
		ratio := c[0].seconds / c[1].seconds
		b.target("`run -- tflint --chdir` one stack, from the top of 100,000 files", fmt.Sprintf("%.2f times tflint alone", ratio), "At most 1.5", ratio <= 1.5)
	}
	if trivy := []string{"trivy", "config", "--skip-check-update", "--skip-version-check", "--disable-telemetry", "."}; b.has(trivy[0]) {
		top, export := b.repository(2), filepath.Join(b.scratch, "export")
		b.check(command(program, "export", "--native", ".", export)(top))
		c := b.measureIn(3, trial{command(behind(program, trivy...)...), top}, trial{command(trivy...), export})
		ratio := c[0].seconds / c[1].seconds
		b.target("`run -- trivy config .` on 200 stacks, with causes", fmt.Sprintf("%.2f times Trivy on an export", ratio), "At most 1.1", ratio <= 1.1)
	}
	b.mapping(program)
}

func behind(program string, argv ...string) []string {
	return slices.Concat([]string{program, "run", "--"}, argv)
}

// has reports whether a program is on PATH, and otherwise adds a row that says so.
func (b *bench) has(program string) bool {
	_, err := exec.LookPath(program)
	if err != nil {
		b.targets = append(b.targets, fmt.Sprintf("| `run -- %s` | Not measured: it is not on PATH | | |", program))
	}
	return err == nil
}

// outputs are kinds of text that a command may print: a start, a part to repeat, and an end. The
// part has a line's number.
var outputs = []struct{ name, start, part, end string }{
	{"text", "", "part00000.tf:%d:3: Warning - this resource has a finding (some_rule)\n", ""},
	{"lines that start with `<nil>`", "", "<nil> at part00000.tf:%d\n", ""},
	{"lines of `[`", "", "[\n[\n[\n[\n[\n[\n[\n[%d,\n", ""},
	{
		"Trivy's JSON", `{"SchemaVersion": 2, "ArtifactName": ".", "Results": [{"Target": "part00000.tf", "Misconfigurations": [`,
		`{"Status": "FAIL", "CauseMetadata": {"StartLine": %d, "EndLine": %[1]d}},` + "\n", "{}]}]}\n",
	},
	{
		"SARIF", `{"runs": [{"results": [`, `{"ruleId": "R", "message": {"text": "This has a finding."}, "locations": [{"physicalLocation": ` +
			`{"artifactLocation": {"uri": "part00000.tf"}, "region": {"startLine": %d}}}]},` + "\n", "{}]}]}\n",
	},
}

// mapping measures run on 2 MB and on 20 MB of output.
func (b *bench) mapping(program string) {
	dir, _ := b.generate(shape{dirs: 1, files: 1, blocks: 100, overrideFiles: 1, every: 2})
	for _, kind := range outputs {
		var trials []trial
		var peak, size float64
		for _, size = range []float64{2 * megabyte, 20 * megabyte} {
			text := bytes.NewBufferString(kind.start)
			for i := 0; text.Len() < int(size); i++ {
				fmt.Fprintf(text, kind.part, 1+i%1000)
			}
			file := filepath.Join(b.scratch, fmt.Sprint("output", size))
			b.check(os.WriteFile(file, append(text.Bytes(), kind.end...), 0o666))
			trials = append(trials, trial{command([]string{program, "run", "--scanner=cat", "cat", file}...), dir})
			peak = b.inNewProcess(dir, peakFlag, []string{program, "run", "--scanner=cat", "cat", file}...)
		}
		c := b.measureIn(5, trials...)
		ratio := c[1].seconds / c[0].seconds
		b.target("Ten times the output: "+kind.name, fmt.Sprintf("%.1f times the time, and %.1f times its size in memory", ratio, peak/size),
			"At most 13, and 6", ratio <= 13 && peak <= 6*size)
	}
}

// peakFlag makes the program print the peak memory of a command. A child starts
// with the peak of its parent, so it needs a parent that has done nothing else.
const peakFlag = "-peak"

func printPeak(argv []string) {
	cmd := exec.Command(argv[0], argv[1:]...)
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
	fmt.Print(peakMemory(cmd.ProcessState))
}
