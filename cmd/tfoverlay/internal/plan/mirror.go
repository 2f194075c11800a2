package plan

import (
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
// is reached through a symlink to disk, so that file("../../x") still works.
type Mirror struct {
	*Plan
	// DataDir is a directory like .terraform, in which modules may be installed too.
	DataDir string
}

// NewMirror returns an empty mirror. The root of s must be the root of the disk.
func NewMirror(s Source) *Mirror {
	return &Mirror{Plan: newPlan(s)}
}

// Add adds a file or a directory to the scope, with the local and installed modules that
// it calls. Deep adds the subdirectories too.
func (m *Mirror) Add(name string, deep bool) error {
	m.queue = append(m.queue, request{name: name, deep: deep})
	return m.drain(func(d *Dir) {
		for _, module := range slices.Concat(m.followCalls(d), m.followInstalled(d)) {
			// Within a tree that it scans, a scanner may ignore the files behind a symlink. So a module
			// in such a tree is copied with its subdirectories.
			m.queue = append(m.queue, request{name: module, deep: m.isBelowDeep(module)})
		}
	})
}

// isBelowDeep reports whether a directory above name was added with its subdirectories.
func (m *Mirror) isBelowDeep(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if d := m.dirs[path.Dir(name)]; d != nil && d.Deep {
			return true
		}
	}
	return false
}

// Reserve makes sure that what a program writes to a path stays in the mirror, because no symlink
// to disk is on the way there. The path need not exist.
func (m *Mirror) Reserve(name string) {
	name, _ = m.passThrough(name)
	info, err := m.Stat(name)
	if err == nil && info.Mode().IsRegular() {
		m.ensureDir(path.Dir(name)).Add(&File{Name: path.Base(name)})
	}
	// Add the nearest directory that exists.
	for name != "." {
		if err == nil && info.IsDir() {
			break
		}
		name = path.Dir(name)
		info, err = m.Stat(name)
	}
	m.ensureDir(name)
}

// followInstalled sets d.Installed to the modules that the engine has installed for d. It returns those
// modules, and the directory of each modules.json that lists modules.
func (m *Mirror) followInstalled(d *Dir) (found []string) {
	if !slices.ContainsFunc(d.Files, func(f *File) bool { return hclmerge.IsConfig(f.Name) }) {
		return nil
	}
	nameOf := func(p string) string {
		// A path on another volume is outside the root, so nothing is added for it later.
		name, _ := disk.Within(m.Root, disk.From(m.OnDisk(d.Name), p))
		return name
	}
	dataDirs := []string{names.DataDir}
	if m.DataDir != "" && m.DataDir != names.DataDir {
		dataDirs = []string{names.DataDir, m.DataDir}
	}
	for _, dataDir := range dataDirs {
		manifest := nameOf(filepath.Join(dataDir, modules.Manifest))
		installed, _ := modules.ReadManifest(m.Disk, manifest) // The view reports an unreadable or broken manifest.
		if len(installed) > 0 {
			found = append(found, path.Dir(manifest))
		}
		for _, module := range installed {
			if module.Dir == "" {
				continue
			}
			name := nameOf(module.Dir)
			if _, err := fs.Stat(m.Disk, name); err == nil {
				d.Installed = append(d.Installed, name)
			}
		}
	}
	return append(found, d.Installed...)
}

// LinkTheRest completes the mirror. It adds the directories on the way to the scope, and
// a symlink for each entry that is not copied. Temp, a path on disk, gets no symlink.
func (m *Mirror) LinkTheRest(temp string) {
	m.addDirsOnTheWay()
	for _, d := range m.order {
		m.linkUncopied(d, temp)
	}
}

// addDirsOnTheWay adds the directories outside the scope that must be real directories in the mirror.
func (m *Mirror) addDirsOnTheWay() {
	for name := range m.passed {
		m.ensureDir(name)
	}
	// A symlink to a patched directory would show the disk without the patch.
	for _, dir := range m.Patch.Touched() {
		if name, isInside := disk.Within(m.Root, dir); isInside {
			m.ensureDir(name)
		}
	}
	// Each new parent is appended to m.order, so the loop goes on to add the parent's parent.
	for i := 0; i < len(m.order); i++ {
		m.ensureDir(path.Dir(m.order[i].Name))
	}
}

// linkUncopied adds a symlink for each entry of d that the mirror does not copy, except for temp.
func (m *Mirror) linkUncopied(d *Dir, temp string) {
	rest := slices.Concat(d.subdirs, d.omitted)
	if !d.Listed {
		// A directory may allow entering but not listing. The mirror then has only the way to the scope.
		entries, _ := m.Patch.ReadDir(m.OnDisk(d.Name))
		for _, e := range entries {
			if target, ok := m.targetInMirror(d, e); ok {
				d.Links[e.Name()] = target
			} else {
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

func (m *Mirror) has(name string) bool { return m.dirs[name] != nil || m.File(name) != nil }

// targetInMirror returns the target of an entry, if the entry is an uncopied symlink to something that
// the mirror has.
func (m *Mirror) targetInMirror(d *Dir, e fs.DirEntry) (target string, ok bool) {
	name := path.Join(d.Name, e.Name())
	if e.Type()&fs.ModeSymlink == 0 || m.has(name) {
		return "", false
	}
	target, inside := m.NameOf(m.OnDisk(name))
	return target, inside && m.has(target)
}
