package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing/fstest"
)

var (
	tflint = []string{"tflint", "--chdir", "group0/module1"}
	trivy  = []string{"trivy", "config", "--skip-check-update", "--skip-version-check", "--disable-telemetry", "."}
)

// tfoverlay returns a command line for the command, which it builds once.
func (b *bench) tfoverlay(args []string, scanner ...string) []string {
	program := filepath.Join(b.scratch, "tfoverlay")
	if _, err := os.Stat(program); err != nil {
		b.inNewProcess(".", usageFlag, "go", "build", "-o", program, "github.com/tfoverlay/tfoverlay/cmd/tfoverlay")
	}
	return slices.Concat([]string{program}, args, scanner)
}

var runArgs, reviewArgs = []string{"run", "--"}, []string{"review", "--base", "HEAD", "--"}

// repository commits groups of 100 stacks. Each stack has ten files, and one is an override file.
func (b *bench) repository(groups int) string {
	top := filepath.Join(b.scratch, fmt.Sprint("repository", groups))
	if _, err := os.Stat(top); err == nil {
		return top
	}
	for g := range groups {
		_, err := shape{dirs: 100, files: 9, blocks: 3, overrideFiles: 1, every: 10}.write(filepath.Join(top, fmt.Sprint("group", g)))
		b.check(err)
	}
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "--message=Stacks"}} {
		b.inNewProcess(top, usageFlag, append([]string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}, args...)...)
	}
	return top
}

// has reports whether a program is on PATH, and otherwise adds a row that says so.
func (b *bench) has(program string) bool {
	_, err := exec.LookPath(program)
	if err != nil {
		b.row(program, "Not measured: it is not on PATH")
	}
	return err == nil
}

// run measures "tfoverlay run".
func (b *bench) run() {
	if b.has("tflint") {
		top := b.repository(100)
		u := b.usages(31, call{top, tflint}, call{top, b.tfoverlay(runArgs, tflint...)}, call{top, b.tfoverlay([]string{"run", "--", "env"}, tflint...)})
		b.row("`run -- tflint --chdir` one stack, from the top of 100,000 files", fmt.Sprintf("%.2f times tflint alone", u[1].seconds/u[0].seconds))
		b.row("The same through a stand-in", fmt.Sprintf("%.2f times `run -- tflint`", u[2].seconds/u[1].seconds))
	}
	if !b.has("trivy") {
		return
	}
	packages := fstest.MapFS{}
	for i := range 20_000 {
		packages[fmt.Sprintf("node_modules/p%d/f%d.js", i/20, i)] = &fstest.MapFile{Data: []byte("module.exports = 1\n")}
	}
	top := filepath.Join(b.scratch, "stacks")
	b.check(os.CopyFS(top, os.DirFS(b.repository(2))))
	b.watching(top)
	for i, work := range []string{"`run -- trivy config .` on 200 stacks", "The same beside a `node_modules` of 20,000 files"} {
		export := filepath.Join(b.scratch, fmt.Sprint("export", i))
		if i > 0 {
			b.check(os.CopyFS(top, packages))
		}
		b.inNewProcess(top, usageFlag, b.tfoverlay([]string{"export", "--native", ".", export})...)
		u := b.usages(3, call{top, b.tfoverlay(runArgs, trivy...)}, call{export, trivy})
		b.row(work, fmt.Sprintf("%.2f times Trivy on an export", u[0].seconds/u[1].seconds))
	}
}

// watching measures what "tfoverlay run" adds to a launcher that starts no scanner, which is the watch.
func (b *bench) watching(stacks string) {
	launcher := []string{"sh", "-c", `for i in $(seq 150); do cat group0/*/*.tf | gzip | wc -c; done`}
	run := []string{"run", "--ignore", "no-scanner", "--"}
	u := b.usages(7, call{stacks, b.tfoverlay(run, launcher...)}, call{stacks, launcher})
	b.row("Watching a script that starts 450 processes", fmt.Sprintf("%.3f times its processor time alone", u[0].processor/u[1].processor))
}

// review measures "tfoverlay review".
func (b *bench) review() {
	if b.has("tflint") {
		top := b.repository(100)
		u := b.usages(21, call{top, b.tfoverlay(reviewArgs, tflint...)}, call{top, tflint})
		b.row("`review -- tflint --chdir` one stack, from the top of 100,000 files", fmt.Sprintf("%.2f times tflint alone", u[0].seconds/u[1].seconds))
	}
	if b.has("trivy") {
		b.reviewStacks("one stack", "group0/module1")
		b.reviewStacks("every stack", "group*", "group*/module*")
	}
}

// reviewStacks measures a review of 200 stacks, with a comment added to those that match some patterns.
func (b *bench) reviewStacks(which string, patterns ...string) {
	top, err := os.MkdirTemp(b.scratch, "changed")
	b.check(err)
	b.check(os.CopyFS(top, os.DirFS(b.repository(2))))
	for _, pattern := range patterns {
		stacks, err := filepath.Glob(filepath.Join(top, pattern))
		b.check(err)
		for _, stack := range stacks {
			b.check(os.WriteFile(filepath.Join(stack, "note.tf"), []byte("# A note.\n"), 0o666))
		}
	}
	u := b.usages(3, call{top, b.tfoverlay(reviewArgs, trivy...)}, call{top, b.tfoverlay(runArgs, trivy...)})
	b.row("`review -- trivy config .` on 200 stacks, with "+which+" changed", fmt.Sprintf("%.2f times the processor time of `run`", u[0].processor/u[1].processor))
}
