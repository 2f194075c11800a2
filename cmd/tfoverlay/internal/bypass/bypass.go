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
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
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
	argv      []string
	dir       string
	sightings []watch.Sighting // each process that has had it, such as the subshells of a script
	diag      *hcl.Diagnostic
}

// Start starts to watch. When the launcher has ended, call the function that Start returns. That gives
// an error for each scanner that has read an override file on disk.
func (l Lookout) Start() (finish func() hcl.Diagnostics) {
	var suspects []*suspect
	var checks sync.WaitGroup
	watcher := watch.Start(l.isOurs, func(seen watch.Sighting) {
		argv := l.scannerIn(seen.Argv)
		if argv == nil || process.IsWitness(argv) {
			return
		}
		i := slices.IndexFunc(suspects, func(s *suspect) bool { return s.dir == seen.Dir && slices.Equal(s.argv, argv) })
		if i >= 0 {
			suspects[i].sightings = append(suspects[i].sightings, seen)
			return
		}
		s := &suspect{argv: argv, dir: seen.Dir, sightings: []watch.Sighting{seen}}
		suspects = append(suspects, s)
		checks.Go(func() { s.diag = l.check(s.argv, s.dir) }) // The launcher may soon delete what it has generated.
	})
	return func() (diags hcl.Diagnostics) {
		watcher.Stop()
		checks.Wait()
		ledToUs := l.StandIns.Lineages()
		isWrapper := func(seen watch.Sighting) bool { return slices.ContainsFunc(ledToUs, seen.LeadsTo) }
		for _, s := range suspects {
			if s.diag != nil && !slices.ContainsFunc(s.sightings, isWrapper) {
				diags = append(diags, s.diag)
			}
		}
		return diags
	}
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
	for i := 1; i < len(argv); i++ {
		script := argv[i]
		if argv[i-1] == "-m" {
			script, _, _ = strings.Cut(script, ".")
		}
		if slices.Contains(l.Names, scanner.NameOf(script)) {
			return slices.Concat([]string{script}, argv[i+1:])
		}
		isCodeNext := !strings.HasPrefix(script, "--") && strings.HasSuffix(script, "c") // As in -c and -ec.
		if !strings.HasPrefix(script, "-") || isCodeNext {
			break
		}
	}
	return nil
}

// check returns an error if a command line reads an override file from a directory, or else nil.
func (l Lookout) check(argv []string, dir string) *hcl.Diagnostic {
	inv := l.Scanners.Read(argv, startOf(l.Scanners.Read(argv, dir)))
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

// startOf returns the directory that a scanner started in. It may since have moved into its target.
func startOf(inv *scanner.Invocation) string {
	for _, v := range inv.Values(scanner.Scan) {
		start, hasMoved := strings.CutSuffix(inv.Dir, string(filepath.Separator)+filepath.Clean(v.Text))
		if hasMoved && !inv.Exists(v.Text) {
			return start
		}
	}
	return inv.Dir
}
