package overlayfs

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"sync"
	"time"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A directory is what the view has fixed about one of the base's. Most have no
// overrides, and then it holds next to nothing.
type directory struct {
	module  *hclmerge.Module
	listErr error // why the directory could not be listed when first touched
	// irregular has the type of each entry that is named like a configuration
	// file but leads to no file: a pipe, a device, a dangling link.
	irregular map[string]fs.FileMode

	mu     sync.Mutex
	stamps map[string]stamp // of the files that the module has read
}

type stamp struct {
	perm    fs.FileMode
	modTime time.Time
}

// directoryOf returns the directory that holds a file, and lists it if this is
// the first touch.
func (o *overlay) directoryOf(file string) (*directory, error) {
	name := path.Dir(file)
	key := dirKey{o.anchor(name), name}
	o.mu.RLock()
	load := o.dirs[key]
	o.mu.RUnlock()
	if load != nil {
		return load(), nil
	}
	listed, listErr := fs.ReadDir(o.base, name)
	if listErr != nil {
		// A file that can be opened all the same is served as on disk.
		if _, err := fs.Lstat(o.base, file); err != nil {
			return nil, err
		}
		listed = nil
	}
	return o.directory(name, listed, listErr), nil
}

// directory returns the directory of the given name. If this is the first
// touch, the listing fixes its overrides.
func (o *overlay) directory(name string, listed []fs.DirEntry, listErr error) *directory {
	key := dirKey{o.anchor(name), name}
	o.mu.Lock()
	load := o.dirs[key]
	if load == nil {
		load = sync.OnceValue(func() *directory { return o.load(name, listed, listErr) })
		o.dirs[key] = load
	}
	o.mu.Unlock()
	return load()
}

func (o *overlay) load(name string, listed []fs.DirEntry, listErr error) *directory {
	d := &directory{listErr: listErr}
	types := make(map[string]fs.FileMode, len(listed))
	for _, e := range listed {
		if !hclmerge.IsConfig(e.Name()) {
			continue
		}
		mode := o.followedType(name, e)
		if types[e.Name()] = mode; !mode.IsRegular() && !mode.IsDir() {
			if d.irregular == nil {
				d.irregular = map[string]fs.FileMode{}
			}
			d.irregular[e.Name()] = mode
		}
	}
	read := func(file string, limit int) ([]byte, error) {
		return d.read(o.base, path.Join(name, file), limit)
	}
	d.module = hclmerge.NewModule(name, types, read, o.opts)
	return d
}

// followedType returns the type of what e leads to. A link to a directory or to
// nothing stays a link, which the engines refuse as a configuration file.
func (o *overlay) followedType(dir string, e fs.DirEntry) fs.FileMode {
	if e.Type()&fs.ModeSymlink == 0 {
		return e.Type()
	}
	info, err := fs.Stat(o.base, path.Join(dir, e.Name()))
	if err != nil || info.IsDir() {
		return fs.ModeSymlink
	}
	return info.Mode().Type()
}

// read returns the contents of a file, cut off soon after limit bytes.
func (d *directory) read(base fs.FS, name string, limit int) ([]byte, error) {
	text, info, err := readOnce(base, name, limit)
	if err == nil && int64(len(text)) < info.Size() && len(text) <= limit {
		// To merge the start of a file would drop the rest unnoticed. But some
		// file systems misstate sizes, and those give the same text again.
		first := text
		if text, info, err = readOnce(base, name, limit); err == nil && int64(len(text)) < info.Size() && !bytes.Equal(text, first) {
			err = io.ErrUnexpectedEOF
		}
	}
	if err != nil {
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

func readOnce(base fs.FS, name string, limit int) ([]byte, fs.FileInfo, error) {
	f, err := base.Open(name)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = f.Close() }() // Nothing read is lost if this fails.
	info, err := f.Stat()
	if err != nil {
		return nil, nil, err
	}
	text := bytes.NewBuffer(make([]byte, 0, min(max(info.Size(), 0), int64(limit))+bytes.MinRead+1))
	_, err = text.ReadFrom(io.LimitReader(f, int64(limit)+1))
	return text.Bytes(), info, err
}

// info describes a merged file. Override files often hold credentials, so it
// grants no more than the strictest of its sources.
func (d *directory) info(name string, f *hclmerge.File) *fileInfo {
	info := &fileInfo{name: name, size: int64(len(f.Content)), stamp: stamp{perm: fs.ModePerm}}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, source := range f.Sources {
		s := d.stamps[source]
		if info.perm &= s.perm; s.modTime.After(info.modTime) {
			info.modTime = s.modTime
		}
	}
	return info
}
