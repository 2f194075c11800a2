package plan

import (
	"io/fs"
	"path"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// Omit returns a file system whose listings lack some entries of base. An omitted override file
// cannot be opened either.
func Omit(base fs.FS, omits func(name string, e fs.DirEntry) bool) fs.FS {
	return filtered{base, omits}
}

type filtered struct {
	base  fs.FS
	omits func(name string, e fs.DirEntry) bool
}

func (f filtered) Open(name string) (fs.File, error)      { return unlessOmitted(f, name, fs.FS.Open) }
func (f filtered) Stat(name string) (fs.FileInfo, error)  { return unlessOmitted(f, name, fs.Stat) }
func (f filtered) Lstat(name string) (fs.FileInfo, error) { return unlessOmitted(f, name, fs.Lstat) }
func (f filtered) ReadLink(name string) (string, error)   { return unlessOmitted(f, name, fs.ReadLink) }

// unlessOmitted calls do on the base file system, unless name is an omitted override file.
func unlessOmitted[T any](f filtered, name string, do func(fs.FS, string) (T, error)) (none T, err error) {
	if hclmerge.IsOverride(path.Base(name)) {
		info, err := fs.Lstat(f.base, name)
		if err == nil && !info.IsDir() && f.omits(name, fs.FileInfoToDirEntry(info)) {
			return none, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
	}
	return do(f.base, name)
}

func (f filtered) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.base, dir)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return f.omits(path.Join(dir, e.Name()), e) }), err
}
