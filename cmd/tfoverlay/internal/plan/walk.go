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
	deep bool // the directories below it are wanted too
}

// drain works off the queue. It calls follow with each directory whose files it has
// read, and follow may queue more.
func (p *Plan) drain(follow func(*Dir)) error {
	for len(p.queue)+len(p.links) > 0 {
		queue, links := p.queue, []link(nil)
		p.queue = nil
		if len(queue) == 0 { // Only now is it known which links modules are called through.
			links, p.links = p.links, nil
		}
		for _, r := range queue {
			if err := p.addPath(r); err != nil {
				return err
			}
		}
		for _, l := range links {
			if err := p.addDirectoryLink(l); err != nil {
				return err
			}
		}
		settled, err := p.settle()
		if err != nil {
			return err
		}
		for _, d := range settled {
			p.links = append(p.links, d.dirLinks...)
			follow(d)
		}
	}
	return nil
}

// addPath passes over a name that leads to nothing. A configuration file brings its
// directory along, since that is its module.
func (p *Plan) addPath(r request) error {
	resolved, inside := p.pass(r.name)
	if !inside {
		return nil
	}
	switch info, err := p.Stat(resolved); {
	case err != nil && r.name == ".":
		return err
	case err != nil:
	case info.IsDir():
		return p.addDirectory(resolved, r.deep)
	case info.Mode().IsRegular() && hclmerge.IsConfig(path.Base(resolved)):
		return p.addDirectory(path.Dir(resolved), r.deep)
	case info.Mode().IsRegular():
		p.dir(path.Dir(resolved)).Add(&File{Name: path.Base(resolved)})
	}
	return nil
}

// pass returns what a name leads to, and notes the directories on the way.
func (p *Plan) pass(name string) (resolved string, inside bool) {
	resolved, inside = p.NameOf(p.OnDisk(name))
	for dir := name; resolved != name && dir != "."; dir = path.Dir(dir) {
		if through, ok := p.NameOf(p.OnDisk(path.Dir(dir))); ok {
			p.passed[through] = true
		}
	}
	return resolved, inside
}

// addDirectory lists a directory. Its files wait for settle.
func (p *Plan) addDirectory(name string, deep bool) error {
	if !p.Lists(name) {
		entries, err := p.Patch.ReadDir(p.OnDisk(name))
		if err != nil {
			return p.Unreadable(name, err)
		}
		d := p.dir(name)
		d.Listed, p.unsettled = true, append(p.unsettled, d)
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

func (p *Plan) skips(name string, isDir bool) bool {
	return p.Skips(name, isDir) || isNeverCopied(name) && !isNeverCopied(path.Dir(name))
}

// isNeverCopied reports whether name is, or is in, a tree that is large and holds no module.
func isNeverCopied(name string) bool {
	return names.In(".git", name) || names.In(names.ProvidersDir, name)
}

// settle reads the directories that were listed since the last call, and returns them.
func (p *Plan) settle() ([]*Dir, error) {
	dirs := p.unsettled
	p.unsettled = nil
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, d := range dirs {
		readers.Go(func() error { return p.readFiles(d) })
	}
	return dirs, readers.Wait()
}

// Unreadable deals with an error from reading an entry. It returns nil if the entry has
// vanished. Otherwise it returns the error for a strict plan, and notes a gap for any other.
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
	p.gap(leftOut(name, fmt.Sprintf("This cannot be read (%v), and is left out.", pathErr.Err)))
	return nil
}
