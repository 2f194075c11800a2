package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// A request asks for a file or a directory to be in the plan.
type request struct {
	name string
	deep bool // whether the subdirectories are wanted too
}

// drain adds everything in the queue to the plan. It calls follow with each directory whose files it
// has read, and follow may queue more requests.
func (p *Plan) drain(follow func(*Dir)) error {
	for len(p.queue) > 0 || len(p.links) > 0 {
		var err error
		if len(p.queue) > 0 {
			err = p.addQueuedPaths()
		} else {
			// Only when the queue is empty is it known which symlinks modules are called through.
			err = p.addQueuedLinks()
		}
		if err != nil {
			return err
		}
		read, err := p.readListedDirs()
		if err != nil {
			return err
		}
		for _, d := range read {
			p.links = append(p.links, d.dirLinks...)
			follow(d)
		}
	}
	return nil
}

func (p *Plan) addQueuedPaths() error {
	queue := p.queue
	p.queue = nil
	for _, r := range queue {
		if err := p.addPath(r); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) addQueuedLinks() error {
	links := p.links
	p.links = nil
	for _, l := range links {
		if err := p.addDirectoryLink(l); err != nil {
			return err
		}
	}
	return nil
}

// addPath adds a file or a directory. A configuration file brings its whole directory along, because
// the directory is its module. A name that leads to nothing is ignored, unless it is the root.
func (p *Plan) addPath(r request) error {
	resolved, inside := p.passThrough(r.name)
	if !inside {
		return nil
	}
	info, err := p.Stat(resolved)
	if err != nil {
		if r.name == "." {
			return err
		}
		return nil
	}
	switch {
	case info.IsDir():
		return p.addDirectory(resolved, r.deep)
	case info.Mode().IsRegular() && hclmerge.IsConfig(path.Base(resolved)):
		return p.addDirectory(path.Dir(resolved), r.deep)
	case info.Mode().IsRegular():
		p.ensureDir(path.Dir(resolved)).Add(&File{Name: path.Base(resolved)})
	}
	return nil
}

// passThrough returns what a name leads to. If there is a symlink on the way, it records each real
// directory on the way in p.passed, so that a mirror can offer the same path.
func (p *Plan) passThrough(name string) (resolved string, inside bool) {
	resolved, inside = p.NameOf(p.OnDisk(name))
	if resolved == name {
		return resolved, inside
	}
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if through, ok := p.NameOf(p.OnDisk(path.Dir(dir))); ok {
			p.passed[through] = true
		}
	}
	return resolved, inside
}

// addDirectory lists a directory, and its subdirectories too if deep is set. The files are read later,
// by readListedDirs.
func (p *Plan) addDirectory(name string, deep bool) error {
	if !p.Lists(name) {
		entries, err := p.Patch.ReadDir(p.OnDisk(name))
		if err != nil {
			return p.Unreadable(name, err)
		}
		p.addListing(name, entries)
	}
	d := p.dirs[name]
	if !deep || d.Deep {
		return nil
	}
	d.Deep = true
	for _, subdir := range d.subdirs {
		if err := p.addDirectory(path.Join(name, subdir), true); err != nil {
			return err
		}
	}
	return nil
}

// addListing records the entries of a directory, and marks the directory as waiting to be read.
func (p *Plan) addListing(name string, entries []fs.DirEntry) {
	d := p.ensureDir(name)
	d.Listed = true
	p.unread = append(p.unread, d)
	for _, e := range entries {
		switch {
		case !e.IsDir():
			d.entries = append(d.entries, e)
		case p.skips(path.Join(name, e.Name()), true):
			d.omitted = append(d.omitted, e.Name())
		default:
			d.subdirs = append(d.subdirs, e.Name())
		}
	}
}

// skips reports whether an entry is left out of its directory's listing.
func (p *Plan) skips(name string, isDir bool) bool {
	if p.Skips(name, isDir) {
		return true
	}
	// Only the top of a tree such as .git is skipped, so a path that leads into the tree is still planned.
	return isNeverCopied(name) && !isNeverCopied(path.Dir(name))
}

// isNeverCopied reports whether name is, or is in, a tree that is large and holds no module.
func isNeverCopied(name string) bool {
	return names.In(".git", name) || names.In(names.ProvidersDir, name)
}

// readListedDirs reads the files of the directories that were listed since the last call, in parallel.
// It returns those directories.
func (p *Plan) readListedDirs() ([]*Dir, error) {
	dirs := p.unread
	p.unread = nil
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, d := range dirs {
		readers.Go(func() error { return p.readFiles(d) })
	}
	return dirs, readers.Wait()
}

// Unreadable deals with an error from reading an entry. It returns nil if the entry has vanished.
// Otherwise a strict plan returns the error, and any other plan records a warning and returns nil. An
// error about the root, or one that is not an [fs.PathError], is always returned.
func (p *Plan) Unreadable(name string, err error) error {
	pathErr := new(fs.PathError)
	switch {
	case name == "." || !errors.As(err, &pathErr):
		return err
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case p.Strict:
		return &fs.PathError{Op: "read", Path: p.OnDisk(name), Err: pathErr.Err}
	}
	p.addGap(leftOut(name, fmt.Sprintf("This cannot be read (%v), and is left out.", pathErr.Err)))
	return nil
}
