package tool

import (
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// Rules are the files that a scanner judges by, as opposed to those that it judges: its settings,
// ignore lists, baselines, checks and plugins.
type Rules struct {
	paths []string // real paths of files and directories
	own   []string // the same, for the program and its caches
	named func(path string) bool
}

// Rules returns the rules of the program.
func (inv *Invocation) Rules() Rules {
	var r Rules
	for _, v := range inv.Values(Settings, Input) {
		r.paths = append(r.paths, inv.rulePaths(v.Path())...)
	}
	for _, v := range inv.Values(Cache, Download) {
		r.own = append(r.own, inv.rulePaths(v.Path())...)
	}
	if inv.DataDir != "" {
		r.own = append(r.own, inv.rulePaths(inv.Path(inv.DataDir))...)
	}
	program, _ := exec.LookPath(inv.argv[0]) // The scan reports a program that is missing.
	r.own = append(r.own, inv.rulePaths(inv.Path(program))...)
	r.named = func(path string) bool { return inv.profile.isRule != nil && inv.profile.isRule(inv, path) }
	return r
}

// rulePaths returns the real path of a file or directory of rules, and that of the symlink which
// leads there, if any. It returns none for a directory that holds what is scanned, as with
// "--config-check .", because a review would then take all of a change for rules.
func (inv *Invocation) rulePaths(p string) []string {
	target, _ := disk.RealPath(p) // A path that cannot be resolved names no file.
	scanned := []string{inv.Dir}
	for _, v := range inv.Values(Scan, MaybePath) {
		resolved, _ := disk.RealPath(v.Path())
		scanned = append(scanned, resolved)
	}
	holdsScanned := slices.ContainsFunc(scanned, func(other string) bool { return disk.IsWithin(target, other) })
	if holdsScanned {
		return nil
	}
	parent, _ := disk.RealPath(filepath.Dir(p))
	return []string{target, filepath.Join(parent, filepath.Base(p))}
}

// Has reports whether the file at a real path is a file of rules, or is in a directory of rules.
func (r Rules) Has(path string) bool { return isWithinAny(r.paths, path) || r.named(path) }

// Names reports whether the scanner reads that very file as rules, and not as one of a directory.
func (r Rules) Names(path string) bool {
	return slices.Contains(r.paths, path) || r.named(path) && !r.named(filepath.Dir(path))
}

// Owns reports whether the file at a real path is the scanner's program, or is in one of its caches.
func (r Rules) Owns(path string) bool { return isWithinAny(r.own, path) }

func isWithinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return disk.IsWithin(dir, path) })
}
