package overlayfs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/spf13/afero"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// addressesOf returns those of some changes, each after its directory unless that is top.
func addressesOf(changes []hclmerge.Change, top string) string {
	var words []string
	for _, c := range changes {
		dir, _ := filepath.Rel(top, c.Dir)
		words = append(words, strings.TrimPrefix(filepath.ToSlash(dir)+":"+c.Address, ".:"))
	}
	return strings.Join(words, " ")
}

func onLines(name string, start, end int) hcl.Range {
	return hcl.Range{Filename: name, Start: hcl.Pos{Line: start}, End: hcl.Pos{Line: end}}
}

// linesWith returns the lines that a place in testdata/causes names.
func linesWith(t *testing.T, name string, text []byte, place string) hcl.Range {
	t.Helper()
	lines := strings.Split(string(text), "\n")
	find := func(from int, part string) int {
		i := slices.IndexFunc(lines[from:], func(line string) bool { return strings.Contains(line, part) })
		if i < 0 {
			t.Fatalf("%s lacks %q", name, part)
		}
		return from + i
	}
	first, last, _ := strings.Cut(place, " .. ")
	start := find(0, first)
	return onLines(name, start+1, find(start, last)+1)
}

// TestCauses runs the cases in testdata/causes, whose README gives the format.
func TestCauses(t *testing.T) {
	paths, _ := filepath.Glob("testdata/causes/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			must(t, err)
			checkCauses(t, archive)
		})
	}
}

func checkCauses(t *testing.T, archive *txtar.Archive) {
	settings := map[string]string{"root": "."}
	for _, match := range regexp.MustCompile(`(?m)^(root|dialect): (.*)$`).FindAllStringSubmatch(string(archive.Comment), -1) {
		settings[match[1]] = match[2]
	}
	disk := map[string][]byte{}
	for _, f := range archive.Files {
		disk[f.Name] = f.Data
	}
	top, root, dialect := t.TempDir(), settings["root"], overlayfs.WithDialect(dialects[settings["dialect"]])
	must(t, os.CopyFS(top, mapFS(disk)))
	view, native := overlayfs.New(mapFS(disk), dialect), overlayfs.New(mapFS(disk), dialect, overlayfs.WithNative())
	onDisk := overlayfs.NewAfero(afero.NewOsFs(), dialect)

	for line := range strings.Lines(string(disk["want"])) {
		fields := strings.Split(line, "|")
		name, want := strings.TrimSpace(fields[0]), strings.TrimSpace(fields[2])
		at := linesWith(t, name, disk[name], strings.TrimSpace(fields[1]))
		absolute := at
		absolute.Filename = filepath.Join(top, name)
		for form, got := range map[string]string{
			"FS":          addressesOf(view.Causes(root, at), "."),
			"native view": addressesOf(native.Causes(root, at), "."),
			"Afero":       addressesOf(onDisk.Causes(filepath.Join(top, root), absolute), top),
		} {
			if got != want {
				t.Errorf("%s, %s:%s\n got: %s\nwant: %s", form, name, fields[1], got, want)
			}
		}
	}
}

func twoLocals() map[string][]byte {
	return map[string][]byte{
		"infra/main.tf":     []byte("locals {\n  a = 1\n  b = 1\n}\noutput \"o\" { value = local.a }\n"),
		"infra/one.tf.json": []byte(`{"locals": {"c": "${local.a}", "d": "${local.b}"}}`),
		"infra/override.tf": []byte("locals {\n  a = 2\n  b = 2\n}\n"),
	}
}

func TestCausesTakesEachKindOfRange(t *testing.T) {
	view := overlayfs.New(mapFS(twoLocals()))
	const main, json = "infra/main.tf", "infra/one.tf.json"
	for _, c := range []struct {
		at   hcl.Range
		want string
	}{
		{hcl.Range{Filename: json, Start: hcl.Pos{Line: 1, Column: 19}, End: hcl.Pos{Line: 1, Column: 25}}, "local.a"},
		{hcl.Range{Filename: json, Start: hcl.Pos{Byte: 40}, End: hcl.Pos{Byte: 42}}, "local.b"},
		{hcl.Range{Filename: main, Start: hcl.Pos{Line: 3, Column: 3}}, "local.b"},
		{onLines(json, 1, 1), "local.a local.b"},
		{hcl.Range{Filename: json}, "local.a local.b"},
		{onLines("./"+main, 2, 0), "local.a"},
		{onLines("/"+main, 5, 99), "local.a"},
		{onLines(main, 3, 2), "local.b"},
		{onLines(main, 99, 99), ""},
		{onLines(main, -1, -1), ""},
		{onLines("infra/missing.tf", 1, 1), ""},
		{onLines("missing/main.tf", 1, 1), ""},
		{onLines("../main.tf", 1, 1), ""},
		{onLines("", 1, 1), ""},
	} {
		if got := addressesOf(view.Causes(".", c.at), "infra"); got != c.want {
			t.Errorf("%#v: got %q, want %q", c.at, got, c.want)
		}
	}
}

