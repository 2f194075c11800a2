package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/audit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/revision"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A scan is a scanner that is ready to start on the view.
type scan struct {
	twin    *twin.Twin
	cmd     *exec.Cmd
	locator *locate.Locator

	cache *audit.Cache
	temp  string
}

// planScan plans the twin for a scanner. It names the override files that git ignores, which may be
// on no other machine. A commit hook leaves them out, since they could hide a hole in the commit.
func (o *options) planScan(inv *tool.Invocation) (*twin.Twin, error) {
	source := o.wholeDisk(inv.Dir)
	source.Options.OriginalSyntax = true
	source.Options.Native = source.Options.Native || o.Native == nil && !inv.KeepsSyntax
	t, err := twin.New(source, inv)
	if err != nil {
		return nil, err
	}
	var overrides, paths []string
	for _, d := range t.Plan.Dirs() {
		for _, name := range hiddenIn(d) {
			if hclmerge.IsOverride(path.Base(name)) && !strings.Contains(name, "/.terraform/") {
				overrides, paths = append(overrides, name), append(paths, t.Plan.OnDisk(name), t.Plan.OnDisk(d.Name))
			}
		}
	}
	ignored, isHook := revision.Ignored(paths), os.Getenv("PRE_COMMIT")+os.Getenv("GIT_INDEX_FILE") != ""
	overrides = slices.DeleteFunc(overrides, func(name string) bool { return !ignored[t.Plan.OnDisk(name)] || ignored[t.Plan.OnDisk(path.Dir(name))] })
	for _, name := range overrides {
		if isHook {
			note(t.Plan.Rel(t.Dir, name) + " is left out, since git ignores it and this is a commit hook")
		} else if _, err := fs.Lstat(source.Disk, name); err == nil {
			note(t.Plan.Rel(t.Dir, name) + " is merged, though git ignores it. To leave it out, pass --without")
		}
	}
	if !isHook || len(overrides) == 0 {
		return t, nil
	}
	source.Disk = plan.Omit(source.Disk, func(name string, _ fs.DirEntry) bool { return slices.Contains(overrides, name) })
	return twin.New(source, inv)
}

// prepareScan builds a twin in a private directory.
func prepareScan(ctx context.Context, t *twin.Twin, temp string) (*scan, error) {
	cmd, err := t.Build(ctx, temp)
	if err != nil {
		return nil, fmt.Errorf("cannot copy the view to %s: %w", os.TempDir(), err)
	}
	if err := findProgram(cmd); err != nil {
		return nil, err
	}
	return &scan{t, cmd, locate.OfTwin(t), audit.NewCache(t, cmd, temp), temp}, nil
}

// shown turns a name in the twin into the user's path.
func (s *scan) shown(name string) string { return s.twin.Plan.Rel(s.twin.Dir, name) }

// audit starts to work out the diagnostics of the scan, which goes on while the scanner runs. Call
// the function that it returns once the scanner has ended, to wait for them.
func (s *scan) audit(ctx context.Context) func() hcl.Diagnostics {
	ofView, dropped := make(chan hcl.Diagnostics, 1), make(chan hcl.Diagnostics, 1)
	go func() { ofView <- audit.Diagnostics(ctx, s.twin, s.cmd, s.temp) }()
	go func() { dropped <- audit.Dropped(ctx, s.twin, s.cmd, s.temp) }()
	return func() hcl.Diagnostics {
		return renamed(slices.Concat(<-ofView, <-dropped, s.cache.Diagnostics(), s.locator.Diagnostics()), s.shown)
	}
}
