package main

import (
	"fmt"
	"os"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// stack is a generated stack: one JSON file, and no overrides.
func stack(resources int) shape { return shape{dirs: 1, files: 1, blocks: resources, json: true} }

func nativeView(dir string) error {
	return readAll(overlayfs.New(os.DirFS(dir), overlayfs.WithNative()))
}

// parseNative returns a side that parses the native view of a stack.
func parseNative(dir string) (side, error) {
	view := overlayfs.New(os.DirFS(dir), overlayfs.WithNative())
	if diags := view.Diagnostics("."); len(diags) > 0 {
		return nil, diags
	}
	text, err := view.ReadFile("part00000.tf.json.tf")
	return func(string) error {
		if _, diags := hclsyntax.ParseConfig(text, "", hcl.InitialPos); diags.HasErrors() {
			return diags
		}
		return nil
	}, err
}

func (b *bench) native() {
	small, _ := b.generate(stack(5000))
	big, _ := b.generate(stack(50_000))
	parse, err := parseNative(small)
	b.check(err)
	c := b.measure(trial{nativeView, small}, trial{parse, small}, trial{nativeView, big})
	ratio := c[0].seconds / c[1].seconds
	b.row("Converting a stack of 5,000 resources", fmt.Sprintf("%.2f times hclsyntax's parse of the result", ratio))
	b.tenfold("Converting ten times the resources", c[0], c[2])

	dir, _ := b.generate(large(100))
	c = b.measure(trial{nativeView, dir}, trial{coldView, dir})
	ratio = c[0].seconds / c[1].seconds
	b.row("The native view of only `.tf` files", fmt.Sprintf("%.2f times the default view", ratio))

	var worst float64
	for _, provider := range []string{"aws", "azurerm", "google", "oci"} {
		worst = max(worst, b.firstUse(provider))
	}
	b.row("The first use of a provider's shapes", fmt.Sprintf("%.1f ms for the slowest", worst*1e3))
}

func (b *bench) tenfold(work string, small, big cost) {
	time, memory := big.seconds/small.seconds, big.allocated/small.allocated
	b.row(work, fmt.Sprintf("%.1f times the time, and %.1f times the memory", time, memory))
}

// firstUseFlag makes the program time one merge that needs a provider's shapes.
const firstUseFlag = "-first-use"

// firstUse returns the median of that time in new processes, since each decodes
// the shapes only once.
func (b *bench) firstUse(provider string) float64 {
	seconds := make([]float64, 11)
	for i := range seconds {
		seconds[i] = b.inNewProcess(".", firstUseFlag, provider).seconds
	}
	return median(seconds)
}

func printFirstUse(provider string) {
	start := time.Now()
	_, _ = hclmerge.Merge(map[string][]byte{"main.tf.json": []byte(`{"provider": {"` + provider + `": {"a": {}}}}`)}, hclmerge.Options{Native: true})
	fmt.Print(time.Since(start).Seconds(), 0, 0, 0)
}
