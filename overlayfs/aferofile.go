package overlayfs

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"syscall"

	"github.com/spf13/afero"
)

var (
	_ fs.ReadDirFS  = aferoBase{}
	_ fs.StatFS     = aferoBase{}
	_ fs.ReadLinkFS = aferoBase{}
)

// An aferoBase lets an overlay read an afero.Fs. Unlike afero.IOFS it takes any
// path, and knows links.
type aferoBase struct{ fs afero.Fs }

func osPath(name string) string {
	// On Windows, path.Dir takes the root's slash off "C:/main.tf".
	name = filepath.FromSlash(name)
	if name == filepath.VolumeName(name) {
		return name + string(filepath.Separator)
	}
	return name
}

func (b aferoBase) Open(name string) (fs.File, error)     { return b.fs.Open(osPath(name)) }
func (b aferoBase) Stat(name string) (fs.FileInfo, error) { return b.fs.Stat(osPath(name)) }

func (b aferoBase) ReadDir(name string) ([]fs.DirEntry, error) {
	infos, err := afero.ReadDir(b.fs, osPath(name))
	entries := make([]fs.DirEntry, len(infos))
	for i, info := range infos {
		entries[i] = fs.FileInfoToDirEntry(info)
	}
	return entries, err
}

func (b aferoBase) Lstat(name string) (fs.FileInfo, error) {
	info, _, err := lstatIfPossible(b.fs, osPath(name))
	return info, err
}

func (b aferoBase) ReadLink(name string) (string, error) {
	return readlinkIfPossible(b.fs, osPath(name))
}

func lstatIfPossible(base afero.Fs, name string) (fs.FileInfo, bool, error) {
	if links, ok := base.(afero.Lstater); ok {
		return links.LstatIfPossible(name)
	}
	info, err := base.Stat(name)
	return info, false, err
}

func readlinkIfPossible(base afero.Fs, name string) (string, error) {
	if links, ok := base.(afero.LinkReader); ok {
		return links.ReadlinkIfPossible(name)
	}
	return "", pathError("readlink", name, afero.ErrNoReadlink)
}

// An aferoFile is an open file of the view as a read-only afero.File.
type aferoFile struct {
	fs.File
	name  string
	where func() string // the present name of a directory; nil for a file
}

func (f *aferoFile) Name() string { return f.name }

func (f *aferoFile) ReadAt(p []byte, offset int64) (int, error) {
	if r, ok := f.content().(io.ReaderAt); ok {
		return r.ReadAt(p, offset)
	}
	return 0, pathError("read", f.name, fs.ErrInvalid)
}

// Seek to the start of a directory makes its listing start again.
func (f *aferoFile) Seek(offset int64, whence int) (int64, error) {
	s, ok := f.content().(io.Seeker)
	if !ok {
		return 0, pathError("seek", f.name, fs.ErrInvalid)
	}
	at, err := s.Seek(offset, whence)
	if err != nil {
		return at, err
	}
	isRewind := offset == 0 && whence == io.SeekStart
	if dir, isDir := f.File.(*openDir); isDir && isRewind {
		dir.listed = false
	}
	return at, nil
}

// content returns the file to read and seek in. For a directory, that is the base's open directory.
func (f *aferoFile) content() fs.File {
	if dir, ok := f.File.(*openDir); ok {
		return dir.base
	}
	return f.File
}

func (f *aferoFile) Readdir(n int) ([]fs.FileInfo, error) {
	entries, err := f.entries(n)
	infos := make([]fs.FileInfo, 0, len(entries))
	for _, e := range entries {
		info, err := e.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue // The file has gone since it was listed.
		}
		if err != nil {
			return infos, err
		}
		infos = append(infos, info)
	}
	return infos, err
}

func (f *aferoFile) Readdirnames(n int) ([]string, error) {
	entries, err := f.entries(n)
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	return names, err
}

func (f *aferoFile) entries(n int) ([]fs.DirEntry, error) {
	dir, ok := f.File.(*openDir)
	if !ok {
		return nil, pathError("readdir", f.name, syscall.ENOTDIR)
	}
	entries, err := dir.ReadDir(n)
	where := f.where()
	for _, e := range entries {
		if lazy, ok := e.(*fileEntry); ok {
			lazy.dir = where
		}
	}
	return entries, err
}

func (f *aferoFile) Sync() error                        { return nil }
func (f *aferoFile) Write([]byte) (int, error)          { return 0, readOnly("write", f.name) }
func (f *aferoFile) WriteAt([]byte, int64) (int, error) { return 0, readOnly("write", f.name) }
func (f *aferoFile) WriteString(string) (int, error)    { return 0, readOnly("write", f.name) }
func (f *aferoFile) Truncate(int64) error               { return readOnly("truncate", f.name) }
