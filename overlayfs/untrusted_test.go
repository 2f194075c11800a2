package overlayfs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/go-multierror"
	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/afero"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// brokenAt is a base in which every call for one name fails.
type brokenAt struct {
	base fs.FS
	name string
}

var errQuota = errors.New("over quota")

func (f brokenAt) Open(name string) (fs.File, error) {
	if name == f.name {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errQuota}
	}
	return f.base.Open(name)
}

func TestValidateKeepsTheErrorOfTheBase(t *testing.T) {
	base := mapFS(map[string]string{
		"app/main.tf":                         `module "m" { source = "../lib" }` + "\n" + local("a", "base"),
		"app/override.tf":                     local("a", "over"),
		"app/.terraform/modules/modules.json": "{}",
		"app/plain/main.tf":                   "",
		"lib/main.tf":                         "",
	})
	for _, name := range []string{"app", "app/main.tf", "app/override.tf", "app/.terraform/modules/modules.json", "app/plain", "app/plain/main.tf", "lib", "lib/main.tf"} {
		for kind, view := range map[string]interface{ Validate(string) error }{
			"FS":    overlayfs.New(brokenAt{base, name}),
			"Afero": overlayfs.NewAfero(afero.FromIOFS{FS: brokenAt{base, name}}),
		} {
			err := view.Validate("app")
			var list *multierror.Error
			if !errors.Is(err, errQuota) || !errors.As(err, &list) || len(list.Errors) != 1 {
				t.Errorf("%s, with %s failing: got %v", kind, name, err)
				continue
			}
			var d *hcl.Diagnostic
			if !errors.As(list.Errors[0], &d) || hclmerge.CodeOf(d) != hclmerge.CodeUnreadable {
				t.Errorf("%s, with %s failing: got %#v", kind, name, list.Errors[0])
			}
		}
	}
}

func TestFSAndAferoGiveTheSameDiagnostics(t *testing.T) {
	dir := onDisk(t, map[string]string{
		"calls/main.tf":      "module a { source = \"../../absent\" }\nmodule b { source = \"/absent/m\" }\nmodule c { source = \"./absent\" }\n",
		"mixed/main.tf":      "",
		"mixed/other.tofu":   "",
		"orphan/main.tf":     "",
		"orphan/override.tf": `variable "a" {}`,
	})
	want := overlayfs.New(os.DirFS(dir)).Diagnostics(".")
	wantCodes(t, want, "calls/main.tf outside-view", "calls/main.tf outside-view", "mixed/other.tofu dialect-unset", "orphan/override.tf missing-base")
	t.Chdir(dir)
	for _, base := range []afero.Fs{afero.NewOsFs(), afero.NewBasePathFs(afero.NewOsFs(), dir)} {
		got := overlayfs.NewAfero(base).Diagnostics(".")
		for _, d := range got {
			d.Subject.Filename = filepath.ToSlash(d.Subject.Filename)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-FS +Afero):\n%s", base.Name(), diff)
		}
	}
	wantCodes(t, overlayfs.New(os.DirFS(dir), overlayfs.WithDialect(hclmerge.OpenTofu)).Diagnostics("mixed"))
}

