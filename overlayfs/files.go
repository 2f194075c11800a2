package overlayfs

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// Files returns, in order, the name of each regular file that a scan of root may read. It is for a
// program that must copy the view, which [fs.WalkDir] does not make safe: a walk enters no symlink, and
// so misses a module that is called through one, and it lists entries that cannot be read.
//
// Files has all below root, and all below each local module that is called from there, under the name
// that the call spells. A symlink to a file counts as a file. Files leaves out broken and circular
// symlinks, pipes, devices, .git, and the providers in .terraform.
//
// The error joins those of the directories that cannot be listed. The names are valid even then.
func (f *FS) Files(root string) ([]string, error) {
	l := fileLister{view: f, files: map[string]bool{}, isListed: map[string]bool{}}
	l.list(reported(root), nil)
	return slices.Sorted(maps.Keys(l.files)), errors.Join(l.errs...)
}

type fileLister struct {
	view     *FS
	files    map[string]bool
	isListed map[string]bool
	errs     []error
}

// list adds the files below a directory, and those of the modules that it calls. Callers has the
// modules whose calls have led here.
func (l *fileLister) list(dir string, callers []fs.FileInfo) {
	if l.isListed[dir] {
		return
	}
	l.isListed[dir] = true
	entries, err := l.view.ReadDir(dir)
	if err != nil {
		l.errs = append(l.errs, err)
		return
	}
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		switch {
		case e.IsDir() && (e.Name() == ".git" || names.In(names.ProvidersDir, name)):
		case e.IsDir():
			l.list(name, callers)
		case l.isFile(name, e):
			l.files[name] = true
			l.followCalls(name, callers)
		}
	}
}

func (l *fileLister) isFile(name string, e fs.DirEntry) bool {
	if e.Type().IsRegular() {
		return true
	}
	info, err := l.view.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// followCalls lists the local modules that a file calls. A module that calls itself through a symlink
// would have new names without end, so a call that leads back to a caller is not followed.
func (l *fileLister) followCalls(file string, callers []fs.FileInfo) {
	const deepest = 32 // For a file system that cannot tell whether two directories are the same.
	if !hclmerge.IsConfig(path.Base(file)) || len(callers) >= deepest {
		return
	}
	dir := path.Dir(file)
	text, _ := l.view.overlay.textOf(path.Join(l.view.dir, file)) // Whoever reads the file gets the error.
	for _, call := range hclmerge.Calls(file, text) {
		target, isLocal := modules.Local(dir, call.Source)
		if !isLocal {
			continue
		}
		called, err := l.view.Stat(target)
		if err != nil || !called.IsDir() {
			continue // Diagnostics tells of a module that cannot be reached.
		}
		caller, _ := l.view.Stat(dir) // The directory has just been listed.
		chain := append(slices.Clip(callers), caller)
		if !slices.ContainsFunc(chain, func(info fs.FileInfo) bool { return os.SameFile(info, called) }) {
			l.list(target, chain)
		}
	}
}
