package overlayfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/afero"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

var (
	_ afero.Fs         = (*Afero)(nil)
	_ afero.Lstater    = (*Afero)(nil)
	_ afero.LinkReader = (*Afero)(nil)
)

// An Afero is the view of an [afero.Fs], for tools such as tflint that take one.
// It shows the same as an [FS], but takes any path that its base takes, such as
// "./x", "x/", "../x" and "/x", and follows [os.Chdir]. Every write fails with
// [fs.ErrPermission]. It is safe for concurrent use if its base is.
type Afero struct {
	overlay *overlay // behind a pointer, as in FS
	id      uint64
}

// NewAfero returns the view of base. It does no I/O.
func NewAfero(base afero.Fs, opts ...Option) *Afero {
	o := newOverlay(aferoBase{base}, opts)
	o.anchor = workingDirectory
	return &Afero{o, views.Add(1)}
}

// workingDirectory returns what a relative name is relative to just now.
func workingDirectory(name string) string {
	if filepath.IsAbs(name) {
		return ""
	}
	dir, _ := os.Getwd() // If there is none, the base will refuse the name.
	return dir
}

func slashed(name string) string { return filepath.ToSlash(filepath.Clean(name)) }

// overlayName returns the overlay's name for a path. Cleaning the path is not enough. The base
// may refuse "", "main.tf/" and "missing/../x", and may follow the symlink in "link/..". So the base is
// asked to find the directory part of any path that is not clean.
func (a *Afero) overlayName(name string) (string, error) {
	if name == filepath.Clean(name) {
		return filepath.ToSlash(name), nil
	}
	dir, file := filepath.Split(name)
	if file == "" || file == "." || file == ".." {
		dir, file = name, ""
	}
	base := a.base().fs
	info, err := base.Stat(dir)
	if err != nil {
		// For "override.tf/" the base says "not a directory", which would reveal a hidden file.
		_, hiddenErr := a.overlay.directoryIfVisible("stat", slashed(name))
		if errors.Is(hiddenErr, fs.ErrNotExist) {
			return "", hiddenErr
		}
		return "", err
	}
	isSame := func(other string) bool {
		found, err := base.Stat(other)
		return err == nil && os.SameFile(info, found)
	}
	if strings.Contains(dir, "..") && !isSame(filepath.Clean(dir)) {
		if followed, err := filepath.EvalSymlinks(dir); err == nil && isSame(followed) {
			dir = followed
		}
	}
	return slashed(filepath.Join(dir, file)), nil
}

func (a *Afero) base() aferoBase {
	base, _ := a.overlay.base.(aferoBase)
	return base
}

// withOverlayName calls do with the overlay's name for a path, and names the path as it
// was given in any error.
func withOverlayName[T any](a *Afero, op, name string, do func(string) (T, error)) (result T, err error) {
	clean, err := a.overlayName(name)
	if err != nil {
		return result, pathError(op, name, err)
	}
	result, err = do(clean)
	if err != nil {
		return result, pathError(op, name, err)
	}
	return result, nil
}

// isConfigPath reports whether a path names a configuration file. The view describes any other path as
// its base does.
func isConfigPath(name string) bool { return hclmerge.IsConfig(filepath.Base(filepath.Clean(name))) }

// Open opens a file or directory of the view for reading.
func (a *Afero) Open(name string) (afero.File, error) {
	return withOverlayName(a, "open", name, func(clean string) (afero.File, error) {
		f, err := a.overlay.open(clean)
		if err != nil {
			return nil, err
		}
		file := &aferoFile{File: f, name: name}
		if dir, ok := f.(*openDir); ok {
			file.where = a.currentName(clean, dir)
			dir.list = func() ([]fs.DirEntry, error) { return a.overlay.readDir(file.where()) }
		}
		return file, nil
	})
}

// currentName returns a function that names an open directory, even if the working
// directory has changed since it was opened.
func (a *Afero) currentName(name string, dir *openDir) func() string {
	from := workingDirectory(name)
	return func() string {
		if workingDirectory(name) == from {
			return name
		}
		absolute := slashed(filepath.Join(from, name))
		opened, _ := dir.Stat()
		found, _ := fs.Stat(a.overlay.base, absolute)
		if !os.SameFile(opened, found) { // The base is not the real disk.
			return name
		}
		return absolute
	}
}

// OpenFile is [Afero.Open] if flag asks only to read, and otherwise fails.
func (a *Afero) OpenFile(name string, flag int, _ fs.FileMode) (afero.File, error) {
	if flag&(os.O_WRONLY|os.O_RDWR|os.O_APPEND|os.O_CREATE|os.O_TRUNC) != 0 {
		return nil, readOnly("open", name)
	}
	return a.Open(name)
}

