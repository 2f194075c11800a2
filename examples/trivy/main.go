// Trivy scans a module with the Trivy library twice, as it is on disk and through
// the native view, and prints the findings side by side, with the overrides that cause them.
//
//	cd examples/trivy && go run . ../aws
package main

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/aquasecurity/trivy/pkg/iac/rego"
	"github.com/aquasecurity/trivy/pkg/iac/scanners/terraform"
	trivylog "github.com/aquasecurity/trivy/pkg/log"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func main() {
	dir := "../aws"
	if len(os.Args) > 1 {
		dir = os.Args[1]
	}
	trivylog.InitLogger(false, true)
	table, err := compare(context.Background(), dir)
	if err != nil {
		log.New(os.Stderr, "", 0).Fatal(err) // Trivy has silenced the standard logger.
	}
	fmt.Print(table)
}

func newScanner() *terraform.Scanner {
	return terraform.New(
		rego.WithEmbeddedPolicies(true),
		rego.WithEmbeddedLibraries(true),
		terraform.ScannerWithDownloadsAllowed(false),
		terraform.ScannerWithSkipCachedModules(true),
	)
}

// scan returns where each check fails. Of a view, it gives the places on disk, each
// followed by those of its causes that are elsewhere.
func scan(ctx context.Context, scanner *terraform.Scanner, fsys fs.FS) (map[string][]string, error) {
	results, err := scanner.ScanFS(ctx, fsys, ".")
	if err != nil {
		return nil, err
	}
	places := map[string][]string{}
	for _, result := range results.GetFailed() {
		at := hcl.Range{
			Filename: result.Range().GetLocalFilename(),
			Start:    hcl.Pos{Line: result.Range().GetStartLine()},
			End:      hcl.Pos{Line: result.Range().GetEndLine()},
		}
		var causes string
		if view, ok := fsys.(*overlayfs.FS); ok {
			if at, err = view.Origin(at); err != nil {
				return nil, err
			}
			for _, change := range view.Causes(".", at) {
				for _, used := range change.Used {
					if used.Filename != at.Filename || used.Start.Line != at.Start.Line {
						causes += fmt.Sprintf("<-%s:%d", used.Filename, used.Start.Line)
					}
				}
			}
		}
		check := result.Rule().ID + " " + result.Rule().Summary
		places[check] = append(places[check], fmt.Sprintf("%s:%d%s", at.Filename, at.Start.Line, causes))
	}
	return places, nil
}

func compare(ctx context.Context, dir string) (string, error) {
	disk := os.DirFS(dir)
	view := overlayfs.New(disk, overlayfs.WithNative())
	// Trivy would report a clean scan of a module that could not be merged.
	if err := view.Validate("."); err != nil {
		return "", err
	}
	scanner := newScanner()
	before, err := scan(ctx, scanner, disk)
	if err != nil {
		return "", err
	}
	after, err := scan(ctx, scanner, view)
	if err != nil {
		return "", err
	}

	const row = "%-80s  %-16v %v\n"
	table := fmt.Sprintf(row, "CHECK", "ON DISK", "IN THE VIEW<-CAUSE")
	checks := maps.Clone(before)
	maps.Copy(checks, after)
	for _, check := range slices.Sorted(maps.Keys(checks)) {
		table += fmt.Sprintf(row, check, fmt.Sprint(before[check]), after[check])
	}
	return table, nil
}
