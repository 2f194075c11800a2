package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/process"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// This file has what run, exec and export share.

const tempPrefix = "tfoverlay-"

// newPlan returns an empty plan for the view of a real directory. It passes over
// the entries for which skips is true.
func (o *options) newPlan(root string, skips func(name string) bool) (*export.Plan, error) {
	// A copy makes much garbage and keeps little, so collect less often while
	// memory is plentiful.
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(1 << 30)
	}
	// So that Diagnostics does not walk those trees either.
	view, err := o.view(filtered{o.diskAt(root), func(name string, e fs.DirEntry) bool { return e.IsDir() && skips(name) }})
	return &export.Plan{View: view, Root: root, Skips: skips}, err
}

// skipper returns what run and exec leave out: node_modules, what the user
// excludes, and their own temporary trees.
func skipper(root, cwd string, exclude globs) func(name string) bool {
	excluded := exclude.matcher(root, cwd)
	tempDir, _ := export.RealPath(os.TempDir())
	temps, _ := export.Within(root, tempDir)
	return func(name string) bool {
		base := path.Base(name)
		// An excluded directory is listed only if a path leads into it, and then all
		// of it is needed.
		return base == "node_modules" || excluded(name) && !excluded(path.Dir(name)) || strings.HasPrefix(base, tempPrefix) && path.Dir(name) == temps
	}
}

// diagnose returns the diagnostics of some trees of a plan, and of the local
// modules that they call. Of installed modules and hidden directories, which
// scanners read too, it returns only the errors that are not orphans: the rest is
// nothing that the user can mend.
func diagnose(plan *export.Plan, trees ...string) (diags hcl.Diagnostics) {
	own, foreign := plan.Reach(trees...)
	seen := map[string]bool{}
	for i, tree := range slices.Concat(own, foreign) {
		for _, d := range plan.View.Diagnostics(tree) {
			matters := i < len(own) || d.Severity == hcl.DiagError && hclmerge.CodeOf(d) != "missing-base"
			if key := d.Error(); matters && !seen[key] {
				seen[key], diags = true, append(diags, d)
			}
		}
	}
	return diags
}

// withTemp calls use with a private temporary directory, and always removes that.
func withTemp(use func(temp string) error) (err error) {
	temp, err := os.MkdirTemp("", tempPrefix)
	if err != nil {
		return about("cannot make a temporary directory in "+os.TempDir(), err)
	}
	defer func() {
		if failure := export.Remove(temp); failure != nil {
			err = fmt.Errorf("a temporary copy is left behind, and may hold credentials: %w", failure)
		}
	}()
	resolved, err := export.RealPath(temp)
	if err != nil {
		return err
	}
	return use(resolved)
}

// warnOfGaps tells of what a copy lacks. Shown turns a name into the user's path.
func warnOfGaps(plan *export.Plan, shown func(name string) string, remedy string) {
	for _, gap := range plan.TakeGaps() {
		line := fmt.Sprintf("%s: %s.", shown(gap.Name), gap.Reason)
		if gap.Outside {
			line += " " + remedy
		}
		warn(line)
	}
}

// findProgram returns an error that names a program, if it cannot be run.
func findProgram(name string) error {
	_, err := exec.LookPath(name)
	if lookup := new(exec.Error); errors.As(err, &lookup) {
		return about("cannot run "+name, lookup.Err)
	}
	return err
}

// runCommand returns the exit that passes on a command's status, if not 0.
func runCommand(cmd *exec.Cmd, signals <-chan os.Signal, filter process.Filter) error {
	status, err := process.Run(cmd, signals, filter)
	if cmd.Process == nil {
		return about("cannot run "+filepath.Base(cmd.Args[0]), err)
	}
	if status != 0 {
		return &exit{status, err}
	}
	return err
}

// withError returns the command's own exit before any of ours, with err as its
// message.
func withError(status, err error) error {
	if end := new(exit); errors.As(status, &end) {
		return &exit{end.status, errors.Join(end.err, err)}
	}
	return errors.Join(status, err)
}
