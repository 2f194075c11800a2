package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/audit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
)

// A scan is a scanner that is ready to start on the view.
type scan struct {
	twin    *twin.Twin
	cmd     *exec.Cmd
	locator *locate.Locator

	cache *audit.Cache
	diags hcl.Diagnostics
}

// prepareScan makes the twin for a scanner in a private directory.
func (o *options) prepareScan(ctx context.Context, inv *tool.Invocation, temp string) (*scan, error) {
	source := o.wholeDisk(inv.Dir)
	source.Options.Native = source.Options.Native || o.Native == nil && !inv.KeepsSyntax
	t, err := twin.New(source, inv)
	if err != nil {
		return nil, err
	}
	cmd, err := t.Build(ctx, temp)
	if err != nil {
		return nil, fmt.Errorf("cannot copy the view to %s: %w", os.TempDir(), err)
	}
	return &scan{t, cmd, locate.OfTwin(t), audit.NewCache(t, cmd, temp), audit.Diagnostics(t)}, nil
}

// shown turns a name in the twin into the user's path.
func (s *scan) shown(name string) string { return s.twin.Plan.Rel(s.twin.Dir, name) }

// finish returns the diagnostics of the scan, once the scanner has ended.
func (s *scan) finish() hcl.Diagnostics {
	return renamed(slices.Concat(s.diags, s.cache.Diagnostics(), s.locator.Diagnostics()), s.shown)
}