func TestAViewOfARootReadsNothingOutsideIt(t *testing.T) {
	const secret = "of the server"
	top := onDisk(t, map[string]string{
		"server/main.tf":             local("a", secret),
		"server/broken_override.tf":  "{ " + secret,
		"upload/calls/main.tf":       "module a { source = \"../../server\" }\nmodule b { source = \"./server\" }\n",
		"upload/override/main.tf":    local("a", "base"),
		"upload/primary/override.tf": "",
	})
	for link, target := range map[string]string{
		"calls/server":         "../../server",
		"override/override.tf": "../../server/main.tf",
		"primary/main.tf":      filepath.Join(top, "server", "main.tf"),
	} {
		symlink(t, target, filepath.Join(top, "upload", link))
	}
	// allOf returns all that a view says of its files.
	allOf := func(view *overlayfs.FS) string {
		text := fmt.Sprint(view.Diagnostics(".").Errs())
		for _, name := range []string{"calls/server/main.tf", "override/main.tf", "override/override.tf", "primary/main.tf"} {
			content, _ := view.ReadFile(name)
			text += string(content)
		}
		return text
	}
	if text := allOf(overlayfs.New(os.DirFS(filepath.Join(top, "upload")))); strings.Count(text, secret) < 3 {
		t.Fatalf("even os.DirFS does not follow the links: %s", text)
	}
	root, err := os.OpenRoot(filepath.Join(top, "upload"))
	must(t, err)
	defer func() { _ = root.Close() }()
	view := overlayfs.New(root.FS())
	if text := allOf(view); strings.Contains(text, secret) || strings.Contains(text, "broken_override") {
		t.Errorf("the view has read outside its root: %s", text)
	}
	wantCodes(t, view.Diagnostics("."), "calls/main.tf outside-view", "calls/main.tf unreadable", "override/override.tf unreadable", "primary/main.tf unreadable")
}

func TestFiles(t *testing.T) {
	top := onDisk(t, map[string]string{
		"app/main.tf":                         "module a { source = \"./disk\" }\nmodule b { source = \"./self\" }\nmodule c { source = \"./loop\" }\n",
		"app/override.tf":                     "",
		"app/data/a.json":                     "",
		"app/.git/config":                     "",
		"app/.terraform/providers/p":          "",
		"app/.terraform/modules/modules.json": "",
		"store/main.tf":                       "",
		"store/templates/t":                   "",
		"uncalled/main.tf":                    "",
	})
	for link, target := range map[string]string{
		"disk": "../store", "self": ".", "loop": "loop", "uncalled": "../uncalled", ".#main.tf": "nowhere", "linked.json": "data/a.json",
	} {
		symlink(t, target, filepath.Join(top, "app", link))
	}
	got, err := overlayfs.New(os.DirFS(top)).Files("./app/")
	want := []string{"app/.terraform/modules/modules.json", "app/data/a.json", "app/disk/main.tf", "app/disk/templates/t", "app/linked.json", "app/main.tf"}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v, and (-want +got):\n%s", err, diff)
	}
	got, err = overlayfs.New(brokenAt{os.DirFS(top), "store/templates"}).Files("store")
	if !errors.Is(err, errQuota) || !slices.Equal(got, []string{"store/main.tf"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFilesFollowsInstalledAndComputedCalls(t *testing.T) {
	const manifest = `{"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}`
	top := onDisk(t, map[string]string{
		"installed/main.tf":          "module m { source = \"a/b/c\" }\n",
		"cache/modules/modules.json": manifest,
		"computed/main.tf":           "module m { source = local.source }\n",
		"store/main.tf":              "",
	})
	symlink(t, "../cache", filepath.Join(top, "installed", ".terraform"))
	symlink(t, "../../store", filepath.Join(top, "cache", "modules", "m"))
	symlink(t, "../store", filepath.Join(top, "computed", "linked"))
	symlink(t, ".", filepath.Join(top, "computed", "self"))
	for root, want := range map[string][]string{
		"installed": {"installed/.terraform/modules/m/main.tf", "installed/.terraform/modules/modules.json", "installed/main.tf"},
		"computed":  {"computed/linked/main.tf", "computed/main.tf"},
	} {
		got, err := overlayfs.New(os.DirFS(top)).Files(root)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%v, and (-want +got):\n%s", err, diff)
		}
	}
}

func TestFilesEndsWhereDirectoriesCannotBeToldApart(t *testing.T) {
	self := &fstest.MapFile{Data: []byte("."), Mode: fs.ModeSymlink}
	calls := &fstest.MapFile{Data: []byte("module a { source = \"./a\" }\nmodule b { source = \"./b\" }\n")}
	_, err := overlayfs.New(fstest.MapFS{"m/a": self, "m/b": self, "m/main.tf": calls}).Files("m")
	if err == nil || !strings.Contains(err.Error(), "too many modules") {
		t.Errorf("got %v", err)
	}
}
