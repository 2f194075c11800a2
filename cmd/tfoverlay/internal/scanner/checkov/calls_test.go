package checkov

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
)

// Each @ marks where the suffix belongs.
func TestRenameCalls(t *testing.T) {
	for _, marked := range []string{
		`module "a@" {}`,
		"\uFEFFmodule /* é */ a@ {\r\n  b = module.a@[0].id\r\n}\r\n",
		`x = "module.a is ${module.a@.id}" # module.a`,
		"x = <<-E\n  module a ${module.a@.id}\n  E\n",
		"x = (module\n.a@)",
		`x = [module.ab, module.b.a, var.module.a, { module = "a" }]`,
		`resource "module" "a" {}`,
		`module "a@" { oops`,
	} {
		text := strings.ReplaceAll(marked, "@", "")
		if got := string(renameCalls([]byte(text), map[string]bool{"a": true}, "@")); got != marked {
			t.Errorf("got %q, want %q", got, marked)
		}
	}
}

func TestOnlyCallsThatShareANameAreRenamed(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"a/main.tf": {Data: []byte("module shared {}\nmodule own {}\n")},
		"b/main.tf": {Data: []byte("module shared {}\n")},
	}); err != nil {
		t.Fatal(err)
	}
	renamedFor := func(args string) (texts []string) {
		root := disk.Root(dir)
		planned, err := twin.New(plan.Source{Root: root, Disk: os.DirFS(root)}, scanner.Read(Scanner{}, strings.Fields("checkov -d . "+args), dir))
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range (Scanner{}).PrepareTwin(planned) {
			texts = append(texts, string(text))
		}
		slices.Sort(texts)
		return texts
	}
	want := []string{"module shared_tfoverlay1 {}\nmodule own {}\n", "module shared_tfoverlay2 {}\n"}
	if got := renamedFor(""); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	// A baseline and a plan match calls by their names.
	for _, args := range []string{"--baseline b.json", "--repo-root-for-plan-enrichment ."} {
		if got := renamedFor(args); got != nil {
			t.Errorf("with %s, got %q", args, got)
		}
	}
}
