package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/aquasecurity/trivy/pkg/iac/scan"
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

// Scan has Trivy scan the modules under dir, with their overrides merged.
func Scan(ctx context.Context, scanner *terraform.Scanner, dir string) (findings []Finding, err error) {
	view := overlayfs.New(os.DirFS(dir), overlayfs.WithNative())
	for _, d := range view.Diagnostics(".") {
		// Trivy reports a clean scan of what it cannot parse, and of a module that it cannot reach.
		if d.Severity == hcl.DiagError || hclmerge.CodeOf(d) == hclmerge.CodeOutsideView {
			err = errors.Join(err, d)
		}
	}
	// Its file() reads only from a mapfs.
	files := mapfs.New()
	err = errors.Join(err, fs.WalkDir(view, ".", func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case e.IsDir():
			return files.MkdirAll(name, 0o700)
		case !hclmerge.IsConfig(e.Name()):
			return files.WriteFile(name, filepath.Join(dir, name)) // That is read only if it is needed.
		}
		text, err := view.ReadFile(name)
		return errors.Join(err, files.WriteVirtualFile(name, text, 0o600))
	}))
	if err != nil {
		return nil, err
	}
	results, err := scanner.ScanFS(ctx, files, ".")
	for _, result := range results.GetFailed() {
		r := result.Range()
		f := Finding{Result: result, At: hcl.Range{Filename: r.GetFilename(), Start: hcl.Pos{Line: r.GetStartLine()}, End: hcl.Pos{Line: r.GetEndLine()}}}
		// A module that Trivy has downloaded has a main.tf of its own, in another file system.
		inView := f.At
		inView.Filename = r.GetLocalFilename()
		if origin, err := view.Origin(inView); err == nil && r.GetFS() == fs.FS(files) {
			f.At, f.Causes = origin, view.Causes(".", origin)
		}
		findings = append(findings, f)
	}
	return findings, err
}
