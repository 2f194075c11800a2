package overlayfs_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/go-multierror"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/fstest_util"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func local(name, value string) string { return fmt.Sprintf("locals {\n  %s = %q\n}\n", name, value) }

// sample is a small tree, and sampleView its view.
var (
	sample = map[string]string{
		"README.md":                          "text",
		"a.tf":                               local("a", "base"),
		"b.tf":                               local("b", "base"),
		"main.tf":                            local("m", "base"),
		"override.tf":                        local("a", "override") + "provider \"p\" {\n}\n",
		"only/override.tf.json":              `{"provider": {"p": {}}}`,
		"plain/main.tf":                      local("a", "base"),
		".terraform/modules/m/main.tf":       local("a", "base"),
		".terraform/modules/m/x_override.tf": local("a", "module"),
	}
	sampleView = map[string]string{
		"README.md":                    "text",
		"a.tf":                         local("a", "override"),
		"b.tf":                         local("b", "base"),
		"main.tf":                      local("m", "base") + "\nprovider \"p\" {\n}\n",
		"only/main.tf":                 "provider \"p\" {}\n",
		"plain/main.tf":                local("a", "base"),
		".terraform/modules/m/main.tf": local("a", "module"),
	}
)

func onDisk(tb testing.TB, files map[string]string) string {
	tb.Helper()
	dir := tb.TempDir()
	must(tb, os.CopyFS(dir, mapFS(files)))
	return dir
}

func wantContents(t *testing.T, fsys fs.FS, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for name, text := range contents(t, fsys) {
		got[name] = string(text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func codes(diags hcl.Diagnostics) (found []string) {
	for _, d := range diags {
		found = append(found, fmt.Sprint(filepath.ToSlash(d.Subject.Filename), " ", hclmerge.CodeOf(d)))
	}
	return found
}

func wantCodes(t *testing.T, diags hcl.Diagnostics, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, codes(diags)); diff != "" {
		t.Errorf("diagnostics (-want +got):\n%s", diff)
	}
}

func symlink(t *testing.T, target, name string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o777))
	if err := os.Symlink(target, name); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs symbolic links:", err)
	} else {
		must(t, err)
	}
}

type onlyOpen struct{ fs.FS }

func TestEveryKindOfBase(t *testing.T) {
	dir := onDisk(t, sample)
	root, err := os.OpenRoot(dir)
	must(t, err)
	defer func() { must(t, root.Close()) }()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	must(t, errors.Join(w.AddFS(mapFS(sample)), w.Close()))
	zipped, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	must(t, err)

	for name, base := range map[string]fs.FS{
		"DirFS": os.DirFS(dir), "Root": root.FS(), "MapFS": mapFS(sample), "zip": zipped, "only Open": onlyOpen{os.DirFS(dir)},
	} {
		t.Run(name, func(t *testing.T) {
			must(t, fstest.TestFS(overlayfs.New(base), "a.tf", "only/main.tf"))
			must(t, fstest_util.TestView(overlayfs.New(base), base))
			wantContents(t, overlayfs.New(base), sampleView)
		})
	}
	wantContents(t, os.DirFS(dir), sample)
}

func TestLinkedPrimariesMergeWhereTheLinkIs(t *testing.T) {
	dir := onDisk(t, map[string]string{
		"main.tf": local("a", "base"), "override.tf": local("a", "top"), "common.txt": local("a", "linked"),
		"v4/override.tf": local("a", "v4"),
	})
	for name, target := range map[string]string{
		"v4/main.tf": "../main.tf", "v5/main.tf": "../main.tf", "v5/notes": "../common.txt",
		"v6/main.tf": "../main.tf", "v6/override.tf": "../common.txt",
	} {
		symlink(t, target, filepath.Join(dir, name))
	}
	for _, base := range []fs.FS{os.DirFS(dir), onlyOpen{os.DirFS(dir)}} {
		must(t, fstest_util.TestView(overlayfs.New(base), base))
		out := t.TempDir()
		must(t, os.CopyFS(out, overlayfs.New(base)))
		wantContents(t, os.DirFS(out), map[string]string{
			"main.tf": local("a", "top"), "v4/main.tf": local("a", "v4"), "v5/main.tf": local("a", "base"),
			"v6/main.tf": local("a", "linked"), "common.txt": local("a", "linked"), "v5/notes": local("a", "linked"),
		})
	}
	view := overlayfs.New(os.DirFS(dir))
	if target, err := view.ReadLink("v5/notes"); filepath.ToSlash(target) != "../common.txt" {
		t.Errorf("another link reads as %q, %v", target, err)
	}
	if _, err := view.ReadLink("v5/main.tf"); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("a linked primary is no link in the view, but ReadLink gives %v", err)
	}
}

