package scanner

import (
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// A RuleFinder is a scanner that finds some rules by itself, without a flag or a setting that names them.
type RuleFinder interface {
	// IsRule reports whether the scanner reads rules from the file or directory at a real path.
	IsRule(inv *Invocation, path string) bool
}

// Rules are the files that tell a scanner how to judge, as opposed to the files that it scans. They are its
// settings, ignore lists, baselines, checks and plugins. All paths here have their symlinks resolved.
type Rules struct {
	inv       *Invocation
	given     []string // the files and directories that the scanner's flags and settings name
	equipment []string // the program, and its caches
}

// Rules returns the rules of the program.
func (inv *Invocation) Rules() Rules {
	r := Rules{inv: inv}
	for _, v := range inv.Values(Settings, Input) {
		r.given = append(r.given, inv.rulePaths(v.Path())...)
	}
	for _, v := range inv.Values(Cache, Download) {
		r.equipment = append(r.equipment, inv.rulePaths(v.Path())...)
	}
	if inv.DataDir != "" {
		r.equipment = append(r.equipment, inv.rulePaths(inv.Path(inv.DataDir))...)
	}
	program, _ := exec.LookPath(inv.argv[0]) // The scan reports a program that is missing.
	r.equipment = append(r.equipment, inv.rulePaths(inv.Path(program))...)
	return r
}

// rulePaths returns two paths for a file or directory of rules: its real path, and the path of the symlink if p is
// a symlink. It returns no paths for a directory that holds what is scanned, as with "--config-check .", because a
// review would then treat every changed file as a rule.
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

// Include reports whether a file is a file of rules, or is in a directory of rules.
func (r Rules) Include(path string) bool { return isWithinAny(r.given, path) || r.isFound(path) }

// IncludeByName reports whether the scanner reads a file because of the file's own name, such as an ignore list.
// It reports false for a file that is read only because it is in a directory of rules, such as a check.
func (r Rules) IncludeByName(path string) bool {
	if r.isFound(path) {
		return !r.isFound(filepath.Dir(path))
	}
	return slices.Contains(r.given, path)
}

// IsEquipment reports whether a file is the scanner's program, or is in one of its caches.
func (r Rules) IsEquipment(path string) bool { return isWithinAny(r.equipment, path) }

// isFound reports whether the scanner finds rules at a path by itself. See [RuleFinder].
func (r Rules) isFound(path string) bool {
	finder, ok := r.inv.Scanner.(RuleFinder)
	return ok && finder.IsRule(r.inv, path)
}

func isWithinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return disk.IsWithin(dir, path) })
}
