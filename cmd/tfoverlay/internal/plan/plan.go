// Package plan works out what a copy of the view holds: the scope, the modules that the
// scope calls, and the symlinks. It writes nothing. There are two kinds of copy. An export
// is self-contained, and a [Mirror] has a symlink to disk for every path that it does not copy.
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
	// Patch replaces some files of the disk, for example to show the base revision of a review. It may be nil.
	Patch *disk.Patch
	// Disk has the files under Root, with Patch applied. It may lack some override files.
	Disk    fs.FS
	Options hclmerge.Options
	// Skips reports whether an entry is left out. A skipped entry is still planned if a path that is
	// added to the plan leads into it. Skips may be nil.
	Skips func(name string, isDir bool) bool
	// KeepsJSON reports whether a .tf.json file stays JSON in the native view, given
	// its converted text. It may be nil.
	KeepsJSON func(name string, converted []byte) bool
	// IsUnmerged says that the copy has each file as it is on disk, including the override files.
	IsUnmerged bool
	// Strict makes an unreadable entry an error instead of a warning.
	Strict bool
}

// A Plan says what a copy holds.
type Plan struct {
	Source
	// View serves most files, and JSONView serves the files that stay JSON. Both list only the
	// directories that the plan lists.
	View, JSONView *overlayfs.FS

	dirs   map[string]*Dir
	order  []*Dir    // the values of dirs, in the order in which they were added
	queue  []request // paths that are still to be added
	unread []*Dir    // directories that are listed, but whose files are not yet read
	links  []link    // symlinks to directories, which wait until the queue is empty

	// passed has each real directory that was passed on the way along a path with a symlink in it.
	passed map[string]bool
	// called has the directories that local module sources name.
	called map[string]bool
	// calledThrough has the directories in called, and all their parents. Symlinks are not resolved.
	calledThrough map[string]bool
	// climbedOut has the directories that a module source leaves by "..".
	climbedOut map[string]bool
	// isProbe marks a plan made by ModuleOnDisk. A probe never starts another probe, because absolute
	// module sources may form a cycle.
	isProbe bool

	mu   sync.Mutex      // guards gaps
	gaps hcl.Diagnostics // what a scan of the copy misses
}

func newPlan(s Source) *Plan {
	if s.Skips == nil {
		s.Skips = func(string, bool) bool { return false }
	}
	p := &Plan{
		Source:        s,
		dirs:          map[string]*Dir{},
		passed:        map[string]bool{},
		called:        map[string]bool{},
		calledThrough: map[string]bool{},
		climbedOut:    map[string]bool{},
	}
	listed := Omit(s.Disk, func(name string, e fs.DirEntry) bool { return e.IsDir() && !p.Lists(name) })
	p.View = overlayfs.New(listed, func(o *hclmerge.Options) { *o = s.Options })
	p.JSONView = overlayfs.New(listed, func(o *hclmerge.Options) {
		*o = s.Options
		o.Native = false
		o.OriginalSyntax = true
	})
	return p
}

// A Dir is a directory of the plan. Unless a field says otherwise, it names an entry by the last
// element alone: "main.tf", and not "prod/main.tf".
type Dir struct {
	Name string
	// Listed says that the plan has all the files of the directory. Otherwise the directory is only on
	// the way to another directory, or holds a file that was added by name.
	Listed bool
	Files  []*File           // sorted by name
	Hidden []string          // the files on disk that the view does not have
	Links  map[string]string // symlinks to other parts of the copy, each with the full name of its target
	ToDisk []string          // only in a mirror: the entries that are symlinks to disk
	// Override is one of the directory's override files, or "" if it has none.
	Override string
	Calls    []hclmerge.Call // the directory's module blocks, with their ranges on disk
	Deep     bool            // whether the plan has the subdirectories too, at every depth
	// Installed has the full names of the modules that are installed for the directory.
	Installed []string
	// IsWithheld says that the directory's configuration files are planned, but left out of the copy.
	IsWithheld bool

	entries []fs.DirEntry // the entries other than directories, until readFiles takes them
	subdirs []string      // the subdirectories that are not skipped
	omitted []string      // the entries that are skipped or cannot be copied, such as a pipe
	// uncopied has warnings about the entries that a copy loses, unless the copy has symlinks to disk.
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
	// Text and Info are set if planning had to read the file, as it does for configuration files.
	// If Info is nil, the file is copied from disk.
	Text []byte
	Info fs.FileInfo
	// View serves the file, and knows its origins. It is nil in a directory that is not merged.
	View *overlayfs.FS
	// IsLink says that the file is a symlink on disk.
	IsLink bool
	// ReplacedIn is set for an extra file that is not part of the view, such as [Mirror.AddReplacedText]
	// makes. It names the file on disk that the extra file stands for.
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

// Dir returns a directory of the plan, or nil.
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

// ensureDir returns a directory of the plan, and adds it first if the plan lacks it.
func (p *Plan) ensureDir(name string) *Dir {
	d := p.dirs[name]
	if d == nil {
		d = &Dir{Name: name, Links: map[string]string{}}
		p.dirs[name] = d
		p.order = append(p.order, d)
	}
	return d
}

// addGap records something that a scan of the copy misses. It is safe for concurrent use.
func (p *Plan) addGap(d *hcl.Diagnostic) {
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
	relative, _ := filepath.Rel(p.OnDisk(dir), p.OnDisk(name)) // Rel cannot fail for absolute paths on one volume.
	return relative
}

// NameOf returns the name of what a path on disk leads to, which need not exist yet.
func (p *Plan) NameOf(onDisk string) (name string, inside bool) {
	resolved, err := p.Patch.RealPath(onDisk)
	name, inside = disk.Within(p.Root, resolved)
	if !inside || err != nil {
		return name, false
	}
	return trueCase(p.Disk, name), true
}

// EntryOf is like NameOf, but does not follow a symlink to a file. Such a symlink counts as a file of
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
func trueCase(fsys fs.FS, name string) string {
	if name == "." {
		return name
	}
	dir := trueCase(fsys, path.Dir(name))
	return path.Join(dir, listedSpelling(fsys, dir, path.Base(name)))
}

// listedSpelling returns an entry of dir as the listing of dir spells it.
func listedSpelling(fsys fs.FS, dir, entry string) string {
	otherCase := strings.ToUpper(entry)
	if otherCase == entry {
		otherCase = strings.ToLower(entry)
	}
	if otherCase == entry {
		return entry
	}
	// Most file systems respect case. Looking for the other spelling shows that faster than a listing does.
	if _, err := fs.Lstat(fsys, path.Join(dir, otherCase)); err != nil {
		return entry
	}
	if _, err := fs.Lstat(fsys, path.Join(dir, entry)); err != nil {
		return entry
	}
	listing, _ := fs.ReadDir(fsys, dir)
	if slices.ContainsFunc(listing, func(e fs.DirEntry) bool { return e.Name() == entry }) {
		return entry
	}
	for _, e := range listing {
		if strings.EqualFold(e.Name(), entry) {
			return e.Name()
		}
	}
	return entry
}
