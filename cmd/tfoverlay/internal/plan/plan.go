// Package plan works out what a copy of the view holds: the scope, the modules that
// it calls, and the links. It writes nothing. An export stands alone, and a [Mirror]
// has a link to disk for every path that it does not copy.
//
// A name, here and in the packages that use this one, is a clean path with slashes,
// relative to the root of the plan.
package plan

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// A Source is what a plan copies from.
type Source struct {
	Root string // a real path
	// Patch replaces some files of the disk, as the base of a change does. It may be nil.
	Patch *disk.Patch
	// Disk has the files under Root, with Patch applied. It may lack some override files.
	Disk    fs.FS
	Options hclmerge.Options
	// Skips reports whether an entry is left out, unless a path leads into it. It may be nil.
	Skips func(name string, isDir bool) bool
	// KeepsJSON reports whether a .tf.json file stays JSON in the native view, given
	// its converted text. It may be nil.
	KeepsJSON func(name string, converted []byte) bool
	// IsUnmerged says that the copy has each file as it is on disk, override files too.
	IsUnmerged bool
	// Strict makes it an error if something cannot be read, and not a warning.
	Strict bool
}

// A Plan says what a copy holds.
type Plan struct {
	Source
	// View serves most files, and JSONView those that stay JSON. Of the directories
	// on disk, both list only those that the plan does.
	View, JSONView *overlayfs.FS

	dirs      map[string]*Dir
	order     []*Dir
	queue     []request
	unsettled []*Dir // listed, but their files are not yet read
	links     []link // to directories, which are settled last
	// passed has each real directory that a path was followed through, and calledThrough
	// each directory that the source of a module call spells out.
	passed, calledThrough map[string]bool
	isProbe               bool            // see ModuleOnDisk. Absolute sources may form a cycle, so it follows none.
	called                map[string]bool // the directories that local sources name
	climbedOut            map[string]bool // the directories that a source leaves by ".."

	mu   sync.Mutex
	gaps hcl.Diagnostics // what a scan of the copy misses
}

func newPlan(s Source) *Plan {
	if s.Skips == nil {
		s.Skips = func(string, bool) bool { return false }
	}
	p := &Plan{
		Source: s, dirs: map[string]*Dir{},
		passed: map[string]bool{}, called: map[string]bool{}, calledThrough: map[string]bool{}, climbedOut: map[string]bool{},
	}
	listed := Omit(s.Disk, func(name string, e fs.DirEntry) bool { return e.IsDir() && !p.Lists(name) })
	p.View = overlayfs.New(listed, func(o *hclmerge.Options) { *o = s.Options })
	p.JSONView = overlayfs.New(listed, func(o *hclmerge.Options) { *o, o.Native, o.OriginalSyntax = s.Options, false, true })
	return p
}

// A Dir is a directory of the plan. Its fields have the names of its entries, without
// the directory's own.
type Dir struct {
	Name string
	// Listed says that the plan has all of its files. Otherwise it is only on the way to
	// another directory, or holds a file that was named.
	Listed bool
	Files  []*File           // in order of name
	Hidden []string          // the files on disk that the view does not have
	Links  map[string]string // to other parts of the copy, with the name of each target
	ToDisk []string          // only in a mirror: the entries that are links to disk
	// Override is one of its override files, or "" if it has none.
	Override string
	Calls    []hclmerge.Call // its module blocks, with their ranges on disk
	Deep     bool            // the plan has the directories below it too
	// Installed has the full names of the modules that are installed for it.
	Installed []string
	// IsWithheld says that the copy gets none of its configuration files, though the plan knows them.
	IsWithheld bool

	entries []fs.DirEntry // all but the directories, until it is settled
	subdirs []string      // without those that are skipped
	omitted []string      // what is skipped or cannot be copied, such as a pipe
	// uncopied has what a copy loses of it, unless the copy has links to disk.
	uncopied hcl.Diagnostics
	dirLinks []link
}

// Merged reports whether the view of d differs from the disk.
func (d *Dir) Merged() bool { return len(d.Hidden) > 0 }

// Withholds reports whether the copy lacks an entry of d because d is withheld.
func (d *Dir) Withholds(entry string) bool { return d.IsWithheld && hclmerge.IsConfig(entry) }

// HiddenNames returns the full names of the files that are on disk, and not in the view.
func (d *Dir) HiddenNames() (names []string) {
	for _, file := range d.Hidden {
		names = append(names, path.Join(d.Name, file))
	}
	return names
}

