// Package export writes a view to disk, for programs that read only real files.
// A [Plan] finds what there is to write, and then [Plan.Copy] writes it.
//
// Its names are clean paths with slashes, relative to the root of the plan.
package export

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// A Plan is the trees that an export holds, with the modules that they call.
type Plan struct {
	View *overlayfs.FS
	Root string // the real path of the directory that View shows
	// Skips reports whether an entry is left out, unless a path leads into it.
	Skips func(name string) bool
	// Lenient makes what cannot be read a Gap, and not a failure.
	Lenient bool
	// Mirror is for a copy in which every other path on disk has a link. So no
	// link needs its target copied, and nothing is outside.
	Mirror bool
	// DataDir is the engine's TF_DATA_DIR, or empty.
	DataDir string

	dirs      map[string]*Dir
	order     []*Dir
	queue     []string // paths that must be there in the end
	unsettled []*Dir
	links     []link // to directories, which are settled last
	// passed has every directory that a path was followed through, and
	// calledThrough those of the paths in module calls.
	passed, calledThrough map[string]bool
	climbedOut            map[string]bool // the directories that a call leads out of

	mu   sync.Mutex
	gaps map[Gap]bool
}

// A Dir is a directory of the plan.
type Dir struct {
	Name string
	// These have the names of its entries, without the directory's.
	Files   []string
	Links   map[string]string // with the name of what each leads to
	Skipped []string          // what is left out, as is a pipe or a broken link
	Hidden  []string          // what the view hides

	entries          []fs.DirEntry // those that are no directories, until it is settled
	whole            bool          // it was listed, and does not only hold a file that was named
	subdirs          []string      // by their full names, as are the modules that it calls
	calls, installed []string
}

// Merged reports whether the view of d is not as on disk, so that its
// configuration files must be read through the view.
func (d *Dir) Merged() bool { return len(d.Hidden) > 0 }

// A Gap is something that the export lacks.
type Gap struct {
	Name, Reason string
	Outside      bool // a larger root would hold it
}

func (p *Plan) gap(g Gap) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.gaps == nil {
		p.gaps = map[Gap]bool{}
	}
	p.gaps[g] = true
}

// TakeGaps returns those found since the last call, in order of name.
func (p *Plan) TakeGaps() []Gap {
	gaps := slices.SortedFunc(maps.Keys(p.gaps), func(a, b Gap) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Reason, b.Reason)) })
	p.gaps = nil
	return gaps
}

// Dirs returns the directories of the plan.
func (p *Plan) Dirs() []*Dir { return p.order }

// Dir returns one of them, or nil.
func (p *Plan) Dir(name string) *Dir { return p.dirs[name] }

// Passed returns the real directories that paths were followed through.
func (p *Plan) Passed() []string { return slices.Collect(maps.Keys(p.passed)) }

// OnDisk returns the path of a name.
func (p *Plan) OnDisk(name string) string { return filepath.Join(p.Root, filepath.FromSlash(name)) }

// Rel returns the path to a name from a directory.
func (p *Plan) Rel(dir, name string) string {
	relative, _ := filepath.Rel(p.OnDisk(dir), p.OnDisk(name)) // Both are absolute, and on one volume.
	return relative
}

// Add adds trees and files, and the modules that they call. A name that leads to
// nothing is passed over.
func (p *Plan) Add(names ...string) error {
	if p.dirs == nil {
		p.dirs, p.passed, p.calledThrough, p.climbedOut = map[string]*Dir{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	}
	p.queue = append(p.queue, names...)
	for len(p.queue)+len(p.links) > 0 {
		queue, links := p.queue, []link(nil)
		p.queue = nil
		if len(queue) == 0 {
			links, p.links = p.links, nil
		}
		for _, name := range queue {
			if err := p.addPath(name); err != nil {
				return err
			}
		}
		for _, l := range links {
			if err := p.addDirectoryLink(l); err != nil {
				return err
			}
		}
		if err := p.settle(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) addPath(name string) error {
	resolved, inside := p.pass(name)
	if !inside || !p.Mirror && isNeverCopied(resolved) {
		return nil
	}
	switch info, err := os.Stat(p.OnDisk(resolved)); {
	case err != nil && name == ".":
		return err
	case err != nil:
	case info.IsDir():
		return p.addTree(resolved)
	case info.Mode().IsRegular() && !hclmerge.IsConfig(path.Base(resolved)):
		if d := p.dir(path.Dir(resolved)); !slices.Contains(d.Files, path.Base(resolved)) {
			d.Files = append(d.Files, path.Base(resolved))
		}
	case info.Mode().IsRegular():
		return p.addTree(path.Dir(resolved))
	}
	return nil
}

// NameOf returns what a path on disk leads to, which need not exist yet.
func (p *Plan) NameOf(onDisk string) (name string, inside bool) {
	resolved, err := RealPath(onDisk)
	name, inside = Within(p.Root, resolved)
	return name, inside && err == nil
}

// pass returns what a name leads to, and notes the directories on the way.
func (p *Plan) pass(name string) (resolved string, inside bool) {
	resolved, inside = p.NameOf(p.OnDisk(name))
	for dir := name; resolved != name && dir != "."; dir = path.Dir(dir) {
		if parent, err := RealPath(p.OnDisk(path.Dir(dir))); err == nil {
			through, _ := Within(p.Root, parent)
			p.passed[through] = true
		}
	}
	return resolved, inside
}

// isNeverCopied reports whether name is, or is in, a tree that no export has.
func isNeverCopied(name string) bool {
	name = "/" + name + "/"
	return strings.Contains(name, "/.git/") || strings.Contains(name, "/.terraform/providers/")
}

func (p *Plan) dir(name string) *Dir {
	d := p.dirs[name]
	if d == nil {
		d = &Dir{Name: name}
		p.dirs[name], p.order = d, append(p.order, d)
	}
	return d
}

// IsSkipped reports whether a name is, or is in, a tree that the plan passes over.
func (p *Plan) IsSkipped(name string) bool {
	for ; name != "." && p.dirs[name] == nil; name = path.Dir(name) {
		if p.Skips(name) || isNeverCopied(name) {
			return true
		}
	}
	return false
}