func TestOverrideLinkedToNoFile(t *testing.T) {
	for _, target := range []string{"missing", ".", "override.tf"} {
		dir := onDisk(t, map[string]string{"main.tf": local("a", "base"), "a_override.tf": local("a", "over")})
		symlink(t, target, filepath.Join(dir, "override.tf"))
		view := overlayfs.New(os.DirFS(dir))
		wantCodes(t, view.Diagnostics("."), "override.tf unreadable")
		entries, err := view.ReadDir(".")
		if text, _ := view.ReadFile("main.tf"); err != nil || len(entries) != 3 || string(text) != local("a", "base") {
			t.Errorf("with a link to %s, the directory is not as on disk: %v, %v, %s", target, entries, err, text)
		}
	}
}

func TestMergedFileInfo(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2020, 1, n, 0, 0, 0, 0, time.UTC) }
	view := overlayfs.New(fstest.MapFS{
		"main.tf":       {Data: []byte(local("a", "base")), Mode: 0o755, ModTime: day(1)},
		"other.tf":      {Data: []byte(local("b", "base")), Mode: 0o644, ModTime: day(1)},
		"a_override.tf": {Data: []byte(local("a", "longer")), Mode: 0o660, ModTime: day(2)},
		"b_override.tf": {Data: []byte(local("b", "over")), Mode: 0o400, ModTime: day(3)},
	})
	info, err := view.Stat("main.tf")
	must(t, err)
	if want := int64(len(local("a", "longer"))); info.Size() != want || info.Mode() != 0o640 || !info.ModTime().Equal(day(2)) {
		t.Errorf("got %v, want size %d, the mode common to both sources, and the later time", info, want)
	}
}

func TestCallersCannotSpoilTheCache(t *testing.T) {
	view := overlayfs.New(mapFS(map[string]string{"d/main.tf": local("a", "base"), "d/override.tf": local("b", "orphan")}))
	first, err := view.ReadFile("d/main.tf")
	must(t, err)
	want := string(first)
	clear(first)
	view.Diagnostics(".")[0].Subject.Filename = "spoilt"
	if again, _ := view.ReadFile("d/main.tf"); string(again) != want {
		t.Errorf("the second read gives %q", again)
	}
	wantCodes(t, view.Diagnostics("."), "d/override.tf missing-base")

	sub, err := fs.Sub(view, "d")
	must(t, err)
	_, _ = sub.Open("override.tf")
	if _, err := view.Open("d/override.tf"); err == nil || err.Error() != "open d/override.tf: file does not exist" {
		t.Errorf("after Sub, the error is %v", err)
	}
}

func TestClosedFile(t *testing.T) {
	f, err := overlayfs.New(mapFS(sample)).Open("a.tf")
	must(t, err)
	must(t, f.Close())
	if _, err := io.ReadAll(f); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("a read after Close gives %v", err)
	}
}

func TestOverridesAreFixedAtFirstTouch(t *testing.T) {
	base := mapFS(map[string]string{"main.tf": local("a", "base"), "override.tf": local("a", "first")})
	view := overlayfs.New(base)
	_, err := view.ReadDir(".")
	must(t, err)
	base["override.tf"].Data = []byte(local("a", "later"))
	wantContents(t, view, map[string]string{"main.tf": local("a", "first")})
	wantContents(t, overlayfs.New(base), map[string]string{"main.tf": local("a", "later")})
}

func TestDiagnosticsAndValidate(t *testing.T) {
	orphan := local("a", "orphan")
	view := overlayfs.New(mapFS(map[string]string{
		"main.tf": "", "b/main.tf": "", "a/c/main.tf": "",
		"override.tf": orphan, "b/override.tf": orphan, "a/c/override.tf": orphan, ".hidden/override.tf": orphan,
		"warns/override.tf": "terraform {\n  provider_meta p {}\n}\n",
	}))
	wantCodes(t, view.Diagnostics("."),
		"override.tf missing-base", "a/c/override.tf missing-base", "b/override.tf missing-base", "warns/override.tf no-effect")
	wantCodes(t, view.Diagnostics(".hidden"), ".hidden/override.tf missing-base")
	for _, root := range []string{"missing", "../a", "override.tf"} {
		wantCodes(t, view.Diagnostics(root), root+" unreadable")
	}

	must(t, view.Validate("warns"))
	all, one := new(multierror.Error), new(hcl.Diagnostic)
	if err := view.Validate("."); !errors.As(err, &all) || len(all.Errors) != 3 || !errors.As(err, &one) {
		t.Errorf("want three diagnostics in a multierror, got %#v", err)
	}
}

// Trivy keys its caches by this text, hundreds of times in a scan.
func TestPrintsShortAndUnique(t *testing.T) {
	base := mapFS(map[string]string{"d/main.tf": local("a", "base"), "d/override.tf": local("a", strings.Repeat("x", 10_000))})
	seen := map[string]bool{}
	for range 2 {
		view := overlayfs.New(base)
		sub, err := fs.Sub(view, "d")
		must(t, err)
		for _, fsys := range []fs.FS{view, sub} {
			before := fmt.Sprintf("%s%#[1]v", fsys)
			contents(t, fsys)
			text := fmt.Sprintf("%s%#[1]v", fsys)
			if text != before || len(text) > 300 || seen[text] {
				t.Errorf("want a short, steady and new text, got %.400s", text)
			}
			seen[text] = true
		}
	}
}
