package fstest_util_test

import (
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfoverlay/tfoverlay/fstest_util"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

func tree(files ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for pair := range slices.Chunk(files, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return fsys
}

var (
	base = tree("d/main.tf", "locals { a = 1 }", "d/override.tf", "locals { a = 2 }", "d/z[1].md", "text")
	good = tree("d/main.tf", "locals { a = 2 }", "d/z[1].md", "text")
)

type openFunc func(name string) (fs.File, error)

func (f openFunc) Open(name string) (fs.File, error) { return f(name) }

// wrapping returns the good view with its files and directories wrapped.
func wrapping(file func(name string, f fs.File) fs.File, dir func(fs.ReadDirFile) fs.File) fs.FS {
	return openFunc(func(name string) (fs.File, error) {
		f, err := good.Open(name)
		d, isDir := f.(fs.ReadDirFile)
		switch {
		case isDir && dir != nil:
			return dir(d), nil
		case err == nil && !isDir && file != nil:
			return file(name, f), nil
		}
		return f, err
	})
}

type shortInfo struct{ fs.FileInfo }

func (i shortInfo) Size() int64 { return i.FileInfo.Size() / 2 }

type shortFile struct{ fs.File }

func (f shortFile) Stat() (fs.FileInfo, error) {
	info, err := f.File.Stat()
	return shortInfo{info}, err
}

type shortDir struct{ fs.ReadDirFile }

func (d shortDir) ReadDir(n int) ([]fs.DirEntry, error) {
	entries, err := d.ReadDirFile.ReadDir(n)
	for i, e := range entries {
		if info, _ := e.Info(); !e.IsDir() {
			entries[i] = fs.FileInfoToDirEntry(shortInfo{info})
		}
	}
	return entries, err
}

// A filteredDir takes the override file out of each page.
type filteredDir struct{ fs.ReadDirFile }

func (d filteredDir) ReadDir(n int) ([]fs.DirEntry, error) {
	entries, err := d.ReadDirFile.ReadDir(n)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "override.tf" }), err
}

type leakySub struct{ fs.FS }

func (leakySub) Sub(dir string) (fs.FS, error) {
	if dir == "." {
		return good, nil
	}
	return fs.Sub(base, dir)
}

type leakyGlob struct{ fs.FS }

func (leakyGlob) Glob(pattern string) ([]string, error) {
	if pattern == "d/*" {
		return fs.Glob(base, pattern)
	}
	return fs.Glob(good, pattern)
}

// A leakyFile has the WriteTo of the file on disk, as if it embedded *os.File.
type leakyFile struct {
	fs.File
	io.WriterTo
}

func TestTestView(t *testing.T) {
	if err := fstest_util.TestView(good, base); err != nil {
		t.Errorf("a view made by hand: %v", err)
	}
	if err := fstest_util.TestView(overlayfs.New(base), base); err != nil {
		t.Errorf("the real view: %v", err)
	}
	for fault, view := range map[string]fs.FS{
		"its size is given as": wrapping(
			func(_ string, f fs.File) fs.File { return shortFile{f} }, func(d fs.ReadDirFile) fs.File { return shortDir{d} }),
		"it is not listed, but Open": openFunc(func(name string) (fs.File, error) {
			if name == "d/override.tf" {
				return base.Open(name)
			}
			return good.Open(name)
		}),
		"an empty page": openFunc(func(name string) (fs.File, error) {
			if name != "d" {
				return good.Open(name)
			}
			f, err := base.Open(name)
			d, _ := f.(fs.ReadDirFile)
			return filteredDir{d}, err
		}),
		"Sub lists":  leakySub{good},
		"Glob finds": leakyGlob{good},
		"WriteTo": wrapping(func(name string, f fs.File) fs.File {
			return leakyFile{f, strings.NewReader(string(base[name].Data))}
		}, nil),
		`ReadDir lists ["main.tf" "override.tf"`: base,
		`ReadDir lists ["main.tf"], but`:         tree("d/main.tf", "locals { a = 2 }"),
		"the base gives other bytes":             tree("d/main.tf", "locals { a = 2 }", "d/z[1].md", "changed"),
	} {
		if err := fstest.TestFS(view, "d/main.tf"); err != nil {
			t.Errorf("%s: this was meant to get past TestFS: %v", fault, err)
		}
		if err := fstest_util.TestView(view, base); err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("want %q, got %v", fault, err)
		}
	}
}

func TestTestViewRunsTestFS(t *testing.T) {
	lax := openFunc(func(name string) (fs.File, error) { return good.Open(strings.TrimPrefix(name, "/")) })
	if err := fstest_util.TestView(lax, base); err == nil || !strings.Contains(err.Error(), "TestFS") {
		t.Errorf("got %v", err)
	}
}