// A File is a regular file of the copy.
type File struct {
	Name string
	// Text and Info are those of a file that planning had to read, as it does
	// configuration files. If Info is nil, the file is copied from disk.
	Text []byte
	Info fs.FileInfo
	// View serves the file, and knows its origins. It is nil in a directory that is not merged.
	View *overlayfs.FS
	// IsLink says that on disk it is a link to a file.
	IsLink bool
	// ReplacedIn is set for a file that is no part of the view, such as [Mirror.AddReplacedText]
	// makes. It is the file on disk that this one stands for.
	ReplacedIn string
}

func (d *Dir) search(file string) (int, bool) {
	return slices.BinarySearchFunc(d.Files, file, func(f *File, name string) int { return strings.Compare(f.Name, name) })
}

// Add adds a file, unless d has one of that name.
func (d *Dir) Add(f *File) {
	if i, found := d.search(f.Name); !found {
		d.Files = slices.Insert(d.Files, i, f)
	}
}

// Dirs returns the directories of the plan.
func (p *Plan) Dirs() []*Dir { return p.order }

// Dir returns one of them, or nil.
func (p *Plan) Dir(name string) *Dir { return p.dirs[name] }

// Lists reports whether the plan has a directory with all of its files.
func (p *Plan) Lists(name string) bool { return p.dirs[name] != nil && p.dirs[name].Listed }

// File returns a file of the plan, or nil.
func (p *Plan) File(name string) *File {
	if d := p.dirs[path.Dir(name)]; d != nil {
		if i, found := d.search(path.Base(name)); found {
			return d.Files[i]
		}
	}
	return nil
}

// Merged reports whether the view of any directory differs from the disk.
func (p *Plan) Merged() bool { return slices.ContainsFunc(p.order, (*Dir).Merged) }

func (p *Plan) dir(name string) *Dir {
	d := p.dirs[name]
	if d == nil {
		d = &Dir{Name: name, Links: map[string]string{}}
		p.dirs[name], p.order = d, append(p.order, d)
	}
	return d
}

func (p *Plan) gap(d *hcl.Diagnostic) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.gaps = append(p.gaps, d)
}

// Files yields each file of the plan, with its name.
func (p *Plan) Files(yield func(name string, f *File) bool) {
	for _, d := range p.order {
		for _, f := range d.Files {
			if !yield(path.Join(d.Name, f.Name), f) {
				return
			}
		}
	}
}

// OnDisk returns the path of a name.
func (p *Plan) OnDisk(name string) string { return filepath.Join(p.Root, filepath.FromSlash(name)) }

// Stat describes what a name leads to on disk.
func (p *Plan) Stat(name string) (fs.FileInfo, error) { return p.Patch.Stat(p.OnDisk(name)) }

// TextOnDisk returns what a regular file holds on disk, or nil.
func (p *Plan) TextOnDisk(name string) []byte { return p.Patch.ReadRegular(p.OnDisk(name)) }

// Rel returns the path to a name from a directory.
func (p *Plan) Rel(dir, name string) string {
	relative, _ := filepath.Rel(p.OnDisk(dir), p.OnDisk(name)) // Both are absolute, and on one volume.
	return relative
}

// NameOf returns the name of what a path on disk leads to, which need not exist yet.
func (p *Plan) NameOf(onDisk string) (name string, inside bool) {
	resolved, err := p.Patch.RealPath(onDisk)
	if name, inside = disk.Within(p.Root, resolved); !inside || err != nil {
		return name, false
	}
	return trueCase(p.Disk, name), true
}

// EntryOf is like NameOf, but does not follow a link to a file. Such a link is a file of
// the directory that holds it.
func (p *Plan) EntryOf(onDisk string) (name string, inside bool) {
	if info, err := p.Patch.Stat(onDisk); err != nil || info.IsDir() {
		return p.NameOf(onDisk)
	}
	dir, file := filepath.Split(onDisk)
	name, inside = p.NameOf(cmp.Or(dir, "."))
	return trueCase(p.Disk, path.Join(name, file)), inside
}

// trueCase returns a name as the listings spell it, on a file system that ignores case.
// Otherwise "Modules" and "modules" would be planned as two directories.
func trueCase(disk fs.FS, name string) string {
	if name == "." {
		return name
	}
	dir, last := trueCase(disk, path.Dir(name)), path.Base(name)
	other := strings.ToUpper(last)
	if other == last {
		other = strings.ToLower(last)
	}
	// Most file systems fail this test, which is quicker than a listing.
	if _, err := fs.Lstat(disk, path.Join(dir, other)); err == nil && other != last {
		entries, _ := fs.ReadDir(disk, dir)
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), last) })
		_, missing := fs.Lstat(disk, path.Join(dir, last))
		if missing == nil && i >= 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == last }) {
			last = entries[i].Name()
		}
	}
	return path.Join(dir, last)
}
