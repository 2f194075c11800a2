package overlayfs_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/afero"

	"github.com/tfoverlay/tfoverlay/fstest_util"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func TestAferoShowsTheSameView(t *testing.T) {
	memory := afero.NewMemMapFs()
	for name, text := range sample {
		must(t, afero.WriteFile(memory, name, []byte(text), 0o644))
	}
	dir := onDisk(t, sample)
	for _, base := range []afero.Fs{memory, afero.NewBasePathFs(afero.NewOsFs(), dir)} {
		wantContents(t, afero.NewIOFS(overlayfs.NewAfero(base)), sampleView)
	}
	if runtime.GOOS == "windows" {
		return // TestView wants a name with a backslash refused, and there an afero.Fs rightly opens it.
	}
	t.Chdir(dir)
	must(t, fstest_util.TestView(afero.NewIOFS(overlayfs.NewAfero(afero.NewOsFs())), os.DirFS(dir)))
}

func twoModules(t *testing.T) string {
	t.Helper()
	return onDisk(t, map[string]string{
		"x/main.tf": local("a", "base"), "x/override.tf": local("a", "x") + "terraform {\n  provider_meta p {}\n}\n",
		"y/main.tf": local("a", "base"), "y/y_override.tf": local("a", "y"), "y/extra.tf": "",
	})
}

func TestAferoTakesAnyPath(t *testing.T) {
	root := twoModules(t)
	t.Chdir(root)
	view := overlayfs.NewAfero(afero.NewOsFs())
	for _, dir := range []string{"x", "./x", "x/", "x/../x", "../" + filepath.Base(root) + "/x", filepath.Join(root, "x")} {
		infos, err := afero.ReadDir(view, dir)
		must(t, err)
		text, err := afero.ReadFile(view, dir+"/main.tf")
		if len(infos) != 1 || infos[0].Size() != int64(len(text)) || string(text) != local("a", "x") {
			t.Errorf("%s: got %v, %q, %v", dir, infos, text, err)
		}
		if _, _, err := view.LstatIfPossible(dir + "/override.tf"); !os.IsNotExist(err) {
			t.Errorf("%s: the override file gives %v", dir, err)
		}
		override := filepath.Join(dir, "override.tf")
		wantCodes(t, view.Diagnostics(dir), filepath.ToSlash(override)+" no-effect")
		if origin, err := view.Origin(hcl.Range{Filename: dir + "/main.tf", Start: hcl.Pos{Line: 2}}); origin.Filename != override {
			t.Errorf("%s: the origin is %v, %v", dir, origin, err)
		}
	}
}

func TestAferoFollowsChdir(t *testing.T) {
	root := twoModules(t)
	view := overlayfs.NewAfero(afero.NewOsFs())
	var first afero.File
	for _, name := range []string{"x", "y", "x", "y"} {
		t.Chdir(filepath.Join(root, name))
		if text, err := afero.ReadFile(view, "main.tf"); string(text) != local("a", name) {
			t.Errorf("in %s: got %q, %v", name, text, err)
		}
		if first == nil {
			var err error
			first, err = view.Open(".")
			must(t, err)
		}
	}
	if names, err := first.Readdirnames(-1); !slices.Equal(names, []string{"main.tf"}) {
		t.Errorf("a directory opened in x lists %v, %v", names, err)
	}
	must(t, first.Close())
}

func TestAferoPagesAcrossChdir(t *testing.T) {
	root := twoModules(t)
	t.Chdir(filepath.Join(root, "y"))
	dir, err := overlayfs.NewAfero(afero.NewOsFs()).Open(".")
	must(t, err)
	_, err = dir.Readdir(1)
	must(t, err)
	t.Chdir(root)
	if rest, err := dir.Readdir(-1); len(rest) != 1 || rest[0].Size() != int64(len(local("a", "y"))) {
		t.Errorf("the second page is %v, %v", rest, err)
	}
	must(t, dir.Close())
	if _, err := dir.Readdir(-1); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("Readdir after Close gives %v", err)
	}
}

func TestAferoRefusesEveryWrite(t *testing.T) {
	dir := onDisk(t, sample)
	t.Chdir(dir)
	view := overlayfs.NewAfero(afero.NewOsFs())
	errs := map[string]error{
		"Mkdir": view.Mkdir("new", 0o777), "MkdirAll": view.MkdirAll("new", 0o777),
		"Remove": view.Remove("b.tf"), "RemoveAll": view.RemoveAll("plain"), "Rename": view.Rename("b.tf", "c.tf"),
		"Chmod": view.Chmod("b.tf", 0), "Chown": view.Chown("b.tf", 0, 0), "Chtimes": view.Chtimes("b.tf", time.Time{}, time.Time{}),
	}
	_, errs["Create"] = view.Create("new")
	for name, flag := range map[string]int{"WRONLY": os.O_WRONLY, "RDWR": os.O_RDWR, "TRUNC": os.O_TRUNC, "CREATE": os.O_CREATE, "APPEND": os.O_APPEND} {
		_, errs[name] = view.OpenFile("b.tf", flag, 0o666)
	}
	for _, name := range []string{"a.tf", "b.tf", "plain"} {
		f, err := view.OpenFile(name, os.O_RDONLY, 0)
		must(t, err)
		_, errs[name+" Write"] = f.Write([]byte("x"))
		_, errs[name+" WriteAt"] = f.WriteAt([]byte("x"), 0)
		_, errs[name+" WriteString"] = f.WriteString("x")
		errs[name+" Truncate"] = f.Truncate(0)
		must(t, f.Close())
	}
	for what, err := range errs {
		if !errors.Is(err, fs.ErrPermission) {
			t.Errorf("%s gives %v", what, err)
		}
	}
	wantContents(t, os.DirFS(dir), sample)
}
