package trivy

import (
	"context"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
)

// On disk, Trivy checks an override block as a resource of its own. In the view that text is under
// the base's count or for_each, and Trivy checks none of it unless it works out an instance.

// checkInstances returns an error for each override in which Trivy finds a hole on disk, though it sees
// no instance of the base. It scans the disk only if there may be one. Scan is the user's command, which must
// have ended, and temp its private directory.
func checkInstances(ctx context.Context, t *twin.Twin, scan *exec.Cmd, temp string) (diags hcl.Diagnostics) {
	if t.IsOfThePast {
		return nil
	}
	dirs := doubtfulDirs(t)
	if dirs == nil {
		return nil
	}
	again := t.Tool.Again()
	again.AskForFindings()
	again.Force("true", "--debug")
	if again.Has("--scanners") {
		again.Force("misconfig", "--scanners")
	}
	argv, env, err := again.Rewrite(scanner.Twin{Temp: temp})
	if err != nil {
		return hcl.Diagnostics{diagnostic.New(hclmerge.CodeNotScanned, fmt.Sprintf("The scanner cannot be asked which blocks it passes over: %v.", err))}
	}
	var log strings.Builder
	probe := exec.CommandContext(ctx, disk.From(scan.Dir, scan.Path), argv[1:]...)
	probe.Dir, probe.Env, probe.Stderr = t.Tool.Dir, slices.Concat(scan.Env, env, []string{"PWD=" + t.Tool.Dir}), &log
	newCache(t, probe, filepath.Join(temp, "disk"))
	output, _ := probe.Output() // If it fails, so does the scan.
	findings := again.ReadOutcome(scanner.Output{Stdout: string(output)}).Findings
	findings = slices.DeleteFunc(findings, func(f scanner.Finding) bool { return !f.IsOfItem || !hclmerge.IsOverride(path.Base(f.Path)) })
	unknown, empty := unexpandedIn(log.String())
	for _, dir := range dirs {
		tfvars := unreadTfvars(t, dir)
		for _, c := range t.Plan.Changes(dir) {
			for _, at := range c.Used {
				i := slices.IndexFunc(findings, func(f scanner.Finding) bool {
					return strings.HasSuffix("/"+at.Filename, path.Clean("/"+f.Path)) && at.Start.Line <= f.First && f.Last <= at.End.Line
				})
				switch {
				case i < 0:
				case unknown[findings[i].Block]:
					diags = append(diags, diagnostic.At(hclmerge.CodeNotScanned, at, fmt.Sprintf(
						"On disk the scanner finds %s here. But it cannot evaluate the for_each of %s, and so passes over the merged block. "+
							"Mend the finding, or give the scanner that value.", findings[i].Check, findings[i].Block)))
				case empty[findings[i].Block] && tfvars != "":
					diags = append(diags, diagnostic.At(hclmerge.CodeOutsideView, at, fmt.Sprintf(
						"On disk the scanner finds %s here, but without %s it sees no instance of %s. Give the scanner --tf-vars %[2]s.",
						findings[i].Check, t.Plan.Rel(t.Dir, tfvars), findings[i].Block)))
				}
			}
		}
	}
	return diags
}

// repetition matches a count or a for_each that is not a number, unless a dynamic block starts with it.
var repetition = regexp.MustCompile(`(dynamic\s+\S+\s*\{\s*)?\b(count|for_each)\s*=\s*[^\s\d]`)

// doubtfulDirs returns the directories with a merged file that may repeat a block by values which the scanner lacks.
func doubtfulDirs(t *twin.Twin) (dirs []string) {
	for _, name := range t.ChangedFiles() {
		dir := path.Dir(name)
		isDoubtful := func(match [][]byte) bool {
			return match[1] == nil && (string(match[2]) == "for_each" || unreadTfvars(t, dir) != "")
		}
		if len(t.Plan.Sources(name)) > 1 && slices.ContainsFunc(repetition.FindAllSubmatch(t.Plan.File(name).Text, -1), isDoubtful) {
			dirs = append(dirs, dir)
		}
	}
	return slices.Compact(dirs)
}
