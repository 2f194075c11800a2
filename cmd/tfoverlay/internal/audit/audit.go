// Package audit says where a scan in a twin may miss what an override deploys. Its diagnostics
// name files as the twin's plan does. A blind spot that only one scanner has is in that scanner's package.
package audit

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/codes"
)

// Diagnostics returns the diagnostics of the view that a scanner gets, and of the scanner's command line.
func Diagnostics(t *twin.Twin) hcl.Diagnostics {
	view := t.Plan.View
	if t.Tool.KeepsJSON {
		view = t.Plan.JSONView
	}
	diags := slices.DeleteFunc(t.Plan.Diagnostics(view, t.Trees), func(d *hcl.Diagnostic) bool {
		return isForOtherScanners(t.Tool, d) || isSkipped(t, path.Dir(d.Subject.Filename))
	})
	ofScan := slices.Concat(checkPassedOver(t), checkPaths(t), checkPatterns(t))
	return append(diags, t.Plan.WithoutAccepted(ofScan)...)
}

// isForOtherScanners reports whether a diagnostic of the view does not concern this scanner. That is so if
// it is about a waiver that the scanner does not read, or about a block in JSON when the scanner reads JSON.
func isForOtherScanners(tool *scanner.Invocation, d *hcl.Diagnostic) bool {
	if waiver, isAboutWaiver := d.Extra.(codes.Waiver[hclmerge.Code]); isAboutWaiver {
		readsWaiver := slices.Contains(waiver.Scanners, tool.Name()) && !tool.OnlySecrets
		if !readsWaiver {
			return true
		}
	}
	readsJSON := tool.KeepsJSON || tool.KeepsSyntax
	return readsJSON && hclmerge.CodeOf(d) == hclmerge.CodeBlockInJSON
}

// isSkipped reports whether the scanner is told to skip every configuration file of a directory.
func isSkipped(t *twin.Twin, dir string) bool {
	skips := t.Tool.Values(scanner.SkipFiles, scanner.SkipPaths)
	if !t.Plan.Lists(dir) || skips == nil {
		return false
	}
	primaries := t.Plan.Primaries(dir)
	for _, primary := range primaries {
		for _, onDisk := range t.Plan.Sources(primary) {
			if firstMatch(t, skips, onDisk) < 0 {
				return false
			}
		}
	}
	return len(primaries) > 0
}
