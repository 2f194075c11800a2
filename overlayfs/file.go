package overlayfs

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"sync/atomic"
	"time"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

var (
	_ io.ReadSeeker  = (*openFile)(nil)
	_ io.ReaderAt    = (*openFile)(nil)
	_ fs.ReadDirFile = (*openDir)(nil)
)

// A mergedFile is a file that the view has changed or renamed.
type mergedFile struct {
	*hclmerge.File
	info *fileInfo
}

type fileInfo struct {
	name string
	size int64
	stamp
}

func (i *fileInfo) Name() string       { return i.name }
func (i *fileInfo) Size() int64        { return i.size }
func (i *fileInfo) Mode() fs.FileMode  { return i.perm }
func (i *fileInfo) ModTime() time.Time { return i.modTime }
func (i *fileInfo) IsDir() bool        { return false }
func (i *fileInfo) Sys() any           { return nil }
func (i *fileInfo) String() string     { return fs.FormatFileInfo(i) }

// A fileEntry is a regular file in a listing. Its size may take a merge, so it
// is not worked out until Info is called.
type fileEntry struct {
	overlay   *overlay
	dir, name string
}

func (e *fileEntry) Name() string               { return e.name }
func (e *fileEntry) IsDir() bool                { return false }
func (e *fileEntry) Type() fs.FileMode          { return 0 }
func (e *fileEntry) Info() (fs.FileInfo, error) { return e.overlay.stat(path.Join(e.dir, e.name)) }
func (e *fileEntry) String() string             { return fs.FormatDirEntry(e) }

// An openFile is a file that is read from memory.
type openFile struct {
	name    string
	info    fs.FileInfo
	content *bytes.Reader
	closed  atomic.Bool
}

func (f *openFile) Stat() (fs.FileInfo, error) {
	if f.closed.Load() {
		return nil, pathError("stat", f.name, fs.ErrClosed)
	}
	return f.info, nil
}

func (f *openFile) Read(p []byte) (int, error) {
	if f.closed.Load() {
		return 0, pathError("read", f.name, fs.ErrClosed)
	}
	return f.content.Read(p)
}

func (f *openFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.closed.Load() {
		return 0, pathError("read", f.name, fs.ErrClosed)
	}
	return f.content.ReadAt(p, offset)
}

func (f *openFile) Seek(offset int64, whence int) (int64, error) {
	if f.closed.Load() {
		return 0, pathError("seek", f.name, fs.ErrClosed)
	}
	return f.content.Seek(offset, whence)
}

func (f *openFile) Close() error {
	if f.closed.Swap(true) {
		return pathError("close", f.name, fs.ErrClosed)
	}
	return nil
}

// An openDir is a directory being read. It does not embed the base's open directory, whose
// other methods would list the override files.
type openDir struct {
	base   fs.File
	list   func() ([]fs.DirEntry, error)
	listed bool
	rest   []fs.DirEntry // what ReadDir has yet to return, once listed is set
}

func (d *openDir) Close() error {
	d.list = func() ([]fs.DirEntry, error) { return nil, fs.ErrClosed }
	d.listed = false
	return d.base.Close()
}

func (d *openDir) Stat() (fs.FileInfo, error) { return d.base.Stat() }
func (d *openDir) Read(p []byte) (int, error) { return d.base.Read(p) }

func (d *openDir) ReadDir(n int) ([]fs.DirEntry, error) {
	if !d.listed {
		entries, err := d.list()
		if err != nil {
			return nil, err
		}
		d.listed = true
		d.rest = entries
	}
	if n > 0 && len(d.rest) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.rest) {
		n = len(d.rest)
	}
	page := d.rest[:n:n]
	d.rest = d.rest[n:]
	return page, nil
}
