//go:build unix

package overlayfs_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// TestAferoAnswersAsItsBase compares the view of one tree with a plain tree that
// holds the merged files, on every method that reads.
func TestAferoAnswersAsItsBase(t *testing.T) {
	merged := map[string]string{"main.tf": local("a", "top"), "x/y/main.tf": local("a", "y"), "x/main.tf": local("a", "x"), "x/notes.txt": "n"}
	unmerged := maps.Clone(merged)
	unmerged["x/override.tf"], unmerged["x/main.tf"] = merged["x/main.tf"], local("a", "base")
	names := []string{
		"", ".", "./", "x", "x/", "x/.", "x//", "./x/../x", "x/y/..", "x/main.tf", "./x//main.tf", "x/main.tf/", "x/main.tf/.", "x/main.tf/..",
		"x/override.tf", "x/override.tf/", "x/notes.txt", "x/notes.txt/", "missing", "missing/../x", "missing/../x/main.tf", "x/missing.tf",
		"link", "link/", "link/main.tf", "link/..", "link/../main.tf", "link/../override.tf", "dangling", "./x/../dangling",
	}
	onOS := func(files map[string]string) string {
		dir := onDisk(t, files)
		must(t, os.Symlink("x/y", filepath.Join(dir, "link")))
		must(t, os.Symlink("nowhere", filepath.Join(dir, "dangling")))
		t.Chdir(dir)
		return dir
	}
	inMemory := func(files map[string]string) afero.Fs {
		memory := afero.NewMemMapFs()
		for name, text := range files {
			must(t, afero.WriteFile(memory, name, []byte(text), 0o644))
		}
		return memory
	}
	for kind, base := range map[string]func(map[string]string) afero.Fs{
		"OsFs":       func(files map[string]string) afero.Fs { onOS(files); return afero.NewOsFs() },
		"BasePathFs": func(files map[string]string) afero.Fs { return afero.NewBasePathFs(afero.NewOsFs(), onOS(files)) },
		"MemMapFs":   inMemory,
	} {
		want := answers(base(merged), names, kind != "MemMapFs")
		got := answers(overlayfs.NewAfero(base(unmerged)), names, kind != "MemMapFs")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-base +view):\n%s", kind, diff)
		}
	}
}

// answers returns what each method gives for each name. Open files in memory
// take calls that those of the system refuse, so only the latter are tried.
func answers(fsys afero.Fs, names []string, tryFiles bool) map[string]string {
	found := map[string]string{}
	for _, name := range names {
		note := func(method, answer string, err error) {
			switch errno := syscall.Errno(0); {
			case errors.Is(err, fs.ErrNotExist):
				answer = "missing"
			case errors.Is(err, fs.ErrInvalid), errors.Is(err, syscall.EINVAL):
				answer = "invalid"
			case errors.As(err, &errno):
				answer = errno.Error()
			case errors.Is(err, io.EOF):
				answer += ", EOF"
			case err != nil:
				answer = "fails"
			}
			found[fmt.Sprintf("%s %q", method, name)] = answer
		}
		info, err := fsys.Stat(name)
		note("Stat", describe(info, err), err)
		if links, ok := fsys.(afero.Lstater); ok {
			info, knowsLinks, err := links.LstatIfPossible(name)
			note("Lstat", describe(info, err), err)
			note("knows links", strconv.FormatBool(knowsLinks), nil)
		}
		target, err := "", afero.ErrNoReadlink
		if links, ok := fsys.(afero.LinkReader); ok {
			target, err = links.ReadlinkIfPossible(name)
		}
		note("Readlink", target, err)
		f, err := fsys.Open(name)
		note("Open", "", err)
		if err == nil && tryFiles {
			tryFile(f, note)
		}
	}
	return found
}

func tryFile(f afero.File, note func(method, answer string, err error)) {
	for _, pass := range []string{"first ", "second "} {
		text, err := io.ReadAll(f)
		note(pass+"Read", string(text), err)
		names, err := f.Readdirnames(-1)
		slices.Sort(names)
		note(pass+"Readdirnames", strings.Join(names, " "), err)
		infos, err := f.Readdir(1)
		note(pass+"Readdir", strconv.Itoa(len(infos)), err)
		at, err := f.Seek(0, io.SeekStart)
		note(pass+"Seek", fmt.Sprint(at), err)
	}
	part := make([]byte, 4)
	n, err := f.ReadAt(part, 1)
	note("ReadAt", string(part[:n]), err)
	note("Close", "", f.Close())
	note("second Close", "", f.Close())
	_, err = f.Stat()
	note("Stat when closed", "", err)
	_, err = f.Seek(0, io.SeekStart)
	note("Seek when closed", "", err)
}

func describe(info fs.FileInfo, err error) string {
	switch {
	case err != nil:
		return ""
	case info.Mode().IsRegular():
		return fmt.Sprintln(info.Name(), info.Mode(), info.Size())
	}
	return info.Mode().String()
}
