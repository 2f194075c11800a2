// Package scan makes a scanner ready to start on the view. Both run and review use it, so a review
// scans each of its sides as run would.
package scan

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/audit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/standin"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
)

// A Scan is a scanner that is ready to start on the view.
type Scan struct {
	Twin    *twin.Twin
	Cmd     *exec.Cmd
	Locator *locate.Locator
	// Temp is the private directory that the twin is in.
	Temp string
}

// An Auditor is a scanner that has blind spots of its own.
type Auditor interface {
	// StartAudit is called before the scanner starts, and may change the scanner's environment. The function
	// finish is called after the scanner has ended, and says what the scan may have missed.
	StartAudit(ctx context.Context, s *Scan) (finish func() hcl.Diagnostics)
}

// Prepare builds a twin in the private directory temp, and returns the scan that is ready to start there.
func Prepare(ctx context.Context, t *twin.Twin, temp string) (*Scan, error) {
	cmd, err := t.Build(ctx, temp)
	if err != nil {
		return nil, fmt.Errorf("cannot copy the view to %s: %w", os.TempDir(), err)
	}
	if err := standin.Bypass(cmd); err != nil {
		return nil, err
	}
	return &Scan{Twin: t, Cmd: cmd, Locator: locate.OfTwin(t), Temp: temp}, nil
}

// Audit starts to work out the diagnostics of the scan in the background, while the scanner runs. Once the scanner
// has ended, call finish to get the diagnostics. Their file names are names in the twin's plan.
func (s *Scan) Audit(ctx context.Context) (finish func() hcl.Diagnostics) {
	finishOwn := func() hcl.Diagnostics { return nil }
	if auditor, ok := s.Twin.Tool.Scanner.(Auditor); ok {
		finishOwn = auditor.StartAudit(ctx, s)
	}
	ofView := make(chan hcl.Diagnostics, 1)
	go func() { ofView <- audit.Diagnostics(s.Twin) }()
	return func() hcl.Diagnostics {
		diags := <-ofView
		ofScan := slices.Concat(finishOwn(), audit.Downloads(s.Twin))
		return slices.Concat(diags, s.Twin.Plan.WithoutAccepted(ofScan), s.Locator.Diagnostics())
	}
}

// Capture runs a command until it ends or the context is cancelled, and returns its output. A non-zero exit code
// is not an error, since a scanner also exits that way when it has findings.
func Capture(ctx context.Context, cmd *exec.Cmd) (scanner.Output, error) {
	var stdout, stderr strings.Builder
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		return scanner.Output{}, disk.About("cannot run "+cmd.Args[0], err)
	}
	stop := context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() }) // The command may have just ended.
	defer stop()
	_ = cmd.Wait()
	return scanner.Output{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}, ctx.Err()
}
