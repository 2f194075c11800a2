package audit

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
)

// checkPassedOver returns an error for each file with merged or converted text that is where the
// scanner does not go.
func checkPassedOver(t *twin.Twin) (diags hcl.Diagnostics) {
	for _, name := range changedFiles(t) {
		sources := t.Plan.Sources(name)
		if why := t.PassesOver(name, sources, t.Plan.IsCalled(path.Dir(name))); why != "" {
			diags = append(diags, diagnostic.In(hclmerge.CodeNotScanned, sources[0], why))
		}
		if block := t.Tool.UnknownBlock; block != "" && !t.Tool.OnlySecrets && bytes.Contains(append([]byte("\n"), t.Plan.File(name).Text...), []byte("\n"+block+" {")) {
			diags = append(diags, diagnostic.In(hclmerge.CodeNotScanned, sources[0],
				"The scanner knows no "+block+" block, and so checks none of this file. Move that block to a file of its own."))
		}
	}
	return diags
}

// changedFiles returns the files that hold merged or converted text, and that the scanner is not told to skip.
func changedFiles(t *twin.Twin) (names []string) {
	skips := t.Tool.Values(tool.SkipFiles, tool.SkipDirs, tool.SkipPaths)
	for name := range t.Plan.Files {
		isRead := t.Plan.IsChanged(name) && !t.Plan.Dir(path.Dir(name)).IsWithheld
		for p := t.Plan.Sources(name)[0]; isRead && p != "." && !slices.Contains(t.Trees, p); p = path.Dir(p) {
			isRead = !slices.ContainsFunc(skips, func(v tool.Value) bool { return t.Matches(v, p) })
		}
		if isRead {
			names = append(names, name)
		}
	}
	return names
}

// Dropped asks the scanner which of the files with merged or converted text it cannot parse, and
// returns an error for each. Scan is the user's command, beside which this one may run.
func Dropped(ctx context.Context, t *twin.Twin, scan *exec.Cmd, temp string) (diags hcl.Diagnostics) {
	if !t.Tool.DropsFiles {
		return nil
	}
	names := changedFiles(t)
	if names == nil {
		return nil
	}
	// A version manager finds its files above the working directory, and the scanner its settings only in it.
	start, err := os.MkdirTemp(scan.Dir, ".probe")
	files, byPath := filepath.Join(temp, "probe"), map[string]string{}
	for i, name := range names {
		file := filepath.Join(files, strconv.Itoa(i), "main"+map[bool]string{true: ".tf.json", false: ".tf"}[strings.HasSuffix(name, ".json")])
		byPath[file], err = name, cmp.Or(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, t.Plan.File(name).Text, 0o600))
	}
	args, env := tool.Probe(files)
	probe := exec.CommandContext(ctx, disk.From(scan.Dir, scan.Path), args...)
	probe.Dir, probe.Env = start, slices.Concat(scan.Env, env)
	output, _ := probe.Output() // Its status says whether it has findings.
	paths, ok := tool.Dropped(output)
	if err != nil || !ok {
		return hcl.Diagnostics{diagnostic.Warning(diagnostic.New(hclmerge.CodeNotScanned,
			"The scanner did not say which of the merged files it can parse. Set CKV_PARSE_ERROR_FAIL=true, so that it fails on any."))}
	}
	for _, p := range paths {
		if name := byPath[p]; name != "" {
			diags = append(diags, diagnostic.In(hclmerge.CodeNotScanned, t.Plan.Sources(name)[0],
				"The scanner cannot parse this file as the view has it, so it checks none of it. tfoverlay cat --native prints that text. "+
					"Respell what is odd in it, such as 1e3, or quotes within %{ }."))
		}
	}
	return diags
}
