// Bench measures the view against a bare read, a parse and an eager merge in one
// run, and prints the tables of docs/performance.md.
//
//	go run ./bench
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) == 3 && os.Args[1] == firstUseFlag {
		printFirstUse(os.Args[2])
		return
	}
	if len(os.Args) > 2 && os.Args[1] == peakFlag {
		printPeak(os.Args[2:])
		return
	}
	only := flag.String("only", "", "measure one `part`: view, native, causes, run or growth")
	flag.Parse()
	scratch, err := os.MkdirTemp("", "tfoverlay-bench-")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %s/%s, %d CPUs\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	b := bench{scratch: scratch}
	wanted := func(part string) bool { return *only == "" || *only == part }
	if wanted("view") {
		b.largeModule()
		b.laziness()
		b.retention()
	}
	if wanted("native") {
		b.native()
	}
	if wanted("causes") {
		b.causes()
	}
	if wanted("run") {
		b.run()
	}
	b.printTargets()
	if wanted("growth") {
		b.growth()
	}
	if err := errors.Join(b.err, os.RemoveAll(scratch)); err != nil {
		log.Fatal(err)
	}
}

const megabyte = 1e6

type bench struct {
	scratch string
	targets []string
	err     error
}

func (b *bench) check(err error) { b.err = errors.Join(b.err, err) }

func (b *bench) generate(s shape) (dir string, size float64) {
	dir, err := os.MkdirTemp(b.scratch, "")
	n := 0
	if err == nil {
		n, err = s.write(dir)
	}
	b.check(err)
	return dir, float64(n)
}

func (b *bench) measure(trials ...trial) []cost { return b.measureIn(11, trials...) }

func (b *bench) measureIn(rounds int, trials ...trial) []cost {
	if b.err == nil {
		costs, err := measure(rounds, trials...)
		b.check(err)
		if err == nil {
			return costs
		}
	}
	return make([]cost, len(trials))
}

