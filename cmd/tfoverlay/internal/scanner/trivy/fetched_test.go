package trivy

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
)

func TestWhereTrivyKeepsAModule(t *testing.T) {
	whole, _ := placeInCache("git::https://example.com/a.git?ref=v//1", "")
	entry, dir := placeInCache("git::https://example.com/a.git//modules/b?ref=v//1", "")
	if _, root := placeInCache("git::file:///a/b", ""); entry != whole || dir != "modules/b" || root != "" {
		t.Errorf("got %s and %s, with the directories %q and %q", whole, entry, dir, root)
	}
}

func TestAFetchedModuleWithOverridesIsAnErrorAndIsNotShared(t *testing.T) {
	dir, temp, shared := t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", shared)
	t.Setenv("TMP", shared)
	entryOf := func(source string) string {
		entry, _ := placeInCache(source, "")
		return path.Join(cacheDir, entry)
	}
	write := func(dir string, files fstest.MapFS) {
		if err := os.CopyFS(dir, files); err != nil {
			t.Fatal(err)
		}
	}
	write(dir, fstest.MapFS{"main.tf": {Data: []byte("module plain { source = \"a/plain/x\" }\nmodule outer { source = \"a/outer/x\" }\n")}})
	root := disk.Root(dir)
	planned, err := twin.New(plan.Source{Root: root, Disk: os.DirFS(root)}, scanner.Read(Scanner{}, []string{"trivy", "config", "."}, dir))
	if err != nil {
		t.Fatal(err)
	}
	c := newCache(planned, &exec.Cmd{}, temp)
	write(temp, fstest.MapFS{
		entryOf("a/plain/x") + "/main.tf":     {},
		entryOf("a/outer/x") + "/main.tf":     {Data: []byte(`module inner { source = "a/inner/x" }`)},
		entryOf("a/inner/x") + "/override.tf": {},
	})
	if diags := c.finish(); len(diags) != 1 || !strings.Contains(diags[0].Detail, `"outer"`) {
		t.Errorf("got %v", diags)
	}
	for source, want := range map[string]bool{"a/plain/x": true, "a/inner/x": false} {
		if _, err := os.Stat(filepath.Join(shared, entryOf(source))); (err == nil) != want {
			t.Errorf("%s in the shared cache: %v", source, err)
		}
	}
}
