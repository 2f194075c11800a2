package trivy

import (
	"bytes"
	"context"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
)

// StartAudit implements [scan.Auditor].
func (Scanner) StartAudit(ctx context.Context, s *scan.Scan) func() hcl.Diagnostics {
	if s.Twin.Tool.OnlySecrets {
		return func() hcl.Diagnostics { return nil }
	}
	cache := newCache(s.Twin, s.Cmd, s.Temp)
	return func() hcl.Diagnostics {
		// checkInstances may start a second Trivy, which would delete the checks that a running one is loading.
		return slices.Concat(checkTfvars(s.Twin), checkLanguage(s.Twin), cache.finish(), checkInstances(ctx, s.Twin, s.Cmd, s.Temp))
	}
}

func checkLanguage(t *twin.Twin) (diags hcl.Diagnostics) {
	for _, name := range t.ChangedFiles() {
		if bytes.Contains(append([]byte("\n"), t.Plan.File(name).Text...), []byte("\nlanguage {")) {
			diags = append(diags, diagnostic.In(hclmerge.CodeNotScanned, t.Plan.Sources(name)[0],
				"The scanner knows no language block, and so checks none of this file. Move that block to a file of its own."))
		}
	}
	return diags
}
