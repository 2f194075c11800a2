package overlayfs_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// These tests are of the view with no option, which must not let a scanner find less than on disk.

func TestNativeTextStaysNative(t *testing.T) {
	files := mapFS(map[string]string{
		"data.tf.json": `{"data": {"a_b": {"c": {}}}}`, "provider.tf.json": `{"provider": {"a": {}}}`, "resource.tf.json": `{"resource": {"a_b": {"c": {}}}}`,
		"by-json.tf.json": `{"resource": {"a_b": {"d": {}}}}`, "empty.tf.json": `{"resource": {"a_b": {"e": {}}}}`, "variable.tf.json": `{"variable": {"v": {}}}`,
		"override.tf":      "data a_b c { x = 1 }\nprovider a { x = 1 }\nresource a_b c { x = 1 }\nresource a_b e {}\nvariable v { default = 1 }\n",
		"override.tf.json": `{"resource": {"a_b": {"d": {"x": 1}}}}`,
	})
	const want = "by-json.tf.json data.tf.json.tf empty.tf.json provider.tf.json.tf resource.tf.json.tf variable.tf.json"
	names := func(view *overlayfs.FS) string { return strings.Join(slices.Sorted(maps.Keys(contents(t, view))), " ") }
	if got := names(overlayfs.New(files)); got != want {
		t.Errorf("the default view has %s", got)
	}
	if got := names(overlayfs.New(files, overlayfs.WithOriginalSyntax())); got != strings.ReplaceAll(want, ".json.tf", ".json") {
		t.Errorf("with the original syntax, it has %s", got)
	}
}

func TestAFaultAnywhereInAPrimaryThatHasOverrides(t *testing.T) {
	for fault, code := range map[string]string{"locals { b = = 1 }": "syntax", "resorce a b {}": "unknown-block", "stray = 1": "unknown-block", "variable {}": "unknown-block"} {
		view := overlayfs.New(mapFS(map[string]string{"main.tf": local("a", "") + fault, "other.tf": fault, "override.tf": local("a", "over")}))
		wantCodes(t, view.Diagnostics("."), "main.tf "+code)
	}
	view := overlayfs.New(mapFS(map[string]string{"main.tf.json": `{"locals": {"a": 1}, "resorce": {}}`, "override.tf": local("a", "over")}))
	wantCodes(t, view.Diagnostics("."), "main.tf.json unknown-block")
}

func TestDiagnosticsFollowCalls(t *testing.T) {
	view := overlayfs.New(mapFS(map[string]string{
		"env/main.tf":           "module a { source = \"./.lib\" }\nmodule b { source = \"../lib\" }\nmodule c { source = \"../../far\" }\n",
		"env/.lib/override.tf":  "{",
		"env/.idle/override.tf": "{",
		"lib/main.tf":           `module d { source = "../deep" }`,
		"deep/override.tf":      "{",
	}))
	diags := view.Diagnostics("env")
	wantCodes(t, diags, "deep/override.tf syntax", "env/main.tf outside-view", "env/.lib/override.tf syntax")
	if len(diags.Errs()) != 2 {
		t.Errorf("want only a warning for the call that leaves the view: %v", diags.Errs())
	}
}

func TestOurOwnMethodsTakeAnySpellingOfAPath(t *testing.T) {
	view := overlayfs.New(mapFS(map[string]string{"x/main.tf": local("a", "base"), "x/override.tf": local("a", "over")}))
	for _, root := range []string{"x", "./x", "x/", "/x"} {
		sources, err := view.Sources(root + "/main.tf")
		causes := view.Causes(root, hcl.Range{Filename: root + "/main.tf"})
		if err != nil || view.Validate(root) != nil || len(sources) != 2 || len(view.Explain(root)) != 1 || len(causes) != 1 {
			t.Errorf("%s: got %v, %q and %v", root, err, sources, causes)
		}
		if _, err := view.ReadDir(root); (err == nil) != (root == "x") {
			t.Errorf("ReadDir(%q) gives %v", root, err)
		}
	}
}

func TestADirectoryThatOnlyStoresOverridesHasOneWarning(t *testing.T) {
	view := overlayfs.New(mapFS(map[string]string{"a_override.tf": local("a", ""), "b_override.tf": "variable b {}\nvariable c {}\n"}))
	wantCodes(t, view.Diagnostics("."), "a_override.tf missing-base")
	must(t, view.Validate("."))
}

func TestADefaultThatTfvarsBeat(t *testing.T) {
	view := overlayfs.New(mapFS(map[string]string{
		"main.tf": "variable a {}\nvariable b {}\nvariable c {}\n", "override.tf": "variable a { default = 1 }\nvariable b { default = 1 }\nvariable c { default = 1 }\n",
		"terraform.tfvars": "\ufeffa = \"secret\"\r\nb = 2\r\n", "a.auto.tfvars.json": "{\n\"b\": 3}", "other.tfvars": "c = 2\n",
	}))
	diags := view.Diagnostics(".")
	wantCodes(t, diags, "override.tf no-effect", "override.tf no-effect")
	if len(diags) == 2 && (!strings.HasPrefix(diags[0].Detail, "terraform.tfvars:1 ") || !strings.HasPrefix(diags[1].Detail, "a.auto.tfvars.json:2 ")) {
		t.Errorf("got %v and %v", diags[0], diags[1])
	}
}

// Of an installed module, only the errors that bear on a scan are reported. A local one is the user's to fix.
func TestACalledLocalModuleIsTheUsersOwn(t *testing.T) {
	view := overlayfs.New(mapFS(map[string]string{
		"app/main.tf":     `module "m" { source = "../lib" }`,
		"lib/main.tf":     `variable "a" {}`,
		"lib/override.tf": `variable "b" {}`,
	}))
	wantCodes(t, view.Diagnostics("app"), "lib/override.tf missing-base")
}
