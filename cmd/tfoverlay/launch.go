package main

import (
	"fmt"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/bypass"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner/known"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/standin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// launch runs a launcher, which is any command that is not a scanner. It runs on the disk, with a stand-in
// for each scanner. launch returns an error for each scanner that bypasses its stand-in and reads an override.
func (r *runner) launch(argv []string, cwd, temp string) (hcl.Diagnostics, error) {
	names := known.Scanners.Names(r.Scanners)
	standIns, err := standin.Make(filepath.Join(temp, "bin"), names, r.Settings)
	if err != nil {
		return nil, disk.About("cannot make the stand-ins", err)
	}
	lookout := bypass.Lookout{Names: names, Scanners: known.Scanners, StandIns: standIns, Source: r.sourceFor, Dir: cwd}
	finish := lookout.Start()
	err = r.runOnDisk(argv, "PATH="+standIns.Path())
	diags := finish()
	if err != nil {
		return nil, err
	}
	r.scanned, err = standIns.Outcome()
	if r.scanned || err != nil {
		return diags, err
	}
	return append(diags, diagnostic.New(hclmerge.CodeNoScanner, fmt.Sprintf("Nothing that %s started has read the view. "+
		"If it is a scanner itself, or starts one that tfoverlay does not know, name that with --scanner. "+
		"A scanner that is called by its full path, or in a container, reads the disk.", argv[0]))), nil
}
