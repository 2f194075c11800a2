// Package report rewrites what a scanner says about a copy of the view, so that
// it names the files and lines on disk.
package report

import (
	"fmt"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// A Mapper knows where a copy is, and what it is of. Its names are paths in the
// view. It is safe for concurrent use.
type Mapper struct {
	View *overlayfs.FS
	Root string // the real directory that View shows
	Copy string // the copy, whose parent has a name that is in no other path
	Dir  string // where the tool ran
	// Scanned has the directories that the tool's arguments name.
	Scanned []string
	OfFiles map[string]bool // those of them that they name a file of
	// Mentioned has more that it may have scanned, which rank with Dir.
	Mentioned []string
	// Has reports whether the copy has a configuration file.
	Has func(name string) bool
	// Merged yields those whose lines may not be as on disk. It may be nil.
	Merged iter.Seq[string]
	Warn   func(message string)

	warned   sync.Map
	once     sync.Once
	scrubber *strings.Replacer // made on first use
	indexed  sync.Once
	tails    map[string]bool // the merged files' names, from each of their directories
}

func (m *Mapper) warnOnce(message string) {
	if _, again := m.warned.LoadOrStore(message, true); !again {
		m.Warn(message)
	}
}

// A place is a path as a tool has written it, with a range in that file. A range
// with no line stands for the whole file.
type place struct {
	path string
	hcl.Range
	// base is the directory that the report says the path is relative to, or "".
	base string
}

func lines(path string, start, end int) place {
	return place{path: path, Range: hcl.Range{Start: hcl.Pos{Line: start}, End: hcl.Pos{Line: max(start, end)}}}
}

// inCopy returns the name of a path that leads into the copy. Before the copy's
// own name, a tool may write anything: tflint a path from where it ran, and
// Checkov the same without its "../".
func (m *Mapper) inCopy(p string) (string, bool) {
	_, name, found := strings.Cut(filepath.ToSlash(p)+"/", filepath.Base(filepath.Dir(m.Copy))+"/"+filepath.Base(m.Copy)+"/")
	return path.Clean(name), found
}

// dirOf returns the name of a directory as a tool has written it.
func (m *Mapper) dirOf(p string) string {
	if name, ok := m.inCopy(p); ok {
		return name
	}
	return path.Join(m.Dir, filepath.ToSlash(p))
}

// find returns the files that a tool may mean by a path.
func (m *Mapper) find(p, base string) []string {
	p = filepath.ToSlash(p)
	if _, file := path.Split(p); !hclmerge.IsConfig(file) {
		return nil
	}
	if name, ok := m.inCopy(p); ok {
		return m.filesIn(name, ".")
	}
	if m.Has(base) {
		base = path.Dir(base) // Told to scan one file, Trivy makes that file the base.
	}
	tries := [][]string{m.Scanned, append([]string{m.Dir}, m.Mentioned...)}
	if name := path.Join(m.Dir, "./"+p); m.OfFiles[path.Dir(name)] {
		tries = [][]string{{m.Dir}, m.Scanned} // A tool names a file as it was given.
	}
	if base != "" {
		tries = slices.Insert(tries, 0, []string{base})
	}
	// Checkov drops the "../" from some paths.
	for dir := m.Dir; dir != "." && strings.LastIndex(p, "/") > 0; dir = path.Dir(dir) {
		tries = append(tries, []string{path.Dir(dir)})
	}
	for {
		for _, dirs := range tries {
			if names := m.filesIn(p, dirs...); names != nil {
				return names
			}
		}
		// Trivy puts an installed module's source before its path.
		if !strings.Contains(p, "/.terraform/modules/") {
			return nil
		}
		_, p, _ = strings.Cut(p, "/")
	}
}

// filesIn returns the files that a path leads to from some directories. It is
// relative even if it starts with a slash, as Checkov's do.
func (m *Mapper) filesIn(p string, dirs ...string) (names []string) {
	for _, dir := range dirs {
		if name := path.Join(dir, "./"+p); m.Has(name) {
			names = append(names, name)
		}
	}
	return names
}

// move returns the origin of a place, with its path spelled in the same way, and
// with Filename as its name. If there is none, it returns the place and false.
func (m *Mapper) move(at place) (place, bool) {
	names := m.find(at.path, at.base)
	if names == nil {
		m.warnIfUnplaced(at)
	}
	var moved []place
	for _, name := range names {
		if origin, ok := m.origin(name, at.Range); ok {
			moved = append(moved, place{withBase(at.path, path.Base(origin.Filename)), origin, at.base})
		}
	}
	differs := func(p place) bool {
		return p.path != moved[0].path || p.Start != moved[0].Start || p.End != moved[0].End
	}
	switch {
	case len(moved) == 0:
		return at, false
	case slices.ContainsFunc(moved, differs):
		m.warnOnce(fmt.Sprintf("%s could be in more than one of the directories scanned, so the report has the view's lines for it. Scan one directory at a time, and give it as an argument of its own.", at.path))
		return at, false
	}
	return moved[0], true
}

// warnIfUnplaced is for a place that leads to no file. If it could be a merged
// file's from some other directory, the tool learnt of that one in its own way.
func (m *Mapper) warnIfUnplaced(at place) {
	if at.Start.Line == 0 || m.Merged == nil {
		return
	}
	m.indexed.Do(func() {
		m.tails = map[string]bool{}
		for name := range m.Merged {
			for more := true; more && !m.tails[name]; _, name, more = strings.Cut(name, "/") {
				m.tails[name] = true
			}
		}
	})
	if m.tails[path.Clean("./"+filepath.ToSlash(at.path))] {
		m.warnOnce("a report's paths are from a directory that no argument names, so it has the view's lines. Give the directory to scan as an argument of its own.")
	}
}

func (m *Mapper) origin(name string, r hcl.Range) (hcl.Range, bool) {
	r.Filename = name
	if r.Start == (hcl.Pos{}) && r.End == (hcl.Pos{}) {
		return hcl.Range{Filename: m.nameOnDisk(name)}, true
	}
	origin, err := m.View.Origin(r)
	if err != nil && r.End != r.Start { // Some tools count a line or a column too many.
		r.End = r.Start
		origin, err = m.View.Origin(r)
	}
	return origin, err == nil
}

// nameOnDisk returns the file that stands for one of the view as a whole: itself,
// the one that it was renamed from, or else its first origin.
func (m *Mapper) nameOnDisk(name string) string {
	for old, cut := name, true; cut; old, cut = strings.CutSuffix(old, ".tf") {
		if _, err := os.Lstat(m.onDisk(old)); err == nil && hclmerge.IsConfig(path.Base(old)) && (old == name || !m.Has(old)) {
			return old
		}
	}
	if origin, err := m.View.Origin(hcl.Range{Filename: name, Start: hcl.Pos{Line: 1}}); err == nil {
		return origin.Filename
	}
	return name
}

func (m *Mapper) onDisk(name string) string { return filepath.Join(m.Root, filepath.FromSlash(name)) }

// withBase returns a path with another last element. An origin is always in the
// same directory.
func withBase(p, base string) string {
	return p[:strings.LastIndexAny(p, "/"+string(filepath.Separator))+1] + base
}

// rename returns a path that stands for a whole file, as it is on disk.
func (m *Mapper) rename(p string) string {
	moved, _ := m.move(place{path: p})
	return moved.path
}
