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
// The result has every file below root, and every file of each module that is called from there, under
// the name that the call or modules.json spells. If some call computes its source, it may lead through any
// symlink, so Files then follows all symlinks to directories. A symlink to a file counts as a file.
//
// Files leaves out broken and circular symlinks, pipes, devices, names that are not UTF-8, .git, and the
// providers in .terraform.
//
// The error joins the errors of the directories that cannot be listed. The names are valid even then.
func (f *FS) Files(root string) ([]string, error) {
	l := fileLister{view: f, files: map[string]bool{}, isListed: map[string]bool{}}
	l.list(reported(root), nil)
	for i := 0; l.hasComputedSource && i < len(l.symlinks); i++ { // The loop may add more symlinks.
		link := l.symlinks[i]
		l.follow(path.Dir(link.name), link.name, link.callers)
	}
	return slices.Sorted(maps.Keys(l.files)), errors.Join(l.errs...)
}

type fileLister struct {
	view     *FS
	files    map[string]bool
	isListed map[string]bool
	errs     []error

	symlinks          []pendingLink // the symlinks that do not lead to a file
	hasComputedSource bool
	followed          int // how many directories follow has entered
}

type pendingLink struct {
	name    string
	callers []fs.FileInfo
}

// list adds the files below a directory, and the files of the modules that it calls. Callers has the
// directories whose calls have led here.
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
		if !fs.ValidPath(name) || e.Name() == ".git" || names.In(names.ProvidersDir, name) {
			continue
		}
		switch {
		case e.IsDir():
			l.list(name, callers)
		case l.isFile(name, e):
			l.files[name] = true
			l.followCalls(name, callers)
		case e.Type()&fs.ModeSymlink != 0:
			l.symlinks = append(l.symlinks, pendingLink{name, callers})
		}
		if e.Name() == names.DataDir {
			l.followInstalled(dir, callers)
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

// followCalls lists the local modules that a file calls.
func (l *fileLister) followCalls(file string, callers []fs.FileInfo) {
	if !hclmerge.IsConfig(path.Base(file)) {
		return
	}
	dir := path.Dir(file)
	text, _ := l.view.overlay.textOf(path.Join(l.view.dir, file)) // Whoever reads the file gets the error.
	for _, call := range hclmerge.Calls(file, text) {
		if call.Source == "" {
			l.hasComputedSource = true
		}
		if target, isLocal := modules.Local(dir, call.Source); isLocal {
			l.follow(dir, target, callers)
		}
	}
}

// followInstalled lists the modules that are installed for a root module. Their directories, and
// .terraform itself, may be symlinks.
func (l *fileLister) followInstalled(root string, callers []fs.FileInfo) {
	manifest := path.Join(root, names.DataDir, modules.Manifest)
	installed, _ := modules.ReadManifest(l.view, manifest) // Diagnostics reports a manifest that cannot be read.
	for _, m := range installed {
		l.files[manifest] = true
		l.follow(root, m.DirFrom(root), callers)
	}
}

// follow lists a directory that another leads to. A module that calls itself through a symlink would have
// new names without end, so a directory that is among its own callers is not listed again.
func (l *fileLister) follow(from, to string, callers []fs.FileInfo) {
	// These limits are for a file system that cannot tell whether two directories are the same.
	const deepest, most = 32, 10_000
	if l.isListed[to] || len(callers) >= deepest {
		return
	}
	target, err := l.view.Stat(to)
	if err != nil || !target.IsDir() {
		return // Diagnostics reports a module that cannot be reached.
	}
	caller, _ := l.view.Stat(from) // The directory has just been listed.
	callers = append(slices.Clip(callers), caller)
	if slices.ContainsFunc(callers, func(info fs.FileInfo) bool { return os.SameFile(info, target) }) {
		return
	}
	l.followed++
	if l.followed == most {
		l.errs = append(l.errs, pathError("readdir", to, errTooManyModules))
	}
	if l.followed < most {
		l.list(to, callers)
	}
}

var errTooManyModules = errors.New("too many modules are called, perhaps through a circular symlink")
