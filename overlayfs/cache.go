package overlayfs

import (
	"io/fs"
	"path"
	"sync"
	"sync/atomic"
)

// A dirKey identifies a directory. The name is not enough if it is relative: see [overlay.anchor].
type dirKey struct{ anchor, name string }

// A cacheEntry holds a directory from its first use on.
//
// If a call to the base failed while the directory was loaded, the directory is loaded again as soon as
// that call works. The error may have been temporary, as EMFILE is. But once any text of the directory has
// been served, the directory is final. Otherwise a consumer could hold files from two different views.
type cacheEntry struct {
	mu     sync.Mutex
	dir    *directory
	served bool

	// lastListed is the directory that the last listing was made from.
	lastListed atomic.Pointer[directory]
	// misled is set when a consumer opens a file from an outdated listing, and the new directory has that
	// text under a name which the listing lacked. The consumer will then miss the text.
	misled atomic.Bool
}

// markServed makes d final. It reports false if d has been replaced, and then its text must not be served.
func (d *directory) markServed() (isCurrent bool) {
	d.entry.mu.Lock()
	defer d.entry.mu.Unlock()
	if d.entry.dir != d {
		return false
	}
	d.entry.served = true
	return true
}

// noteHiddenOpen records an attempt to open a file that the view hides, if an outdated listing has caused it.
func (d *directory) noteHiddenOpen(name string) {
	listed := d.entry.lastListed.Load()
	if listed == nil || listed == d {
		return
	}
	if d.module.Added() != "" || d.module.Renamed(name) != "" {
		d.entry.misled.Store(true)
	}
}

// directoryOf returns the directory that holds a file, and lists it on its first use.
func (o *overlay) directoryOf(file string) (*directory, error) {
	name := path.Dir(file)
	key := dirKey{o.anchor(name), name}
	o.mu.RLock()
	_, touched := o.dirs[key]
	o.mu.RUnlock()
	if touched {
		return o.directory(name, nil), nil
	}
	listed := o.list(name)
	if listed.err != nil {
		// If the file exists in a directory that cannot be listed, it is served as on disk.
		if _, err := fs.Lstat(o.base, file); err != nil {
			return nil, err
		}
	}
	return o.directory(name, listed), nil
}

// directory returns the directory of the given name. On its first use, the listing decides
// which override files it has. If listed is nil, the directory is listed when necessary.
func (o *overlay) directory(name string, listed *listing) *directory {
	key := dirKey{o.anchor(name), name}
	o.mu.Lock()
	entry := o.dirs[key]
	if entry == nil {
		entry = &cacheEntry{}
		o.dirs[key] = entry
	}
	o.mu.Unlock()

	entry.mu.Lock()
	defer entry.mu.Unlock()
	if entry.dir != nil && (entry.served || !entry.dir.faultHasPassed()) {
		return entry.dir
	}
	if listed == nil {
		listed = o.list(name)
	}
	if entry.dir == nil || listed.err == nil {
		entry.dir = o.load(name, listed, entry)
	}
	return entry.dir
}

// A listing is the outcome of listing a directory of the base.
type listing struct {
	entries []fs.DirEntry
	err     error
}

func (o *overlay) list(name string) *listing {
	entries, err := fs.ReadDir(o.base, name)
	if err != nil {
		return &listing{err: err}
	}
	return &listing{entries: entries}
}
