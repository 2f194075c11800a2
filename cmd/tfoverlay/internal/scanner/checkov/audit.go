package checkov

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// Checkov has its own parser, and silently drops a file that the parser cannot read. Only some report formats list
// such files. So a second Checkov, the probe, is asked to parse each merged or converted file.

// StartAudit implements [scan.Auditor]. The probe runs beside the scan.
func (Scanner) StartAudit(ctx context.Context, s *scan.Scan) func() hcl.Diagnostics {
	result := make(chan hcl.Diagnostics, 1)
	go func() { result <- checkDropped(ctx, s) }()
	return func() hcl.Diagnostics { return <-result }
}

// checkDropped returns an error for each file with merged or converted text that Checkov cannot parse.
func checkDropped(ctx context.Context, s *scan.Scan) (diags hcl.Diagnostics) {
	changed := s.Twin.ChangedFiles()
	if s.Twin.Tool.OnlySecrets || len(changed) == 0 {
		return nil
	}
	dropped, err := probe(ctx, s, changed)
	if err != nil {
		const detail = "The scanner did not say which of the merged files it can parse. " +
			"Set CKV_PARSE_ERROR_FAIL=true, so that it fails on any."
		return hcl.Diagnostics{diagnostic.Warning(diagnostic.New(hclmerge.CodeNotScanned, detail))}
	}
	for _, name := range dropped {
		diags = append(diags, diagnostic.In(hclmerge.CodeNotScanned, s.Twin.Plan.Sources(name)[0],
			"The scanner cannot parse this file as the view has it, so it checks none of it. tfoverlay cat --native prints that text. "+
				"Respell what is odd in it, such as 1e3, or quotes within %{ }."))
	}
	return diags
}

// probe runs Checkov on the named files of the twin, and returns the names of the files that it cannot parse.
func probe(ctx context.Context, s *scan.Scan, names []string) (dropped []string, err error) {
	dir := filepath.Join(s.Temp, "probe")
	nameByPath, err := writeApart(s, names, dir)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, disk.From(s.Cmd.Dir, s.Cmd.Path),
		"--framework=terraform,terraform_json", "--check=NONE", "--evaluate-variables=false", "--skip-download",
		"--output=json", "--directory", dir)
	cmd.Env = slices.Concat(s.Cmd.Env, []string{"BC_API_KEY=", "DOWNLOAD_EXTERNAL_MODULES=false"})
	// The probe runs in an empty subdirectory. A version manager searches the parent directories, and so still
	// picks the same Checkov. Checkov does not search them, and so ignores the settings file there.
	cmd.Dir, err = os.MkdirTemp(s.Cmd.Dir, ".probe")
	if err != nil {
		return nil, err
	}
	stdout, _ := cmd.Output() // The exit code says only whether there are findings.
	documents, ok := scanner.Output{Stdout: string(stdout)}.Documents()
	unparsed := readReports(documents).Unparsed
	if !ok || slices.Contains(unparsed, "") {
		return nil, errors.New("the probe has listed no files")
	}
	for _, p := range unparsed {
		if name := nameByPath[p]; name != "" {
			dropped = append(dropped, name)
		}
	}
	return dropped, nil
}

// writeApart writes some files of the twin below dir, each as a module of its own.
func writeApart(s *scan.Scan, names []string, dir string) (nameByPath map[string]string, err error) {
	nameByPath = map[string]string{}
	for i, name := range names {
		file := filepath.Join(dir, strconv.Itoa(i), "main.tf")
		if isJSON(name) {
			file += ".json"
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(file, s.Twin.Plan.File(name).Text, 0o600); err != nil {
			return nil, err
		}
		nameByPath[file] = name
	}
	return nameByPath, nil
}
