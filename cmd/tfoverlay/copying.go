package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/process"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// This file has what the commands that copy the view share.

const tempPrefix = "tfoverlay-"

// source returns a real directory to copy from.
func (o *options) source(root string) plan.Source {
	return plan.Source{Root: root, Disk: o.diskAt(root), Options: o.mergeOptions()}
}

// sourceToScan is like source, but leaves out what no scan wants: node_modules, what the user
// excludes, our own temporary trees, and the system's.
func (o *options) sourceToScan(root string) plan.Source {
	tempDir, _ := disk.RealPath(os.TempDir())
	temps, _ := disk.Within(root, tempDir)
	s := o.source(root)
	s.Skips = func(name string) bool {
		base := path.Base(name)
		// An excluded directory is listed only if a path leads into it, and then all of it is needed.
		return base == "node_modules" || o.matches(o.Exclude, root, name) && !o.matches(o.Exclude, root, path.Dir(name)) ||
			strings.HasPrefix(base, tempPrefix) && path.Dir(name) == temps || root == "/" && slices.Contains([]string{"dev", "proc", "sys"}, name)
	}
	return s
}

// collectLess has garbage collected less often while memory is plentiful. Planning and copying
// make much garbage, and keep little.
func collectLess() { tuneCollector(400, 1<<30) }

// collectMore keeps little garbage, since mapping may hold a large report. That is mostly text,
// which costs the collector nothing.
func collectMore() { tuneCollector(25, math.MaxInt64) }

func tuneCollector(percent int, limit int64) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
}

func copyPlan(signals <-chan os.Signal, p *plan.Plan, out string) error {
	step, done := progress()
	defer done()
	return process.Until(signals, func(ctx context.Context) error {
		return export.Copy(ctx, p, out, func(string, fs.FileInfo) { step() })
	})
}

// withTemp calls use with a private temporary directory, and always removes that.
func withTemp(use func(temp string) error) (err error) {
	temp, err := os.MkdirTemp("", tempPrefix)
	if err != nil {
		return about("cannot make a temporary directory in "+os.TempDir(), err)
	}
	defer func() {
		if failure := disk.Remove(temp); failure != nil {
			err = fmt.Errorf("a temporary copy is left behind, and may hold credentials: %w", failure)
		}
	}()
	resolved, err := disk.RealPath(temp)
	if err != nil {
		return err
	}
	return use(resolved)
}

// warnOfGaps tells of what an export lacks. Shown turns a name into the user's path, and the
// remedy is for what lies outside the root.
func (o *options) warnOfGaps(e plan.Export, shown func(name string) string, remedy string) {
	for _, gap := range e.Gaps() {
		if gap.Outside {
			gap.Reason += "; " + remedy
		}
		o.warn(hclmerge.CodeOutsideView, shown(gap.Name), gap.Line, gap.Reason)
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
