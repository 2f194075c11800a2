package overlayfs_test

import (
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tfoverlay/tfoverlay/fstest_util"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func viewWith(base fstest.MapFS, opts hclmerge.Options) *overlayfs.FS {
	return overlayfs.New(base, func(o *hclmerge.Options) { *o = opts })
}

func TestTheDialectDecidesWhichFilesAreInTheView(t *testing.T) {
	base := mapFS(map[string]string{
		"both/a.tf": "", "both/a.tofu": "", "both/b.tofu.json": "{}",
		"tofu/a.tofu": "", "tofu/b.tofu.json": "{}",
	})
	for name, c := range map[string]struct {
		opts hclmerge.Options
		want []string
	}{
		"none":              {hclmerge.Options{}, []string{"both/a.tf", "both/a.tofu", "both/b.tofu.json", "tofu/a.tofu", "tofu/b.tofu.json"}},
		"none, native":      {hclmerge.Options{Native: true}, []string{"both/a.tf", "both/a.tofu", "both/b.tofu.json", "tofu/a.tofu.tf", "tofu/b.tofu.json.tf"}},
		"Terraform":         {hclmerge.Options{Dialect: hclmerge.Terraform}, []string{"both/a.tf"}},
		"Terraform, native": {hclmerge.Options{Dialect: hclmerge.Terraform, Native: true}, []string{"both/a.tf"}},
		"OpenTofu":          {hclmerge.Options{Dialect: hclmerge.OpenTofu}, []string{"both/a.tofu", "both/b.tofu.json", "tofu/a.tofu", "tofu/b.tofu.json"}},
	} {
		t.Run(name, func(t *testing.T) {
			view := viewWith(base, c.opts)
			if diff := cmp.Diff(c.want, slices.Sorted(maps.Keys(contents(t, view)))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if c.opts.Dialect == 0 {
				wantCodes(t, view.Diagnostics("."), "both/a.tofu dialect-unset")
			} else {
				wantCodes(t, view.Diagnostics("."))
			}
			must(t, fstest_util.TestView(view, base))
		})
	}
}

func TestALateFileIsReportedIfItWouldHaveChangedTheView(t *testing.T) {
	for _, c := range []struct {
		first, late string
		opts        hclmerge.Options
		matters     bool
	}{
		{"main.tf", "main.tofu", hclmerge.Options{Dialect: hclmerge.OpenTofu}, true},
		{"main.tf", "main.tofu", hclmerge.Options{Dialect: hclmerge.Terraform}, true},
		{"main.tf", "main.tofu", hclmerge.Options{Native: true}, false},
		{"main.tofu", "b.tofu", hclmerge.Options{Native: true}, true},
		{"main.tofu", "b.tofu", hclmerge.Options{}, false},
		{"main.tofu", "b.tf", hclmerge.Options{Native: true}, true},
		{"main.tofu", "b.tf", hclmerge.Options{}, false},
	} {
		base := mapFS(map[string]string{c.first: ""})
		view := viewWith(base, c.opts)
		must(t, view.Validate("."))
		base[c.late] = &fstest.MapFile{}
		if got := codes(view.Diagnostics(".")); slices.Equal(got, []string{c.late + " unreadable"}) != c.matters {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestInstalledModulesOfATofuDirectoryAreChecked(t *testing.T) {
	view := overlayfs.New(mapFS(map[string]string{
		"main.tofu":                       `module "m" { source = "./new" }`,
		".terraform/modules/modules.json": `{"Modules": [{"Key": "m", "Source": "./old", "Dir": "old"}]}`,
	}))
	wantCodes(t, view.Diagnostics("."), "main.tofu stale-module")
}

// OpenTofu replaces a variable's "deprecated", and Terraform ignores it in an override.
func TestTofuFilesAloneMergeByOpenTofusRules(t *testing.T) {
	const merged = "variable \"a\" {\n  deprecated = \"override\"\n}\n"
	view := overlayfs.New(mapFS(map[string]string{"main.tofu": "variable \"a\" {\n  deprecated = \"base\"\n}\n", "override.tofu": merged}))
	wantContents(t, view, map[string]string{"main.tofu": merged})
	wantCodes(t, view.Diagnostics("."))
}
