package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func TestFalseFindingsGoAndTheMissedOneAppears(t *testing.T) {
	table, err := compare(t.Context(), "../aws")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		got = append(got, strings.Join(slices.Delete(fields, 1, len(fields)-2), " "))
	}
	want := []string{"AWS-0026 [override.tf:2] []", "AWS-0027 [override.tf:2] []", "AWS-0107 [] [main.tf:10<-override.tf:8]"}
	if !slices.Equal(got[1:], want) {
		t.Errorf("want %q in:\n%s", want, table)
	}
}

func TestAFindingIsAtItsOrigin(t *testing.T) {
	base, err := os.ReadFile("../aws/main.tf")
	if err != nil {
		t.Fatal(err)
	}
	places, err := scan(t.Context(), newScanner(), overlayfs.New(fstest.MapFS{
		"main.tf":     {Data: base},
		"override.tf": {Data: []byte("\nresource \"aws_kms_key\" \"ledger\" {\n  enable_key_rotation = false\n}\n")},
	}))
	if got := fmt.Sprint(places); err != nil || !strings.Contains(got, "[override.tf:3]") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAGeneratedStackIsScannedInFull(t *testing.T) {
	table, err := compare(t.Context(), "../stack")
	if err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`(?m)^AWS-0107 .* \[\] +\[cdk.tf.json:15\]$`).MatchString(table) {
		t.Errorf("want the open port found only through the view, at its line in the JSON:\n%s", table)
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
	scanner := newScanner()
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
