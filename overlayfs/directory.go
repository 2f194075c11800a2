package overlayfs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// A directory is what the view remembers about a directory of the base. That is very little if there are
// no overrides, as in most directories.
type directory struct {
	entry   *cacheEntry
	module  *hclmerge.Module
	listErr error    // why the directory could not be listed
	configs []string // the names of its configuration files, in order
	// irregular has the type of each entry that is named like a configuration
	// file but leads to no file: a pipe, a device, a dangling link.
	irregular map[string]fs.FileMode

	mu     sync.Mutex
	stamps map[string]stamp // of the files that the module has read
	faults map[string]fault // by path
}

// A fault is a call to the base that has failed.
type fault struct {
	err   error
	retry func() error // repeats the call
}

// A stamp is the metadata that a merged file takes from each of its sources.
type stamp struct {
	perm    fs.FileMode
	modTime time.Time
}

// load reads the override files of a directory.
func (o *overlay) load(name string, listed *listing, entry *cacheEntry) *directory {
	d := &directory{entry: entry, listErr: listed.err}
	if listed.err != nil {
		d.noteFault(name, fault{listed.err, func() error { return o.list(name).err }})
	}
	types := make(map[string]fs.FileMode, len(listed.entries))
	for _, e := range listed.entries {
		if names.IsAutoTfvars(e.Name()) { // The module reads these only when asked what an override does.
			types[e.Name()], _ = o.followedType(name, e)
		}
		if !hclmerge.IsConfig(e.Name()) {
			continue
		}
		mode, err := o.followedType(name, e)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			retry := func() error {
				_, err := o.followedType(name, e)
				return err
			}
			d.noteFault(path.Join(name, e.Name()), fault{err, retry})
		}
		types[e.Name()] = mode
		d.addConfig(e.Name(), mode)
	}
	slices.Sort(d.configs)
	read := func(file string, limit int) ([]byte, error) {
		return d.read(o.base, path.Join(name, file), limit)
	}
	d.module = hclmerge.NewModule(name, types, read, o.opts)
	return d
}

// addConfig notes an entry that is named like a configuration file.
func (d *directory) addConfig(name string, mode fs.FileMode) {
	if mode.IsDir() {
		return
	}
	d.configs = append(d.configs, name)
	if mode.IsRegular() {
		return
	}
	if d.irregular == nil {
		d.irregular = map[string]fs.FileMode{}
	}
	d.irregular[name] = mode
}

// showsAsRegular reports whether the view follows a symlink at a path, as it does for a configuration
// file. The directory is what [overlay.directoryIfVisible] returns for the path, and may be nil.
func (d *directory) showsAsRegular(name string) bool {
	return d != nil && d.irregular[path.Base(name)] == 0
}

// followedType returns the type of the file that e leads to. For a symlink to a directory or to nothing it
// returns [fs.ModeSymlink]. The engines refuse such a symlink as a configuration file.
func (o *overlay) followedType(dir string, e fs.DirEntry) (fs.FileMode, error) {
	if e.Type()&fs.ModeSymlink == 0 {
		return e.Type(), nil
	}
	info, err := fs.Stat(o.base, path.Join(dir, e.Name()))
	if err != nil || info.IsDir() {
		return fs.ModeSymlink, err
	}
	return info.Mode().Type(), nil
}

func (d *directory) noteFault(name string, f fault) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.faults == nil {
		d.faults = map[string]fault{}
	}
	d.faults[name] = f
}

// errorAt returns the error of the last call to the base that failed for a path, or nil.
func (d *directory) errorAt(name string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.faults[name].err
}

// faultHasPassed reports whether a call to the base has failed, and now works or
// finds its file gone.
func (d *directory) faultHasPassed() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, f := range d.faults {
		if err := f.retry(); err == nil || errors.Is(err, fs.ErrNotExist) {
			return true
		}
	}
	return false
}

// read reads a file for the module. It keeps the stamp of the file, or the fault.
func (d *directory) read(base fs.FS, name string, limit int) ([]byte, error) {
	text, info, err := readUpTo(base, name, limit)
	if err != nil {
		d.noteFault(name, fault{err, func() error {
			_, _, err := readUpTo(base, name, limit)
			return err
		}})
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stamps == nil {
		d.stamps = map[string]stamp{}
	}
	d.stamps[path.Base(name)] = stamp{info.Mode().Perm(), info.ModTime()}
	return text, nil
}

// readUpTo returns the contents of a file, cut off one byte after the limit.
func readUpTo(base fs.FS, name string, limit int) ([]byte, fs.FileInfo, error) {
	f, err := base.Open(name)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = f.Close() }() // Nothing read is lost if this fails.
	info, err := f.Stat()
	if err != nil {
		return nil, nil, err
	}
	const maxReserved = 1 << 30 // A file may misstate its size.
	expected := min(max(info.Size(), 0), int64(limit), maxReserved)
	text := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead+1)) // With less room, ReadFrom grows the buffer.
	_, err = text.ReadFrom(io.LimitReader(f, int64(limit)+1))
	return text.Bytes(), info, err
}

// info describes a merged file. Override files often hold credentials, so the merged file has only the
// permissions that all its sources have.
func (d *directory) info(name string, f *hclmerge.File) *fileInfo {
	info := &fileInfo{name: name, size: int64(len(f.Content)), stamp: stamp{perm: fs.ModePerm}}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, source := range f.Sources {
		s := d.stamps[source]
		info.perm &= s.perm
		if s.modTime.After(info.modTime) {
			info.modTime = s.modTime
		}
	}
	return info
}

// readsTofu reports whether the directory's .tofu files are part of its module. With
// no dialect chosen they are part of it only if it has no other configuration file.
func (d *directory) readsTofu(dialect hclmerge.Dialect) bool {
	if isChosen(dialect) {
		return dialect == hclmerge.OpenTofu
	}
	return !slices.ContainsFunc(d.configs, func(name string) bool { return !names.IsTofu(name) })
}

func isChosen(d hclmerge.Dialect) bool { return d == hclmerge.Terraform || d == hclmerge.OpenTofu }

// lateFiles returns the files in a later listing that would have changed the
// view, had they been there at first.
func (d *directory) lateFiles(listed []fs.DirEntry, opts hclmerge.Options) (late []string) {
	hasOverrides := slices.ContainsFunc(d.configs, hclmerge.IsOverride)
	readsTofu := d.readsTofu(opts.Dialect)
	matters := func(name string) bool {
		switch {
		case hasOverrides || hclmerge.IsOverride(name):
			return true
		case names.IsTofu(name) && isChosen(opts.Dialect):
			return true // Terraform's view would hide the file. In OpenTofu's view it may shadow a .tf file.
		case names.IsTofu(name):
			return opts.Native && readsTofu // It would be renamed.
		case !isChosen(opts.Dialect) && readsTofu && len(d.configs) > 0:
			return opts.Native // The directory would not be OpenTofu's, so its files would keep their names.
		}
		return opts.Native && strings.HasSuffix(name, ".json")
	}
	for _, e := range listed {
		name := e.Name()
		if e.IsDir() || !hclmerge.IsConfig(name) {
			continue
		}
		_, isKnown := slices.BinarySearch(d.configs, name)
		if !isKnown && matters(name) {
			late = append(late, name)
		}
	}
	return late
}
