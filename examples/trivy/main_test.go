package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/aquasecurity/trivy/pkg/iac/scanners/terraform"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// scanner is shared, since it takes seconds to load its checks.
var scanner = sync.OnceValue(func() *terraform.Scanner { return NewScanner() })

func write(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

// wantFindings compares those of one check.
func wantFindings(t *testing.T, dir, check string, want ...string) {
	t.Helper()
	findings, err := Scan(t.Context(), scanner(), os.DirFS(dir))
	var got []string
	for _, f := range findings {
		if place, ok := strings.CutPrefix(f.String(), check+" "); ok {
			got = append(got, place)
		}
	}
	slices.Sort(got)
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func volume(encrypted string) string {
	return "resource \"aws_ebs_volume\" \"v\" {\n  encrypted = " + encrypted + "\n}\n"
}

func TestFalseFindingsGoAndTheMissedOneAppears(t *testing.T) {
	wantFindings(t, "../aws", "AWS-0026")
	wantFindings(t, "../aws", "AWS-0107", "main.tf:10 <- var.operator_ranges.default")
}

func TestAGeneratedStackIsScannedInFull(t *testing.T) {
	wantFindings(t, "../stack", "AWS-0107", "cdk.tf.json:15")
}

func TestFileReadsTheDisk(t *testing.T) {
	dir := write(t, map[string]string{"main.tf": volume("true"), "override.tf": volume(`jsondecode(file("data/flag.json"))`), "data/flag.json": "false"})
	wantFindings(t, dir, "AWS-0026", "override.tf:2 <- aws_ebs_volume.v.encrypted")
	dir = write(t, map[string]string{"main.tf": volume(`jsondecode(file("flag.json"))`), "flag.json": "true"})
	wantFindings(t, dir, "AWS-0026")
}

func TestADownloadedModuleIsNotTakenForTheRoot(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs git")
	}
	remote := write(t, map[string]string{"main.tf": volume("false"), "only-here.tf": strings.Replace(volume("false"), `"v"`, `"w"`, 1)})
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm one"} {
		if err := exec.Command("git", append([]string{"-C", remote}, strings.Fields(args)...)...).Run(); err != nil {
			t.Fatal(err)
		}
	}
	source := "git::file://" + filepath.ToSlash(remote)
	dir := write(t, map[string]string{"main.tf": volume("false") + fmt.Sprintf("module \"m\" {\n  source = %q\n}\n", source), "override.tf": volume("true")})
	shown := path.Clean(source)
	wantFindings(t, dir, "AWS-0026", shown+"/main.tf:2", shown+"/only-here.tf:2")
}

func TestWhatTrivyWouldPassOverIsAnError(t *testing.T) {
	for why, files := range map[string]map[string]string{
		"a fault beside the base":       {"main.tf": volume("true") + "locals { a = = 1 }\n", "override.tf": volume("false")},
		"a waiver on the base":          {"main.tf": "#trivy:ignore:AWS-0026\n" + volume("true"), "override.tf": volume("false")},
		"a broken override in a module": {"main.tf": `module "m" { source = "./.lib" }`, ".lib/main.tf": "", ".lib/override.tf": "{"},
		"a module out of reach":         {"main.tf": `module "m" { source = "../lib" }`},
	} {
		if _, err := Scan(t.Context(), scanner(), os.DirFS(write(t, files))); err == nil {
			t.Errorf("%s is no error", why)
		}
	}
}

func TestAnErrorComesWithTheFindingsOfOtherModules(t *testing.T) {
	dir := write(t, map[string]string{"app/main.tf": volume("true"), "app/override.tf": volume("false"), "test/bad/override.tf": "{"})
	var out strings.Builder
	err := run(t.Context(), &out, dir)
	if err == nil || !strings.Contains(err.Error(), "test/bad/override.tf") || !strings.Contains(out.String(), "AWS-0026 app/override.tf:2") {
		t.Errorf("got %v, and:\n%s", err, &out)
	}
}

func TestAZipFileInADialect(t *testing.T) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	modules := fstest.MapFS{"main.tf": {Data: []byte(volume("true"))}, "override.tofu": {Data: []byte(volume("false"))}}
	if err := errors.Join(w.AddFS(modules), w.Close()); err != nil {
		t.Fatal(err)
	}
	upload, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	if err != nil {
		t.Fatal(err)
	}
	for dialect, want := range map[hclmerge.Dialect]bool{hclmerge.Terraform: false, hclmerge.OpenTofu: true} {
		findings, err := Scan(t.Context(), scanner(), upload, overlayfs.WithDialect(dialect))
		if got := strings.Contains(fmt.Sprint(findings), "AWS-0026 override.tofu:2"); got != want || err != nil {
			t.Errorf("%v: got %v, %v", dialect, findings, err)
		}
	}
}

// BenchmarkOverhead scans a module with no overrides, unwrapped and through a new
// view by turns, and reports the ratio of the median times.
func BenchmarkOverhead(b *testing.B) {
	const files = 20
	base, err := os.ReadFile("../aws/main.tf")
	dir := b.TempDir()
	for i := 0; i < files && err == nil; i++ {
		renamed := strings.NewReplacer("ledger", fmt.Sprint("ledger", i), "bastion", fmt.Sprint("bastion", i)).Replace(string(base))
		err = os.WriteFile(filepath.Join(dir, fmt.Sprint("part", i, ".tf")), []byte(renamed), 0o666)
	}
	if err != nil {
		b.Fatal(err)
	}
	scanner := NewScanner()
	var times [2][]time.Duration
	for turn := 0; b.Loop(); turn++ {
		sides := []fs.FS{os.DirFS(dir), overlayfs.New(os.DirFS(dir))}
		for i := range sides {
			side, start := (i+turn)%2, time.Now()
			if _, err := scanner.ScanFS(b.Context(), sides[side], "."); err != nil {
				b.Fatal(err)
			}
			times[side] = append(times[side], time.Since(start))
		}
	}
	median := func(side int) float64 { slices.Sort(times[side]); return times[side][len(times[side])/2].Seconds() }
	b.ReportMetric(median(1)/median(0), "view/unwrapped")
}
