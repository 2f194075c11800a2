package main

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/aquasecurity/trivy/pkg/iac/rego"
	"github.com/aquasecurity/trivy/pkg/iac/scan"
	"github.com/aquasecurity/trivy/pkg/iac/scanners/options"
	"github.com/aquasecurity/trivy/pkg/iac/scanners/terraform"
	"github.com/aquasecurity/trivy/pkg/mapfs"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// A Finding is a check that has failed.
type Finding struct {
	scan.Result
	At     hcl.Range         // on disk, or else in a module that Trivy has downloaded
	Causes []hclmerge.Change // the overrides that can affect that place
}

// NewScanner returns a scanner with Trivy's own checks. Like the trivy command, it scans the modules at
// every depth. By default Trivy's library stops at the first depth that has any.
func NewScanner(opts ...options.ScannerOption) *terraform.Scanner {
	defaults := []options.ScannerOption{
		rego.WithEmbeddedPolicies(true),
		rego.WithEmbeddedLibraries(true),
		terraform.ScannerWithAllDirectories(true),
	}
	return terraform.New(append(defaults, opts...)...)
}

// Scan has Trivy scan the modules in fsys, with their overrides merged. The error joins the reasons why
// some modules may have findings that are missing. The findings are valid even then.
func Scan(ctx context.Context, scanner *terraform.Scanner, fsys fs.FS, opts ...overlayfs.Option) ([]Finding, error) {
	view := overlayfs.New(fsys, append([]overlayfs.Option{overlayfs.WithNative()}, opts...)...)
	names, listErr := view.Files(".")
	files, copyErr := copyFiles(view, names)
	results, scanErr := scanner.ScanFS(ctx, files, ".")
	var findings []Finding
	for _, result := range results.GetFailed() {
		r := result.Range()
		at := hcl.Range{Filename: r.GetFilename(), Start: hcl.Pos{Line: r.GetStartLine()}, End: hcl.Pos{Line: r.GetEndLine()}}
		f := Finding{Result: result, At: at}
		at.Filename = r.GetLocalFilename()
		// A module that Trivy has downloaded has a main.tf of its own, in another file system.
		if origin, err := view.Origin(at); err == nil && r.GetFS() == fs.FS(files) {
			f.At = origin
			f.Causes = view.Causes(".", origin)
		}
		findings = append(findings, f)
	}
	return findings, errors.Join(check(view, names), listErr, copyErr, scanErr)
}

// copyFiles copies files into a mapfs, since Trivy's file() reads from no other file system.
func copyFiles(view *overlayfs.FS, names []string) (*mapfs.FS, error) {
	const largestData = 16 << 20 // Archives and programs would only fill the memory.
	files := mapfs.New()
	var errs []error
	for _, name := range names {
		if info, err := view.Stat(name); err == nil && info.Size() > largestData && !hclmerge.IsConfig(path.Base(name)) {
			continue
		}
		text, err := view.ReadFile(name)
		if err == nil {
			err = files.MkdirAll(path.Dir(name), 0o700)
		}
		if err == nil {
			err = files.WriteVirtualFile(name, text, 0o600)
		}
		errs = append(errs, err)
	}
	return files, errors.Join(errs...)
}

// check returns the view's errors, and the modules that are out of reach. Trivy reports a clean scan of both.
func check(view *overlayfs.FS, names []string) error {
	diags := view.Diagnostics(".")
	// Diagnostics passes over hidden directories, and Trivy only over .terraform.
	isChecked := map[string]bool{".": true}
	for _, name := range names {
		dir := path.Dir(name)
		isHidden := strings.Contains("/"+name, "/.") && !strings.Contains("/"+name, "/.terraform/")
		if isHidden && !isChecked[dir] && hclmerge.IsConfig(path.Base(name)) {
			isChecked[dir] = true
			diags = append(diags, view.Diagnostics(dir)...)
		}
	}
	var errs []error
	isReported := map[string]bool{}
	for _, d := range diags {
		matters := d.Severity == hcl.DiagError || hclmerge.CodeOf(d) == hclmerge.CodeOutsideView
		if matters && !isReported[d.Error()] {
			isReported[d.Error()] = true
			errs = append(errs, d)
		}
	}
	return errors.Join(errs...)
}
