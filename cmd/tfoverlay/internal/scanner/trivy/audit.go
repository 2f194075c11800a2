package trivy

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scan"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// Trivy skips a file that has an unknown type of block, and skips a block whose for_each it cannot evaluate. Only
// its log says so, and the block types and functions that it knows depend on its version. So the audit first
// parses the view to find where Trivy may have skipped something (the "doubts"). It then runs Trivy again on those
// modules (a "probe"), and reads the log.

// StartAudit implements [scan.Auditor].
func (Scanner) StartAudit(ctx context.Context, s *scan.Scan) func() hcl.Diagnostics {
	if s.Twin.Tool.OnlySecrets {
		return func() hcl.Diagnostics { return nil }
	}
	cache := newCache(s.Twin, s.Cmd, s.Temp)
	found := make(chan doubts, 1)
	go func() { found <- findDoubts(s.Twin) }()
	// The probes start only after the scan, since a second Trivy would delete the checks that the first is
	// loading.
	return func() hcl.Diagnostics {
		diags := slices.Concat(checkTfvars(s.Twin), cache.finish())
		p := prober{scan: s, doubts: <-found}
		wasKilled := s.Cmd.ProcessState == nil || !s.Cmd.ProcessState.Exited()
		if len(p.dirs) == 0 || wasKilled {
			return diags
		}
		passedOver, err := p.checkPassedOver(ctx)
		if err != nil {
			passedOver = append(passedOver, diagnostic.New(hclmerge.CodeNotScanned, fmt.Sprintf(
				"Trivy may pass over some of what the overrides change, and could not be asked: %v.", err)))
		}
		return append(diags, passedOver...)
	}
}

// checkPassedOver returns an error for each file and block that Trivy passes over in the view, though it
// would check some of that text on disk.
func (p prober) checkPassedOver(ctx context.Context) (hcl.Diagnostics, error) {
	view, err := p.probe(ctx, asViewed)
	if err != nil {
		return nil, err
	}
	instances, err := p.checkInstances(ctx, view)
	return append(checkDropped(view), instances...), err
}
