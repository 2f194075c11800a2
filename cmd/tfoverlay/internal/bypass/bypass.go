// Package bypass notices a scanner that goes round its stand-in, and so reads the disk. A virtual
// environment, mise and pre-commit each put their own programs first on PATH, and a script may call a
// scanner by its full path. If any other scanner met its stand-in, such a run would pass in silence.
package bypass

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/process"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/standin"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/watch"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// A Lookout watches a launcher.
type Lookout struct {
	// Names has the programs that count as scanners, and Scanners those whose flags we know.
	Names    []string
	Scanners scanner.List
	StandIns standin.Dir
	// Source returns what a scanner would have been given a twin of.
	Source func(*disk.Patch, *scanner.Invocation) plan.Source
	// Dir is the real directory that the paths in diagnostics start at.
	Dir string
}

// A suspect is a command line of a scanner that did not run through tfoverlay when it was seen.
type suspect struct {
	argv []string
	dir  string
	// sightings has each process that has had the command line, such as the subshells of a script.
	sightings []watch.Sighting
	// diag is nil if the command line reads no override file.
	diag *hcl.Diagnostic
}

// Start starts to watch. When the launcher has ended, call finish. It returns an error for each scanner
// that has read an override file on disk.
func (l Lookout) Start() (finish func() hcl.Diagnostics) {
	list := &suspectList{lookout: l}
	watcher := watch.Watcher{Marker: string(l.StandIns), IsOurs: l.isOurs, See: list.add}
	watcher.Start()
	return func() hcl.Diagnostics {
		// The watcher may miss a short run of tfoverlay, and a run that has another PATH leaves no lineage.
		ledToUs := slices.Concat(watcher.Stop(), l.StandIns.Lineages())
		return list.errors(ledToUs)
	}
}

// A suspectList checks each suspect as soon as it is seen, since the launcher may soon delete the files
// that it has generated.
type suspectList struct {
	lookout  Lookout
	suspects []*suspect
	checks   sync.WaitGroup
}

func (list *suspectList) add(seen watch.Sighting) {
	argv := list.lookout.scannerIn(seen.Argv)
	// Our own witness is a shell, and the user may have named sh as a scanner.
	if argv == nil || process.IsWitness(argv) {
		return
	}
	for _, s := range list.suspects {
		if s.dir == seen.Dir && slices.Equal(s.argv, argv) {
			s.sightings = append(s.sightings, seen)
			return
		}
	}
	s := &suspect{argv: argv, dir: seen.Dir, sightings: []watch.Sighting{seen}}
	list.suspects = append(list.suspects, s)
	list.checks.Go(func() { s.diag = list.lookout.check(argv, seen) })
}

// errors returns the error of each suspect, unless the suspect is a wrapper that has led to tfoverlay.
func (list *suspectList) errors(ledToUs []watch.Sighting) (diags hcl.Diagnostics) {
	list.checks.Wait()
	isWrapper := func(seen watch.Sighting) bool { return slices.ContainsFunc(ledToUs, seen.LeadsTo) }
	for _, s := range list.suspects {
		if s.diag != nil && !slices.ContainsFunc(s.sightings, isWrapper) {
			diags = append(diags, s.diag)
		}
	}
	return diags
}

// isOurs reports whether an executable is tfoverlay. Where symlinks cannot be made, a stand-in is a copy.
func (l Lookout) isOurs(executable string) bool {
	self, _ := os.Executable() // Without it, the name must do.
	return executable == self || scanner.NameOf(executable) == "tfoverlay" || filepath.Dir(executable) == string(l.StandIns)
}

// scannerIn returns the command line of the scanner that a process runs, or nil. The scanner may be a
// script, or a module of Python's, and then its name follows that of the interpreter.
func (l Lookout) scannerIn(argv []string) []string {
	if slices.Contains(l.Names, scanner.NameOf(argv[0])) {
		return argv
	}
	interpreter := strings.ToLower(strings.TrimRight(scanner.NameOf(argv[0]), "0123456789."))
	if !slices.Contains([]string{"python", "pypy", "sh", "bash", "dash", "zsh", "node", "ruby", "perl"}, interpreter) {
		return nil
	}
	script := scriptIn(argv[1:])
	if len(script) > 0 && slices.Contains(l.Names, scanner.NameOf(script[0])) {
		return script
	}
	return nil
}

// scriptIn returns the script and its arguments, given the arguments of an interpreter. For a module of
// Python's, the script is the top-level package. It returns nil if the interpreter is given code to run.
func scriptIn(args []string) []string {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case !strings.HasPrefix(arg, "-"):
			return args[i:]
		case arg == "-m" && i+1 < len(args):
			topLevel, _, _ := strings.Cut(args[i+1], ".")
			return append([]string{topLevel}, args[i+2:]...)
		case slices.Contains([]string{"-W", "-X", "-o"}, arg):
			i++ // The flag has a value.
		case !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "c"): // As in -c and -ec.
			return nil
		}
	}
	return nil
}

// check returns an error if the command line of a scanner reads an override file, or else nil.
func (l Lookout) check(argv []string, seen watch.Sighting) *hcl.Diagnostic {
	program := l.Scanners.Find(argv[0])
	environ := seen.Environ
	if len(environ) == 0 {
		environ = os.Environ()
	}
	inv := scanner.ReadWith(program, argv, seen.Dir, environ)
	if start := startOf(inv); start != seen.Dir {
		inv = scanner.ReadWith(program, argv, start, environ)
	}
	if inv.ScansNothing || inv.OnlySecrets { // The disk has every secret.
		return nil
	}
	t, err := twin.New(l.Source(nil, inv), inv)
	if err != nil {
		return nil // The scanner cannot read that directory either.
	}
	for _, name := range t.ChangedFiles() {
		for _, source := range t.Plan.Sources(name) {
			if !hclmerge.IsOverride(path.Base(source)) {
				continue
			}
			shown, _ := filepath.Rel(l.Dir, t.Plan.OnDisk(source)) // Both are absolute, and on one volume.
			return diagnostic.In(hclmerge.CodeOutsideView, shown, fmt.Sprintf(
				"%s did not run through tfoverlay, so it has read this file unmerged. It was called by its path, or PATH was changed. "+
					"Put tfoverlay run -- before %s at the place where it is started.", argv[0], inv.Name()))
		}
	}
	return nil
}

// startOf returns the directory that a scanner started in, given its invocation in its present directory.
// A scanner may have moved into its target, as tflint does for --chdir.
func startOf(inv *scanner.Invocation) string {
	shellDir, err := filepath.EvalSymlinks(inv.Getenv("PWD"))
	hasShellDir := err == nil && filepath.IsAbs(shellDir)
	for _, target := range inv.Values(scanner.Scan) {
		if inv.Exists(target.Text) && filepath.Clean(inv.Path(target.Text)) != inv.Dir {
			continue
		}
		if hasShellDir && filepath.Join(shellDir, target.Text) == inv.Dir {
			return shellDir
		}
		// A launcher that is no shell may not have set PWD.
		if start, ok := strings.CutSuffix(inv.Dir, string(filepath.Separator)+filepath.Clean(target.Text)); ok {
			return start
		}
	}
	return inv.Dir
}