// Stat is like [FS.Stat].
func (a *Afero) Stat(name string) (fs.FileInfo, error) {
	if !isConfigPath(name) {
		return a.base().fs.Stat(name)
	}
	return withOverlayName(a, "stat", name, a.overlay.stat)
}

// LstatIfPossible is like [FS.Lstat], and reports whether the base knows links.
func (a *Afero) LstatIfPossible(name string) (fs.FileInfo, bool, error) {
	info, knowsLinks, err := lstatIfPossible(a.base().fs, name)
	if isConfigPath(name) {
		info, err = withOverlayName(a, "lstat", name, a.overlay.lstat)
	}
	return info, knowsLinks, err
}

// ReadlinkIfPossible is like [FS.ReadLink].
func (a *Afero) ReadlinkIfPossible(name string) (string, error) {
	_, knowsLinks := a.base().fs.(afero.LinkReader)
	if !knowsLinks || !isConfigPath(name) {
		return readlinkIfPossible(a.base().fs, name)
	}
	return withOverlayName(a, "readlink", name, a.overlay.readLink)
}

// mayRead returns a function that reports whether a directory is in the file system. An afero.Fs does
// not say where it ends. So a directory that is below neither root nor the working directory is in it
// only if it can be found.
func (a *Afero) mayRead(root string) func(dir string) bool {
	return func(dir string) bool {
		if fs.ValidPath(dir) || strings.HasPrefix(dir, strings.TrimSuffix(root, "/")+"/") {
			return true
		}
		_, err := fs.Stat(a.overlay.base, dir)
		return err == nil
	}
}

// Diagnostics is like [FS.Diagnostics]. The file names in them start with root.
func (a *Afero) Diagnostics(root string) hcl.Diagnostics {
	clean, err := a.overlayName(cmp.Or(root, "."))
	if err != nil {
		return hcl.Diagnostics{unlisted(root, err)}
	}
	return renameDiagnostics(a.overlay.diagnostics(clean, a.mayRead(clean)), filepath.FromSlash)
}

// Explain is like [FS.Explain]. The paths in it start with root.
func (a *Afero) Explain(root string) []hclmerge.Change {
	clean, err := a.overlayName(cmp.Or(root, "."))
	if err != nil {
		return nil
	}
	return renameChanges(a.overlay.explain(clean, a.mayRead(clean)), filepath.FromSlash)
}

// Validate is like [FS.Validate].
func (a *Afero) Validate(root string) error { return errorsOf(a.Diagnostics(root)) }

// Origin is like [FS.Origin]. The file name that it returns is clean, and is
// relative if the file name of r is relative.
func (a *Afero) Origin(r hcl.Range) (hcl.Range, error) {
	return withOverlayName(a, "origin", r.Filename, func(clean string) (hcl.Range, error) {
		r.Filename = clean
		origin, err := a.overlay.origin(r)
		origin.Filename = filepath.FromSlash(origin.Filename)
		return origin, err
	})
}

// Sources is like [FS.Sources]. The paths that it returns are clean, and are
// relative if name is.
func (a *Afero) Sources(name string) ([]string, error) {
	return withOverlayName(a, "sources", name, func(clean string) ([]string, error) {
		return a.overlay.sources(clean, filepath.FromSlash)
	})
}

// Name returns the name of this kind of file system.
func (a *Afero) Name() string { return "overlayfs" }

// String returns a short text that differs from view to view.
func (a *Afero) String() string { return fmt.Sprintf("overlayfs.Afero(%d)", a.id) }

// GoString returns the same as [Afero.String].
func (a *Afero) GoString() string { return a.String() }

func readOnly(op, name string) error { return pathError(op, name, fs.ErrPermission) }

// Create fails, as every write does.
func (a *Afero) Create(name string) (afero.File, error) { return nil, readOnly("open", name) }

// Mkdir fails, as every write does.
func (a *Afero) Mkdir(name string, _ fs.FileMode) error { return readOnly("mkdir", name) }

// MkdirAll fails, as every write does.
func (a *Afero) MkdirAll(name string, _ fs.FileMode) error { return readOnly("mkdir", name) }

// Remove fails, as every write does.
func (a *Afero) Remove(name string) error { return readOnly("remove", name) }

// RemoveAll fails, as every write does.
func (a *Afero) RemoveAll(name string) error { return readOnly("remove", name) }

// Rename fails, as every write does.
func (a *Afero) Rename(name, _ string) error { return readOnly("rename", name) }

// Chmod fails, as every write does.
func (a *Afero) Chmod(name string, _ fs.FileMode) error { return readOnly("chmod", name) }

// Chown fails, as every write does.
func (a *Afero) Chown(name string, _, _ int) error { return readOnly("chown", name) }

// Chtimes fails, as every write does.
func (a *Afero) Chtimes(name string, _, _ time.Time) error { return readOnly("chtimes", name) }
