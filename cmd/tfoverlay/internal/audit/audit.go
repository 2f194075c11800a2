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

// Diagnostics returns those of the view that a scanner gets, and of its command line.
func Diagnostics(t *twin.Twin) hcl.Diagnostics {
	readsJSON := t.Tool.KeepsJSON || t.Tool.KeepsSyntax
	view := t.Plan.View
	if t.Tool.KeepsJSON {
		view = t.Plan.JSONView
	}
	diags := slices.DeleteFunc(t.Plan.Diagnostics(view, t.Trees), func(d *hcl.Diagnostic) bool {
		waiver, isOfAWaiver := d.Extra.(codes.Waiver[hclmerge.Code])
		readsWaiver := slices.Contains(waiver.Scanners, t.Tool.Name()) && !t.Tool.OnlySecrets
		isForOthers := isOfAWaiver && !readsWaiver || readsJSON && hclmerge.CodeOf(d) == hclmerge.CodeBlockInJSON
		return isForOthers || isSkipped(t, path.Dir(d.Subject.Filename))
	})
	ofScan := slices.Concat(checkPassedOver(t), checkPaths(t), checkPatterns(t))
	return append(diags, t.Plan.WithoutAccepted(ofScan)...)
}

// isSkipped reports whether the scanner is told to pass over each configuration file of a directory.
func isSkipped(t *twin.Twin, dir string) bool {
	skips := t.Tool.Values(scanner.SkipFiles, scanner.SkipPaths)
	if !t.Plan.Lists(dir) || skips == nil {
		return false
	}
	isRead := func(name string) bool {
		return !slices.ContainsFunc(skips, func(v scanner.Value) bool { return t.Matches(v, name) })
	}
	var onDisk []string
	for _, primary := range t.Plan.Primaries(dir) {
		onDisk = append(onDisk, t.Plan.Sources(primary)...)
	}
	return onDisk != nil && !slices.ContainsFunc(onDisk, isRead)
}
