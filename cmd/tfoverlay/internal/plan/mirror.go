package plan

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// A Mirror is a copy of the whole disk in which only the scope is real. Every other path
// is reached through a link to disk, so that file("../../x") still works.
type Mirror struct {
	*Plan
	// DataDir is a directory like .terraform, in which modules may be installed too.
	DataDir string
}

// NewMirror returns an empty mirror. The root of s is that of the disk.
func NewMirror(s Source) *Mirror {
	return &Mirror{Plan: newPlan(s)}
}

// Add adds a file or a directory to the scope, with the local and installed modules that
// it calls. Deep adds the directories below it too.
func (m *Mirror) Add(name string, deep bool) error {
	m.queue = append(m.queue, request{name, deep})
	return m.drain(func(d *Dir) {
		for _, module := range slices.Concat(m.followCalls(d), m.followInstalled(d)) {
			// Within a tree that it scans, a scanner may read no file behind a link.
			m.queue = append(m.queue, request{module, m.isBelowDeep(module)})
		}
	})
}

func (m *Mirror) isBelowDeep(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if d := m.dirs[path.Dir(name)]; d != nil && d.Deep {
			return true
		}
	}
	return false
}

// Reserve makes sure that what a program writes to a path stays in the mirror: no link
// to disk is on the way there. The path need not exist.
func (m *Mirror) Reserve(name string) {
	name, _ = m.pass(name)
	info, err := m.Stat(name)
	if err == nil && info.Mode().IsRegular() {
		m.dir(path.Dir(name)).Add(&File{Name: path.Base(name)})
	}
	for ; name != "." && (err != nil || !info.IsDir()); info, err = m.Stat(name) {
		name = path.Dir(name)
	}
	m.dir(name)
}

// followInstalled returns the modules that the engine has installed for d, and the files that list them.
func (m *Mirror) followInstalled(d *Dir) (found []string) {
	if !slices.ContainsFunc(d.Files, func(f *File) bool { return hclmerge.IsConfig(f.Name) }) {
		return nil
	}
	nameOf := func(p string) string {
		name, _ := disk.Within(m.Root, disk.From(m.OnDisk(d.Name), p)) // If it is on another volume, nothing is added for it.
		return name
	}
	for _, dataDir := range slices.Compact([]string{names.DataDir, cmp.Or(m.DataDir, names.DataDir)}) {
		manifest := nameOf(filepath.Join(dataDir, modules.Manifest))
		installed, _ := modules.ReadManifest(m.Disk, manifest) // If it is unreadable or broken, the view has a diagnostic.
		if len(installed) > 0 {
			found = append(found, path.Dir(manifest))
		}
		for _, module := range installed {
			if _, err := fs.Stat(m.Disk, nameOf(module.Dir)); module.Dir != "" && err == nil {
				d.Installed = append(d.Installed, nameOf(module.Dir))
			}
		}
	}
	return append(found, d.Installed...)
}

// LinkTheRest completes the mirror. It adds the directories on the way to the scope, and
// a link for each entry that is not copied. Temp, a path on disk, gets no link.
func (m *Mirror) LinkTheRest(temp string) {
	for name := range m.passed {
		m.dir(name)
	}
	for _, dir := range m.Patch.Touched() { // A link to such a directory would lead past the patch.
		if name, isInside := disk.Within(m.Root, dir); isInside {
			m.dir(name)
		}
	}
	for i := 0; i < len(m.order); i++ {
		m.dir(path.Dir(m.order[i].Name))
	}
	for _, d := range m.order {
		rest := slices.Concat(d.subdirs, d.omitted)
		if !d.Listed {
			// If it may be entered but not listed, only the way to the scope is there.
			entries, _ := m.Patch.ReadDir(m.OnDisk(d.Name))
			for _, e := range entries {
				if !m.leadsWithin(d, e) {
					rest = append(rest, e.Name())
				}
			}
		}
		for _, entry := range rest {
			if name := path.Join(d.Name, entry); !m.has(name) && m.OnDisk(name) != temp {
				d.ToDisk = append(d.ToDisk, entry)
			}
		}
	}
}

func (m *Mirror) has(name string) bool { return m.dirs[name] != nil || m.File(name) != nil }

// leadsWithin reports whether an entry is a link to something that the mirror has. If so,
// it adds a link to that.
func (m *Mirror) leadsWithin(d *Dir, e fs.DirEntry) bool {
	name := path.Join(d.Name, e.Name())
	if e.Type()&fs.ModeSymlink == 0 || m.has(name) {
		return false
	}
	target, inside := m.NameOf(m.OnDisk(name))
	if !inside || !m.has(target) {
		return false
	}
	d.Links[e.Name()] = target
	return true
}
