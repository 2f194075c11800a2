package disk

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// FS is like [os.DirFS], for a directory of the patched disk.
func (p *Patch) FS(root string) fs.FS {
	if p == nil {
		return os.DirFS(root)
	}
	return patchFS{p, root}
}

type patchFS struct {
	patch *Patch
	root  string
}

// at calls a method of the patch with the path that a name stands for, if the name is valid.
func at[T any](f patchFS, op, name string, method func(path string) (T, error)) (T, error) {
	local, err := filepath.Localize(name)
	if err != nil {
		var none T
		return none, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	return method(filepath.Join(f.root, local))
}

func (f patchFS) Stat(name string) (fs.FileInfo, error)  { return at(f, "stat", name, f.patch.Stat) }
func (f patchFS) Lstat(name string) (fs.FileInfo, error) { return at(f, "lstat", name, f.patch.Lstat) }
func (f patchFS) ReadLink(name string) (string, error) {
	return at(f, "readlink", name, f.patch.Readlink)
}

func (f patchFS) ReadDir(name string) ([]fs.DirEntry, error) {
	return at(f, "readdir", name, f.patch.ReadDir)
}

func (f patchFS) Open(name string) (fs.File, error) {
	file, err := at(f, "open", name, f.patch.Open)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.IsDir() {
		return file, nil
	}
	entries, err := f.ReadDir(name)
	if err != nil {
		_ = file.Close() // The error from ReadDir is the one to report.
		return nil, err
	}
	return &patchedDir{file, entries}, nil
}

// A patchedDir is an open directory that lists the entries of the patched disk.
type patchedDir struct {
	fs.File
	unread []fs.DirEntry
}

func (d *patchedDir) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	page := d.unread[:n:n]
	d.unread = d.unread[n:]
	return page, nil
}
