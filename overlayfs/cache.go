package overlayfs

import (
	"io/fs"
	"path"
	"sync"
	"sync/atomic"
)

// A dirKey tells apart the directories that one name has at different times.
type dirKey struct{ anchor, name string }

// A cacheEntry holds a directory from its first touch on.
//
// One that was loaded despite a failed call to the base is replaced as soon as
// that call works, since the error may have been a passing one such as EMFILE.
// But once any of its text has been served it is final, or a consumer could
// hold files from two different views.
type cacheEntry struct {
	mu     sync.Mutex
	dir    *directory
	served bool

	lastListed atomic.Pointer[directory] // what the last listing was made from
	// misled is set once a consumer has asked for a file from the listing of a
	// directory that is now replaced, and so will miss the one in its place.
	misled atomic.Bool
}

// markServed makes d final. It reports false if d has been replaced, and then
// its text must not be served.
func (d *directory) markServed() bool {
	d.entry.mu.Lock()
	defer d.entry.mu.Unlock()
	d.entry.served = d.entry.served || d.entry.dir == d
	return d.entry.dir == d
}

// noteHiddenOpen is for an attempt to open a file that the view hides.
func (d *directory) noteHiddenOpen(name string) {
	if last := d.entry.lastListed.Load(); last != nil && last != d && (d.module.Added() != "" || d.module.Renamed(name) != "") {
		d.entry.misled.Store(true)
	}
}

// directoryOf returns the directory that holds a file, and lists it if this is
// the first touch.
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
		// A file that can be opened all the same is served as on disk.
		if _, err := fs.Lstat(o.base, file); err != nil {
			return nil, err
		}
	}
	return o.directory(name, listed), nil
}

// directory returns the directory of the given name. If this is the first touch,
// listed fixes its overrides. Listed may be nil, and is then made if need be.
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
