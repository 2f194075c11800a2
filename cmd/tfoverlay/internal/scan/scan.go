// Package scan makes a scanner ready to start on the view. Both run and review use it, so a review
// scans each of its sides as run would.
package scan

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/audit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/standin"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
)

// A Scan is a scanner that is ready to start on the view.
type Scan struct {
	Twin    *twin.Twin
	Cmd     *exec.Cmd
	Locator *locate.Locator

	cache *audit.Cache
	temp  string
}

// Prepare builds a twin in a private directory.
func Prepare(ctx context.Context, t *twin.Twin, temp string) (*Scan, error) {
	cmd, err := t.Build(ctx, temp)
	if err != nil {
		return nil, fmt.Errorf("cannot copy the view to %s: %w", os.TempDir(), err)
	}
	if err := standin.Bypass(cmd); err != nil {
		return nil, err
	}
	return &Scan{t, cmd, locate.OfTwin(t), audit.NewCache(t, cmd, temp), temp}, nil
}

// Audit starts to work out the diagnostics of the scan, which goes on while the scanner runs. Once
// the scanner has ended, call the function that Audit returns to get them. They name files as the
// twin's plan does.
func (s *Scan) Audit(ctx context.Context) (finish func() hcl.Diagnostics) {
	ofView := make(chan hcl.Diagnostics, 1)
	dropped := make(chan hcl.Diagnostics, 1)
	go func() { ofView <- audit.Diagnostics(s.Twin) }()
	go func() { dropped <- audit.Dropped(ctx, s.Twin, s.Cmd, s.temp) }()
	return func() hcl.Diagnostics {
		// This may start a second Trivy, which would delete the checks that a running one is loading.
		instances := audit.Instances(ctx, s.Twin, s.Cmd, s.temp)
		return slices.Concat(<-ofView, instances, <-dropped, s.cache.Diagnostics(), s.Locator.Diagnostics())
	}
}
