package overlayfs_test

import (
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfoverlay/tfoverlay/fstest_util"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata/cases")

// A testCase is a file in testdata/cases, whose README gives the format.
type testCase struct {
	name, path string
	archive    *txtar.Archive
	settings   map[string]string
	disk       map[string][]byte
	schemas    *hclmerge.Schemas
}

var (
	setting = regexp.MustCompile(`(?m)^(only|needs|engine|says|code|compare|view): (.*)$`)
	decoder = strings.NewReplacer("␍", "\r", "⟨BOM⟩", "\ufeff", "∎\n", "")
	encoder = strings.NewReplacer("\r", "␍", "\ufeff", "⟨BOM⟩")

	dialects = map[string]hclmerge.Dialect{"terraform": hclmerge.Terraform, "opentofu": hclmerge.OpenTofu}
)

func loadCases(tb testing.TB) (cases []*testCase) {
	tb.Helper()
	paths, _ := filepath.Glob("testdata/cases/*.txtar")
	if len(paths) == 0 {
		tb.Fatal("no cases")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(tb, err)
		c := &testCase{strings.TrimSuffix(filepath.Base(path), ".txtar"), path, archive, map[string]string{}, map[string][]byte{}, nil}
		for _, match := range setting.FindAllStringSubmatch(string(archive.Comment), -1) {
			c.settings[match[1]] = match[2]
		}
		for _, f := range archive.Files {
			if name, ok := strings.CutPrefix(f.Name, "disk/"); ok {
				c.disk[name] = []byte(decoder.Replace(string(f.Data)))
			} else if f.Name == "schemas.json" {
				c.schemas, err = hclmerge.ParseSchemas(f.Data)
				must(tb, err)
			}
		}
		cases = append(cases, c)
	}
	return cases
}

func (c *testCase) dialects() []string {
	if only := c.settings["only"]; only != "" {
		return []string{only}
	}
	return []string{"terraform", "opentofu"}
}

// views has the options for each kind of view, by the name that a case gives it.
var views = map[string]hclmerge.Options{"original": {OriginalSyntax: true}, "default": {}, "native": {Native: true}}

func (c *testCase) options(dialect, view string) hclmerge.Options {
	opts := views[view]
	opts.Dialect, opts.Schemas = dialects[dialect], c.schemas
	return opts
}

func (c *testCase) viewOf(dialect, view string) *overlayfs.FS {
	syntax := map[string]overlayfs.Option{"original": overlayfs.WithOriginalSyntax(), "native": overlayfs.WithNative()}[view]
	return overlayfs.New(mapFS(c.disk), overlayfs.WithDialect(dialects[dialect]), overlayfs.WithSchemas(c.schemas), syntax)
}

// check tests a view as a file system and against Merge, and describes it.
func (c *testCase) check(t *testing.T, dialect, kind string) []txtar.File {
	t.Helper()
	view := c.viewOf(dialect, kind)
	must(t, fstest_util.TestView(view, mapFS(c.disk)))
	sections := c.results(contents(t, view), view.Diagnostics("."))
	eager := c.results(hclmerge.Merge(c.disk, c.options(dialect, kind)))
	if diff := cmp.Diff(sections, eager); diff != "" {
		t.Errorf("Merge differs from the view (-view +Merge):\n%s", diff)
	}
	return sections
}

// results returns the sections that describe a view.
func (c *testCase) results(view map[string][]byte, diags hcl.Diagnostics) (sections []txtar.File) {
	for _, name := range slices.Sorted(maps.Keys(view)) {
		if disk, ok := c.disk[name]; !ok || !bytes.Equal(disk, view[name]) {
			text := encoder.Replace(string(view[name]))
			if text != "" && !strings.HasSuffix(text, "\n") {
				text += "∎\n"
			}
			sections = append(sections, txtar.File{Name: "view/" + name, Data: []byte(text)})
		}
	}
	var hidden, report []byte
	for _, name := range slices.Sorted(maps.Keys(c.disk)) {
		if _, ok := view[name]; !ok {
			hidden = fmt.Appendln(hidden, name)
		}
	}
	for _, d := range diags {
		severity := map[hcl.DiagnosticSeverity]string{hcl.DiagError: "error", hcl.DiagWarning: "warning"}[d.Severity]
		detail := strings.NewReplacer("Terraform ignores", "The engine ignores", "OpenTofu ignores", "The engine ignores",
			"Terraform refuses", "The engine refuses", "OpenTofu refuses", "The engine refuses",
			"Terraform fills", "The engine fills", "OpenTofu fills", "The engine fills").Replace(d.Detail)
		report = fmt.Appendf(report, "%s: %s %s: %s\n", d.Subject, severity, hclmerge.CodeOf(d), detail)
	}
	return append(sections, txtar.File{Name: "hidden", Data: hidden}, txtar.File{Name: "diagnostics", Data: report})
}

func TestCases(t *testing.T) {
	for _, c := range loadCases(t) {
		t.Run(c.name, func(t *testing.T) {
			got := &txtar.Archive{Comment: c.archive.Comment}
			for _, f := range c.archive.Files {
				if strings.HasPrefix(f.Name, "disk/") || f.Name == "schemas.json" {
					got.Files = append(got.Files, f)
				}
			}
			var first []txtar.File
			for i, dialect := range c.dialects() {
				shown := c.settings["view"]
				if shown == "" {
					shown = "original"
				}
				var sections []txtar.File
				for kind := range views {
					if checked := c.check(t, dialect, kind); kind == shown {
						sections = checked
					}
				}
				sections = append(sections, txtar.File{Name: "explain", Data: []byte(explained(c.viewOf(dialect, shown).Explain(".")))})
				if i == 0 {
					first, got.Files = sections, append(got.Files, sections...)
				} else if !cmp.Equal(first, sections) {
					for _, f := range sections {
						got.Files = append(got.Files, txtar.File{Name: dialect + "/" + f.Name, Data: f.Data})
					}
				}
			}
			if *update {
				must(t, os.WriteFile(c.path, txtar.Format(got), 0o666))
			} else if diff := cmp.Diff(string(txtar.Format(c.archive)), string(txtar.Format(got))); diff != "" {
				t.Errorf("(-want +got), which -update would accept:\n%s", diff)
			}
		})
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func mapFS[Text string | []byte](files map[string]Text) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	return fsys
}

// contents returns every file in fsys.
func contents(tb testing.TB, fsys fs.FS) map[string][]byte {
	tb.Helper()
	files := map[string][]byte{}
	must(tb, fs.WalkDir(fsys, ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			files[name], err = fs.ReadFile(fsys, name)
		}
		return err
	}))
	return files
}
