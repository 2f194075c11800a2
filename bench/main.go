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
	"strings"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) == 3 && os.Args[1] == firstUseFlag {
		printFirstUse(os.Args[2])
		return
	}
	if len(os.Args) > 2 && os.Args[1] == usageFlag {
		printUsage(os.Args[2:])
		return
	}
	only := flag.String("only", "", "measure one `part`: view, native, causes, run, review, mapping or growth")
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
	if wanted("review") {
		b.review()
	}
	if wanted("mapping") {
		b.mapping()
		b.sharedModule()
	}
	fmt.Println("\n| Work | Measured |\n| --- | --- |\n" + strings.Join(b.rows, "\n"))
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
	rows    []string
	err     error
}

// check keeps an error until the end, so that the other measurements still run.
func (b *bench) check(err error) { b.err = errors.Join(b.err, err) }

func (b *bench) generate(s shape) (dir string, size float64) {
	dir, err := os.MkdirTemp(b.scratch, "")
	if err != nil {
		b.check(err)
		return "", 0
	}
	n, err := s.write(dir)
	b.check(err)
	return dir, float64(n)
}

func (b *bench) measure(trials ...trial) []cost { return b.measureIn(11, trials...) }

// measureIn returns the cost of each trial. After any error, the costs are zero.
func (b *bench) measureIn(rounds int, trials ...trial) []cost {
	if b.err != nil {
		return make([]cost, len(trials))
	}
	costs, err := measure(rounds, trials...)
	if err != nil {
		b.check(err)
		return make([]cost, len(trials))
	}
	return costs
}

// inNewProcess runs this program anew in dir, and returns the figures that it prints.
func (b *bench) inNewProcess(dir, flag string, args ...string) (u usage) {
	self, err := os.Executable()
	b.check(err)
	cmd := exec.Command(self, append([]string{flag}, args...)...)
	cmd.Dir = dir
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err == nil {
		_, err = fmt.Sscan(string(out), &u.seconds, &u.processor, &u.peak, &u.output)
	}
	b.check(err)
	return u
}

func (b *bench) row(work, measured string) { b.rows = append(b.rows, "| "+work+" | "+measured+" |") }

func (b *bench) largeModule() {
	fmt.Println("| Blocks overridden | Size | Bare read | View, cold | View, second read | hclsyntax | hclwrite |")
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- |")
	shares := map[int]string{0: "None", 100: "1%", 1: "All"}
	for _, every := range []int{0, 100, 1} {
		dir, size := b.generate(large(every))
		b.check(agree(dir))
		c := b.measure(trial{bareRead, dir}, trial{coldView, dir}, trial{warmView(dir), dir}, trial{parseAll, dir}, trial{eagerMerge, dir})
		bare, cold, warm, parse, eager := c[0].seconds, c[1].seconds, c[2].seconds, c[3].seconds, c[4].seconds
		fmt.Printf("| %s | %.1f MB | %.1f ms | %.1f ms | %.1f ms | %.0f ms | %.0f ms |\n",
			shares[every], size/megabyte, bare*1e3, cold*1e3, warm*1e3, parse*1e3, eager*1e3)

		if every == 100 {
			b.row("Cold, 1% overridden", fmt.Sprintf("%.1f%% of hclsyntax's time, %.0f times faster than hclwrite, and allocates %.1f times the input",
				100*cold/parse, eager/cold, c[1].allocated/size))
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
	b.row("Opening one file of 201", fmt.Sprint("Reads ", len(files)))
}

func (b *bench) retention() {
	dir, _ := b.generate(shape{dirs: 10_000, files: 3, blocks: 1})
	view := overlayfs.New(os.DirFS(dir))
	before := liveHeap()
	b.check(readAll(view))
	retained := (liveHeap() - before) / megabyte
	runtime.KeepAlive(view)
	b.row("Walking 10,000 directories with no overrides", fmt.Sprintf("Retains %.1f MB", retained))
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
	fmt.Println("\n| Ten times the | Primaries | Time | Allocation |\n| --- | --- | --- | --- |")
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
			fmt.Printf("| %s | %s | %.1f times | %.1f times |\n", direction.name, syntax, time, memory)
		}
	}
}
