package audit

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
)

// On disk, Trivy checks an override block as a resource of its own. In the view that text is under
// the base's count or for_each, and Trivy checks none of it unless it works out an instance.

// A repeated item is one that an override sets in a resource whose instances are computed.
type repeated struct {
	at     hcl.Range
	block  string
	tfvars string // a file that may decide the instances, and that the scanner is not given
}

// Unexpanded returns an error for each override in which Trivy finds a hole on disk, though in the view
// it may see no instance of that resource. It scans the disk only if there may be one.
func Unexpanded(ctx context.Context, t *twin.Twin, scan *exec.Cmd) (diags hcl.Diagnostics) {
	if !t.Tool.DropsInstances || t.Tool.Mirror != "" {
		return nil
	}
	items := repeatedItems(t)
	if items == nil {
		return nil
	}
	var log strings.Builder
	probe := exec.CommandContext(ctx, disk.From(scan.Dir, scan.Path), t.Tool.OnDisk()...)
	probe.Dir, probe.Env, probe.Stderr = t.Tool.Dir, append(slices.Clone(scan.Env), "PWD="+t.Tool.Dir), &log
	output, _ := probe.Output() // If it fails, so does the scan.
	findings, _ := t.Tool.Findings(string(output))
	for _, item := range items {
		i := slices.IndexFunc(findings, func(f tool.Finding) bool {
			return f.IsOfItem && strings.HasSuffix("/"+item.at.Filename, path.Clean("/"+f.Path)) && item.at.Start.Line <= f.First && f.Last <= item.at.End.Line
		})
		switch {
		case i < 0:
		case tool.IsUnexpanded(log.String(), item.block):
			diags = append(diags, diagnostic.At(hclmerge.CodeNotScanned, item.at, fmt.Sprintf(
				"On disk the scanner finds %s here. But it cannot evaluate the for_each of %s, and so passes over the merged block. Mend the finding, or give the scanner that value.", findings[i].Check, item.block)))
		case item.tfvars != "":
			diags = append(diags, diagnostic.At(hclmerge.CodeOutsideView, item.at, fmt.Sprintf(
				"On disk the scanner finds %s here, and without %s it may see no instance of %s. Give the scanner --tf-vars %[2]s.", findings[i].Check, t.Plan.Rel(t.Dir, item.tfvars), item.block)))
		}
	}
	return t.Plan.WithoutAccepted(diags)
}

func repeatedItems(t *twin.Twin) (items []repeated) {
	changes := map[string][]hclmerge.Change{}
	for _, name := range changedFiles(t) {
		dir, text := path.Dir(name), t.Plan.File(name).Text
		tfvars := unreadTfvars(t, dir)
		if len(t.Plan.Sources(name)) < 2 || !bytes.Contains(text, []byte("for_each")) && tfvars == "" {
			continue
		}
		if changes[dir] == nil {
			changes[dir] = t.Plan.Changes(dir)
		}
		file, _ := hclsyntax.ParseConfig(text, name, hcl.InitialPos) // The view reports any error.
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			isComputed := func(name string) bool {
				argument := block.Body.Attributes[name]
				return argument != nil && len(argument.Expr.Variables()) > 0
			}
			if block.Type != "resource" || !isComputed("for_each") && (tfvars == "" || !isComputed("count")) {
				continue
			}
			address := strings.Join(block.Labels, ".")
			for _, c := range changes[dir] {
				for i := 0; strings.HasPrefix(c.Address, address+".") && i < len(c.Used); i++ {
					if hclmerge.IsOverride(path.Base(c.Used[i].Filename)) {
						items = append(items, repeated{c.Used[i], address, tfvars})
					}
				}
			}
		}
	}
	return items
}