// inNewProcess runs this program anew in dir, and returns the figure that it prints.
func (b *bench) inNewProcess(dir, flag string, args ...string) (figure float64) {
	self, err := os.Executable()
	b.check(err)
	cmd := exec.Command(self, append([]string{flag}, args...)...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if err == nil {
		figure, err = strconv.ParseFloat(string(out), 64)
	}
	b.check(err)
	return figure
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

func (b *bench) target(work, measured, target string, met bool) {
	b.targets = append(b.targets, fmt.Sprintf("| %s | %s | %s | %s |", work, measured, target, verdict(met)))
}

func (b *bench) printTargets() {
	fmt.Println("\n| Work | Measured | Target | |\n| --- | --- | --- | --- |")
	for _, row := range b.targets {
		fmt.Println(row)
	}
}

func (b *bench) largeModule() {
	fmt.Println("| Blocks overridden | Size | Bare read | View, cold | View, second read | hclsyntax | hclwrite |")
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- |")
	for _, every := range []int{0, 100, 1} {
		dir, size := b.generate(large(every))
		b.check(agree(dir))
		c := b.measure(trial{bareRead, dir}, trial{coldView, dir}, trial{warmView(dir), dir}, trial{parseAll, dir}, trial{eagerMerge, dir})
		bare, cold, warm, parse, eager := c[0].seconds, c[1].seconds, c[2].seconds, c[3].seconds, c[4].seconds
		fmt.Printf("| %s | %.1f MB | %.1f ms | %.1f ms | %.1f ms | %.0f ms | %.0f ms |\n",
			map[int]string{0: "None", 100: "1%", 1: "All"}[every], size/megabyte, bare*1e3, cold*1e3, warm*1e3, parse*1e3, eager*1e3)

		switch every {
		case 0:
			b.target("Cold, no override files", fmt.Sprintf("%.2f times the bare read", cold/bare), "At most 1.25", cold/bare <= 1.25)
		case 1:
			b.target("Cold, all overridden", fmt.Sprintf("%.1f times faster than hclwrite", eager/cold), "At least 8", eager/cold >= 8)
		default:
			const work = "Cold, 1% overridden"
			b.target(work, fmt.Sprintf("%.1f%% of hclsyntax's time", 100*cold/parse), "At most 1.5%", cold/parse <= 0.015)
			b.target(work, fmt.Sprintf("%.0f times faster than hclwrite", eager/cold), "At least 80", eager/cold >= 80)
			b.target(work, fmt.Sprintf("Allocates %.1f times the input", c[1].allocated/size), "At most 5", c[1].allocated/size <= 5)
			b.target("Second read, 1% overridden", fmt.Sprintf("%.2f times the bare read", warm/bare), "At most 1.25", warm/bare <= 1.25)
		}
	}
}

// A tally notes the names that are opened.
type tally struct {
	base   fs.FS
	opened []string
}

func (t *tally) Open(name string) (fs.File, error) {
	t.opened = append(t.opened, name)
	return t.base.Open(name)
}

func (b *bench) laziness() {
	const name = "part00100.tf"
	dir, _ := b.generate(large(100))
	t := &tally{base: os.DirFS(dir)}
	_, err := overlayfs.New(t).ReadFile(name)
	b.check(err)
	files := slices.DeleteFunc(t.opened, func(name string) bool { return name == "." })
	b.target("Opening one file, not the home file", fmt.Sprintf("Reads %d files of 201", len(files)), "It and the override file",
		slices.Equal(files, []string{"o00000_override.tf", name}))
}

func (b *bench) retention() {
	dir, _ := b.generate(shape{dirs: 10_000, files: 3, blocks: 1})
	view := overlayfs.New(os.DirFS(dir))
	before := liveHeap()
	b.check(readAll(view))
	retained := (liveHeap() - before) / megabyte
	runtime.KeepAlive(view)
	b.target("Walking 10,000 directories with no overrides", fmt.Sprintf("Retains %.1f MB", retained), "Under 10", retained < 10)
}

// directions are the ways for a tree to grow, each as a shape of a given scale.
var directions = []struct {
	name  string
	shape func(scale int) shape
}{
	{"Files", func(n int) shape { return shape{dirs: 1, files: 200 * n, blocks: 20, overrideFiles: 1, every: 100} }},
	{"Blocks in a file", func(n int) shape { return shape{dirs: 1, files: 2, blocks: 2000 * n, overrideFiles: 1, every: 100} }},
	{"Arguments in a block", func(n int) shape {
		return shape{dirs: 1, files: 2, blocks: 2, arguments: 2000 * n, overrideFiles: 1, every: 1}
	}},
	{"Locals", func(n int) shape { return shape{dirs: 1, files: 2, locals: 4000 * n, overrideFiles: 1, every: 10} }},
	{"Override files", func(n int) shape { return shape{dirs: 1, files: 2, blocks: 150 * n, overrideFiles: 300 * n, every: 1} }},
	{"Directories", func(n int) shape { return shape{dirs: 100 * n, files: 3, blocks: 10, overrideFiles: 1, every: 10} }},
}

func (b *bench) growth() {
	const most = 13
	fmt.Printf("\n| Ten times the | Primaries | Time | Allocation | At most %d times |\n| --- | --- | --- | --- | --- |\n", most)
	for _, direction := range directions {
		for _, syntax := range []string{"Native", "JSON"} {
			var trials []trial
			for _, scale := range []int{1, 10} {
				s := direction.shape(scale)
				s.json = syntax == "JSON"
				dir, _ := b.generate(s)
				b.check(overlayfs.New(os.DirFS(dir)).Validate("."))
				trials = append(trials, trial{coldView, dir})
			}
			c := b.measure(trials...)
			time, memory := c[1].seconds/c[0].seconds, c[1].allocated/c[0].allocated
			fmt.Printf("| %s | %s | %.1f times | %.1f times | %s |\n", direction.name, syntax, time, memory, verdict(max(time, memory) <= most))
		}
	}
}