func TestCausesAreAsExplainGivesThem(t *testing.T) {
	view := overlayfs.New(mapFS(twoLocals()))
	fsys, err := view.Sub("infra")
	must(t, err)
	sub, _ := fsys.(*overlayfs.FS)
	sub.Causes(".", onLines("main.tf", 2, 2))[0].Used[0].Filename = "A caller may change its own result."
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if diff := cmp.Diff(sub.Explain("."), sub.Causes(".", onLines("main.tf", 1, 1))); diff != "" {
				t.Errorf("in a Sub (-Explain +Causes):\n%s", diff)
			}
			if diff := cmp.Diff(view.Explain("."), view.Causes(".", onLines("infra/main.tf", 1, 1))); diff != "" {
				t.Errorf("(-Explain +Causes):\n%s", diff)
			}
		})
	}
	wg.Wait()
}

func TestCausesStayWithinASub(t *testing.T) {
	disk := map[string][]byte{
		"live/main.tf":       []byte("module \"m\" { source = \"../shared\" }\nlocals { a = module.m.o }\n"),
		"shared/main.tf":     []byte("output \"o\" { value = 1 }\n"),
		"shared/override.tf": []byte("output \"o\" { value = 2 }\n"),
	}
	view := overlayfs.New(mapFS(disk))
	if got := addressesOf(view.Causes("live", onLines("live/main.tf", 2, 2)), "."); got != "shared:output.o.value" {
		t.Errorf("the whole view has %q", got)
	}
	fsys, err := view.Sub("live")
	must(t, err)
	if sub, _ := fsys.(*overlayfs.FS); sub.Causes(".", onLines("main.tf", 2, 2)) != nil {
		t.Error("a Sub names a change outside it")
	}
}

func TestCausesKnowADirectoryByAnyName(t *testing.T) {
	top := t.TempDir()
	must(t, os.CopyFS(top, mapFS(map[string][]byte{
		"main.tf":      []byte("module \"m\" { source = \"./link\" }\n"),
		"override.tf":  []byte("module \"m\" { size = 1 }\n"),
		"real/main.tf": []byte("locals { a = var.size }\nvariable \"size\" {}\n"),
	})))
	if err := os.Symlink("real", filepath.Join(top, "link")); err != nil {
		t.Skip("needs links:", err)
	}
	view := overlayfs.New(os.DirFS(top))
	for _, name := range []string{"real/main.tf", "link/main.tf"} {
		if got := addressesOf(view.Causes(".", onLines(name, 1, 1)), "."); got != "module.m.size" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

// Each local refers to the next one twice, so there are 2^n ways to the last.
func TestCausesFollowALongChainOnce(t *testing.T) {
	const n = 3000
	var text, overrides strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "locals { l%d = [local.l%d, local.l%[2]d, local.o%d] }\n", i, i+1, i%100)
	}
	for i := range 100 {
		fmt.Fprintf(&text, "locals { o%d = 1 }\n", i)
		fmt.Fprintf(&overrides, "locals { o%d = 2 }\n", i)
	}
	view := overlayfs.New(mapFS(map[string][]byte{"main.tf": []byte(text.String()), "override.tf": []byte(overrides.String())}))
	for line, want := range map[int]int{1: 100, n - 69: 70, n: 1} {
		if got := len(view.Causes(".", onLines("main.tf", line, line))); got != want {
			t.Errorf("line %d has %d causes, want %d", line, got, want)
		}
	}
}

// In the view of each case of the merge, the text of each change leads to that change.
func TestEachChangeIsACauseOfItsOwnText(t *testing.T) {
	for _, c := range loadCases(t) {
		for _, dialect := range c.dialects() {
			view := c.viewOf(dialect, "default")
			for _, change := range view.Explain(".") {
				if change.Same || !slices.ContainsFunc(change.Used, func(r hcl.Range) bool { return hclmerge.IsOverride(filepath.Base(r.Filename)) }) {
					continue
				}
				for _, at := range slices.Concat(change.Used, change.Unused) {
					isOwn := func(cause hclmerge.Change) bool { return cause.Address == change.Address }
					isBase := slices.Contains(change.Used, at) && !hclmerge.IsOverride(filepath.Base(at.Filename))
					if !isBase && !slices.ContainsFunc(view.Causes(".", at), isOwn) {
						t.Errorf("%s, %s: %s is no cause of %s", c.name, dialect, change.Address, at)
					}
				}
			}
		}
	}
}
