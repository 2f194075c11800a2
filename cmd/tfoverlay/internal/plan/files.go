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
		name, isConfig := path.Join(d.Name, e.Name()), hclmerge.IsConfig(e.Name())
		switch {
		case p.skips(name, false) && (!d.Merged() || !isConfig): // A link to a primary would show it unmerged.
			d.omitted = append(d.omitted, e.Name())
			continue
		case !e.Type().IsRegular() && !p.examine(d, e):
			continue
		}
		f := &File{Name: e.Name(), IsLink: !e.Type().IsRegular()}
		if isConfig {
			if err := p.read(d, f); err != nil {
				d.omitted = append(d.omitted, e.Name())
				if err := p.Unreadable(name, err); err != nil {
					return err
				}
				continue
			}
			d.Calls = append(d.Calls, callsIn(d, f)...)
		}
		d.Add(f)
	}
	return nil
}

// applyView returns the entries of d, with the configuration files that the view has in
// place of those on disk. Most directories need no view for that.
func (p *Plan) applyView(d *Dir) ([]fs.DirEntry, error) {
	onDisk := d.entries
	d.entries = nil
	isConfig := func(e fs.DirEntry) bool { return hclmerge.IsConfig(e.Name()) && !e.IsDir() }
	mayDiffer := func(e fs.DirEntry) bool {
		return isConfig(e) && (hclmerge.IsOverride(e.Name()) || !strings.HasSuffix(e.Name(), ".tf"))
	}
	if p.IsUnmerged || !slices.ContainsFunc(onDisk, mayDiffer) || !utf8.ValidString(d.Name) { // A name that is not UTF-8 gets a diagnostic.
		return onDisk, nil
	}
	inView, err := p.View.ReadDir(d.Name)
	if err != nil {
		return nil, err
	}
	configs := map[string]fs.DirEntry{}
	for _, e := range inView {
		if isConfig(e) {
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
			name = path.Base(Renamed(p.View, path.Join(d.Name, name)))
		}
		if isConfig(e) && configs[name] == nil {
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

// keepsJSON reports whether a file on disk stays JSON, though the native view converts it.
func (p *Plan) keepsJSON(name string) bool {
	if p.KeepsJSON == nil || !strings.HasSuffix(name, ".tf.json") {
		return false
	}
	converted, err := p.View.ReadFile(Renamed(p.View, name))
	return err == nil && p.KeepsJSON(name, converted)
}

// Renamed returns the name that a native view gives a file on disk, or "" if it gives it no new
// one. That has ".tf" added, more than once if another file has the name.
func Renamed(view *overlayfs.FS, name string) string {
	for renamed := name + ".tf"; ; renamed += ".tf" {
		if sources, err := view.Sources(renamed); err != nil {
			return ""
		} else if slices.Index(sources, name) == 0 {
			return renamed
		}
	}
}

// read fills in a configuration file.
func (p *Plan) read(d *Dir, f *File) error {
	const largest = 64 << 20 // hclmerge.Calls reads no larger file.
	name, from := path.Join(d.Name, f.Name), p.Disk
	if d.Merged() {
		f.View = p.View
		if p.keepsJSON(name) {
			f.View = p.JSONView
		}
		from = f.View
	} else if !utf8.ValidString(name) {
		return nil // No fs.FS can open it, so it is copied from disk.
	}
	file, err := from.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // Nothing read is lost if this fails.
	info, err := file.Stat()
	if err != nil || info.Size() > largest && f.View == nil {
		return err
	}
	text := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = text.ReadFrom(file)
	f.Text, f.Info = text.Bytes(), info
	return err
}

// Sources returns the files on disk that a file of the plan is made from: its own, and
// then the override files that are merged into it.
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

// MergedInto returns the files of the view that have text from a file that it hides.
func (p *Plan) MergedInto(name string) []string {
	return slices.DeleteFunc(p.Primaries(path.Dir(name)), func(primary string) bool { return !slices.Contains(p.Sources(primary), name) })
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
