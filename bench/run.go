package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// command returns a side that runs a program in a directory below the one that it
// is given. The program may have findings, but must not fail to start.
func command(below string, argv ...string) side {
	return func(dir string) error {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir = filepath.Join(dir, below)
		out, err := cmd.CombinedOutput()
		if exit := new(exec.ExitError); errors.As(err, &exit) && exit.ExitCode() == 2 && !bytes.Contains(out, []byte("tfoverlay:")) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w: %.1000s", argv, err, out)
		}
		return nil
	}
}

// repository writes groups of 100 stacks of ten files each. In one group of
// every so many, each stack has an override file.
func (b *bench) repository(groups, every int) string {
	top, _ := b.generate(shape{})
	for g := range groups {
		s := shape{dirs: 100, files: 10, blocks: 3}
		if g%every == 0 {
			s.files, s.overrideFiles, s.every = 9, 1, 10
		}
		_, err := s.write(filepath.Join(top, fmt.Sprint("group", g)))
		b.check(err)
	}
	return top
}

// run measures the command "tfoverlay run".
func (b *bench) run() {
	program := filepath.Join(b.scratch, "tfoverlay")
	b.check(command("", "go", "build", "-o", program, "github.com/tfoverlay/tfoverlay/cmd/tfoverlay")("."))
	stacks := b.repository(100, 1)

	if _, err := exec.LookPath("tflint"); err != nil {
		b.targets = append(b.targets, "| tflint in one stack | Not measured: tflint is not on PATH | | |")
	} else {
		const stack = "group0/module1"
		c := b.measure(trial{command(stack, program, "run", "--", "tflint"), stacks}, trial{command(stack, "tflint"), stacks})
		ratio := c[0].seconds / c[1].seconds
		b.target("`run -- tflint` in one stack of 100,000 files", fmt.Sprintf("%.2f times tflint alone", ratio), "At most 1.5", ratio <= 1.5)
	}

	b.runAtTheTop(program, "all stacks overridden", b.repository(10, 1), stacks)
	b.runAtTheTop(program, "a tenth overridden", b.repository(10, 10), b.repository(100, 10))

	dir, _ := b.generate(shape{dirs: 1, files: 1, blocks: 1000, overrideFiles: 1, every: 2})
	var trials []trial
	var commands [2][]string
	for i, findings := range []int{10_000, 100_000} {
		report := filepath.Join(b.scratch, fmt.Sprint("report", i))
		b.check(os.WriteFile(report, trivyReport(findings), 0o666))
		commands[i] = []string{dir, program, "run", "--", "cat", report}
		trials = append(trials, trial{command("", commands[i][1:]...), dir})
	}
	c := b.measureIn(5, trials...)
	b.tenfoldRun("`run` on ten times the findings", c[0], c[1], commands)
}

// runAtTheTop measures the twin of a whole repository, and of a tenth of it.
func (b *bench) runAtTheTop(program, kind, small, big string) {
	runTrue := command("", program, "run", "--", "true")
	copyAndRemove := command("", "sh", "-c", `cp -r . "$0" && rm -r "$0"`, filepath.Join(b.scratch, "copy"))
	c := b.measureIn(3, trial{runTrue, big}, trial{copyAndRemove, big}, trial{runTrue, small})
	ratio := c[0].seconds / c[1].seconds
	b.target("`run -- true` at the top, "+kind, fmt.Sprintf("%.2f times `cp -r` and `rm -r`", ratio), "At most 1.25", ratio <= 1.25)
	b.tenfoldRun("Ten times the stacks, "+kind, c[2], c[0], [2][]string{{small, program, "run", "--", "true"}, {big, program, "run", "--", "true"}})
}

// tenfoldRun is tenfold for two commands, each given after its directory. Their
// memory is the most that they hold.
func (b *bench) tenfoldRun(work string, small, big cost, commands [2][]string) {
	for i, c := range []*cost{&small, &big} {
		c.allocated = b.inNewProcess(commands[i][0], peakFlag, commands[i][1:]...)
	}
	b.tenfold(work, small, big)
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

func trivyReport(findings int) []byte {
	list := make([]string, findings)
	for i := range list {
		list[i] = fmt.Sprintf(`{"Status": "FAIL", "CauseMetadata": {"StartLine": %d, "EndLine": %[1]d}}`, 1+i%10_000)
	}
	return []byte(`{"SchemaVersion": 2, "ArtifactName": ".", "Results": [{"Target": "part00000.tf", "Misconfigurations": [` + strings.Join(list, ",\n") + "]}]}\n")
}
