package plan

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// readFiles turns the entries of d into its files, and reads the configuration files
// among them.
func (p *Plan) readFiles(d *Dir) error {
	entries, err := p.applyView(d)
	if err != nil {
		return p.Unreadable(d.Name, err)
	}
	for _, e := range entries {
		if err := p.addEntry(d, e); err != nil {
			return err
		}
	}
	return nil
}

// addEntry adds an entry to d as a file or as a symlink to a directory, or records it as omitted.
func (p *Plan) addEntry(d *Dir, e fs.DirEntry) error {
	name := path.Join(d.Name, e.Name())
	isConfig := hclmerge.IsConfig(e.Name())
	// In a mirror an omitted file becomes a symlink to disk, which would show a primary unmerged.
	mustCopy := isConfig && d.Merged()
	if p.skips(name, false) && !mustCopy {
		d.omitted = append(d.omitted, e.Name())
		return nil
	}
	if !e.Type().IsRegular() {
		isFile := p.recordIrregular(d, e)
		if !isFile {
			return nil
		}
	}
	f := &File{Name: e.Name(), IsLink: !e.Type().IsRegular()}
	if isConfig {
		if err := p.read(d, f); err != nil {
			d.omitted = append(d.omitted, e.Name())
			return p.Unreadable(name, err)
		}
		d.Calls = append(d.Calls, callsIn(d, f)...)
	}
	d.Add(f)
	return nil
}

// applyView returns the entries of d, with the view's configuration files in place of the ones on
// disk. It also sets d.Hidden and d.Override.
func (p *Plan) applyView(d *Dir) ([]fs.DirEntry, error) {
	onDisk := d.entries
	d.entries = nil
	// Most directories have only plain .tf files, and need no view.
	if p.IsUnmerged || !slices.ContainsFunc(onDisk, mayDifferInView) {
		return onDisk, nil
	}
	// No fs.FS can open a name that is not UTF-8. Such a directory gets a diagnostic elsewhere.
	if !utf8.ValidString(d.Name) {
		return onDisk, nil
	}
	inView, err := p.View.ReadDir(d.Name)
	if err != nil {
		return nil, err
	}
	// Each file on disk is deleted from configs below, which leaves the files that only the view has.
	configs := map[string]fs.DirEntry{}
	for _, e := range inView {
		if isConfigFile(e) {
			configs[e.Name()] = e
		}
	}
	var entries []fs.DirEntry
	for _, e := range onDisk {
		name := e.Name()
		if hclmerge.IsOverride(name) {
			d.Override = name
		}
		if configs[name] == nil && p.keepsJSON(path.Join(d.Name, name)) {
			// The file on disk takes the place of its converted form.
			name = path.Base(Renamed(p.View, path.Join(d.Name, name)))
		}
		if isConfigFile(e) && configs[name] == nil {
			d.Hidden = append(d.Hidden, name)
		} else {
			entries = append(entries, e)
		}
		delete(configs, name)
	}
	for _, e := range inView {
		if configs[e.Name()] != nil {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func isConfigFile(e fs.DirEntry) bool { return hclmerge.IsConfig(e.Name()) && !e.IsDir() }

// mayDifferInView reports whether an entry can make the view of its directory differ from the disk. An
// override file can, and so can a configuration file that the view may convert or rename.
func mayDifferInView(e fs.DirEntry) bool {
	if !isConfigFile(e) {
		return false
	}
	return hclmerge.IsOverride(e.Name()) || !strings.HasSuffix(e.Name(), ".tf")
}

// keepsJSON reports whether a file on disk stays JSON, though the native view converts it.
func (p *Plan) keepsJSON(name string) bool {
	if p.KeepsJSON == nil || !strings.HasSuffix(name, ".tf.json") {
		return false
	}
	converted, err := p.View.ReadFile(Renamed(p.View, name))
	return err == nil && p.KeepsJSON(name, converted)
}

// Renamed returns the name that a native view gives a file on disk, or "" if the view does not rename
// the file. The new name has ".tf" added, as in "cdk.tf.json.tf". If another file has that name, ".tf"
// is added again.
func Renamed(view *overlayfs.FS, name string) string {
	for renamed := name + ".tf"; ; renamed += ".tf" {
		sources, err := view.Sources(renamed)
		if err != nil {
			return ""
		}
		if len(sources) > 0 && sources[0] == name {
			return renamed
		}
	}
}

// read fills in the Text, Info and View of a configuration file.
func (p *Plan) read(d *Dir, f *File) error {
	const largest = 64 << 20 // hclmerge.Calls reads no larger file.
	name := path.Join(d.Name, f.Name)
	from := p.Disk
	if d.Merged() {
		f.View = p.View
		if p.keepsJSON(name) {
			f.View = p.JSONView
		}
		from = f.View
	} else if !utf8.ValidString(name) {
		return nil // No fs.FS can open this name, so the file is copied from disk.
	}
	file, err := from.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // The file is only read, so a failed Close loses nothing.
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if f.View == nil && info.Size() > largest {
		return nil // The file is copied from disk.
	}
	text := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = text.ReadFrom(file)
	f.Text = text.Bytes()
	f.Info = info
	return err
}

// Sources returns the files on disk that a file of the plan is made from: first the file itself, under
// its name on disk, and then the override files that are merged into it.
func (p *Plan) Sources(name string) []string {
	switch f := p.File(name); {
	case f != nil && f.ReplacedIn != "":
		return []string{path.Join(path.Dir(name), f.ReplacedIn)}
	case f != nil && f.View != nil:
		if sources, err := f.View.Sources(name); err == nil && len(sources) > 0 {
			return sources
		}
	}
	return []string{name}
}

// Hides reports whether a file is on disk, and not in the view.
func (p *Plan) Hides(name string) bool {
	d := p.dirs[path.Dir(name)]
	return d != nil && slices.Contains(d.Hidden, path.Base(name))
}

// Primaries returns the configuration files of the view in a directory of the plan.
func (p *Plan) Primaries(dir string) (names []string) {
	for _, f := range p.dirs[dir].Files {
		if hclmerge.IsConfig(f.Name) && f.ReplacedIn == "" {
			names = append(names, path.Join(dir, f.Name))
		}
	}
	return names
}

// MergedInto returns the files of the view that have text from a hidden file, such as an override file.
func (p *Plan) MergedInto(name string) []string {
	return slices.DeleteFunc(p.Primaries(path.Dir(name)), func(primary string) bool {
		return !slices.Contains(p.Sources(primary), name)
	})
}

// IsChanged reports whether a file of the plan holds merged or converted text.
func (p *Plan) IsChanged(name string) bool {
	return p.File(name).View != nil && !slices.Equal(p.Sources(name), []string{name})
}

// Changes returns what the overrides of one directory change.
func (p *Plan) Changes(dir string) []hclmerge.Change {
	flat := Omit(p.Disk, func(_ string, e fs.DirEntry) bool { return e.IsDir() })
	return overlayfs.New(flat, func(o *hclmerge.Options) { *o = p.Options }).Explain(dir)
}
