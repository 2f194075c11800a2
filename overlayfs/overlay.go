package overlayfs

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// An overlay is the view behind both FS and Afero. Its names are clean and have
// slashes, but may be absolute or start with "..": the two forms judge that.
type overlay struct {
	base fs.FS
	opts hclmerge.Options
	// anchor tells apart the directories that one name has at different times.
	anchor func(dir string) string

	mu      sync.RWMutex
	dirs    map[dirKey]*cacheEntry
	tracers map[tracerKey]*tracer // nil until causes are asked for
}

func newOverlay(base fs.FS, opts []Option) *overlay {
	o := &overlay{base: base, anchor: func(string) string { return "" }, dirs: map[dirKey]*cacheEntry{}}
	for _, opt := range opts {
		if opt != nil {
			opt(&o.opts)
		}
	}
	return o
}

var errIrregular = errors.New("a configuration file must be a regular file")

// pathError returns a new error each time, because fs.Sub edits the one it gets.
func pathError(op, name string, err error) error {
	return &fs.PathError{Op: op, Path: name, Err: cause(err)}
}

// cause returns err without the operation and the path that it may name.
func cause(err error) error {
	if inner := new(fs.PathError); errors.As(err, &inner) {
		return inner.Err
	}
	return err
}

// directoryIfVisible returns the directory that holds a configuration file, nil
// for any other name, and an error if the view hides it.
func (o *overlay) directoryIfVisible(op, name string) (*directory, error) {
	base := path.Base(name)
	if !hclmerge.IsConfig(base) {
		return nil, nil
	}
	d, err := o.directoryOf(name)
	if err != nil {
		return nil, pathError(op, name, err)
	}
	if d.module.Hides(base) {
		if op == "open" {
			d.noteHiddenOpen(base)
		}
		return nil, pathError(op, name, fs.ErrNotExist)
	}
	return d, nil
}

// primary returns what the module of its directory makes of a file, or nil if
// that is nothing.
func (o *overlay) primary(op, name string) (*hclmerge.File, *directory, error) {
	d, err := o.directoryIfVisible(op, name)
	if d == nil {
		return nil, nil, err
	}
	base := path.Base(name)
	if mode, odd := d.irregular[base]; odd {
		if op == "open" && mode&fs.ModeSymlink == 0 {
			return nil, d, pathError(op, name, errIrregular) // Opening a pipe would hang.
		}
		return nil, d, nil
	}
	f, err := d.module.File(base)
	if err != nil {
		return nil, d, pathError(op, name, err)
	}
	return f, d, nil
}

// merged returns the view's own form of a file, or nil if the base's will do.
func (o *overlay) merged(op, name string) (*mergedFile, error) {
	f, d, err := o.primary(op, name)
	if f == nil || f.Sources == nil {
		return nil, err
	}
	return &mergedFile{f, d.info(path.Base(name), f)}, nil
}

func (o *overlay) open(name string) (fs.File, error) {
	f, d, err := o.primary("open", name)
	var opened fs.File
	switch {
	case err != nil:
	case f != nil && f.Sources != nil:
		opened = &openFile{name: name, info: d.info(path.Base(name), f), content: bytes.NewReader(f.Content)}
	case f != nil: // The file is untouched, and the module has just read it to find that out.
		var info fs.FileInfo
		info, err = fs.Stat(o.base, name)
		opened = &openFile{name: name, info: info, content: bytes.NewReader(f.Content)}
	default:
		opened, err = o.openInBase(name)
	}
	if err != nil {
		return nil, err
	}
	if d != nil && !d.markServed() {
		_ = opened.Close() // Nothing has been read.
		return o.open(name)
	}
	return opened, nil
}

func (o *overlay) openInBase(name string) (fs.File, error) {
	f, err := o.base.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		_ = f.Close() // The first error is the one that matters.
		return nil, pathError("open", name, err)
	}
	if info.IsDir() {
		return &openDir{base: f, list: func() ([]fs.DirEntry, error) { return o.readDir(name) }}, nil
	}
	return f, nil
}

func (o *overlay) readFile(name string) ([]byte, error) {
	f, d, err := o.primary("open", name)
	var text []byte
	switch {
	case err != nil:
	case f == nil:
		text, err = fs.ReadFile(o.base, name)
	case f.Sources == nil:
		text = f.Content
	default:
		text = bytes.Clone(f.Content)
	}
	if err == nil && d != nil && !d.markServed() {
		return o.readFile(name)
	}
	return text, err
}

// maxText is the most bytes of a file that the view reads for its own use.
const maxText = 64 << 20

// textOf returns a configuration file for our own use, and not to be served.
func (o *overlay) textOf(name string) ([]byte, error) {
	switch f, _, err := o.primary("open", name); {
	case err != nil:
		return nil, err
	case f != nil:
		return f.Content, nil
	}
	text, _, err := readUpTo(o.base, name, maxText)
	return text, err
}

// textOnDisk returns a configuration file as the base has it, or nil if it cannot be read.
func (o *overlay) textOnDisk(name string) []byte {
	text, _, err := readUpTo(o.base, name, maxText)
	if err != nil {
		return nil
	}
	return text
}

func (o *overlay) stat(name string) (fs.FileInfo, error) {
	merged, err := o.merged("stat", name)
	switch {
	case merged != nil:
		return merged.info, nil
	case err != nil && !errors.Is(err, fs.ErrPermission): // One may stat what one may not read.
		return nil, err
	}
	info, statErr := fs.Stat(o.base, name)
	if statErr != nil {
		return nil, cmp.Or(err, statErr) // The base has a renamed file under another name.
	}
	return info, nil
}

func (o *overlay) lstat(name string) (fs.FileInfo, error) {
	d, err := o.directoryIfVisible("lstat", name)
	switch {
	case err != nil:
		return nil, err
	case d != nil && d.irregular[path.Base(name)] == 0:
		return o.stat(name)
	}
	return fs.Lstat(o.base, name)
}

func (o *overlay) readLink(name string) (string, error) {
	d, err := o.directoryIfVisible("readlink", name)
	switch {
	case err != nil:
		return "", err
	case d != nil && d.irregular[path.Base(name)] == 0:
		if _, err := o.stat(name); err != nil {
			return "", pathError("readlink", name, err)
		}
		return "", pathError("readlink", name, fs.ErrInvalid)
	}
	return fs.ReadLink(o.base, name)
}

func (o *overlay) readDir(name string) ([]fs.DirEntry, error) {
	if _, err := o.directoryIfVisible("readdir", name); err != nil {
		return nil, err
	}
	listed, err := fs.ReadDir(o.base, name)
	if err != nil {
		return nil, err
	}
	d := o.directory(name, &listing{entries: listed})
	d.entry.lastListed.Store(d)
	entries := make([]fs.DirEntry, 0, len(listed))
	var onlyInView []string
	if added := d.module.Added(); added != "" {
		onlyInView = append(onlyInView, added)
	}
	for _, e := range listed {
		switch base := e.Name(); {
		case d.module.Hides(base):
			if renamed := d.module.Renamed(base); renamed != "" {
				onlyInView = append(onlyInView, renamed)
			}
		case hclmerge.IsConfig(base) && !e.IsDir() && d.irregular[base] == 0, o.isOpaqueLink(name, e):
			entries = append(entries, &fileEntry{o, name, base})
		default:
			entries = append(entries, e)
		}
	}
	if len(onlyInView) > 0 {
		for _, file := range onlyInView {
			entries = append(entries, &fileEntry{o, name, file})
		}
		slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
		entries = slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() })
	}
	return entries, nil
}

// isOpaqueLink reports whether e is a link to a file in a base that cannot read
// links. Lstat can only follow such a link, and the listing must agree with it.
func (o *overlay) isOpaqueLink(dir string, e fs.DirEntry) bool {
	if _, readsLinks := o.base.(fs.ReadLinkFS); readsLinks || e.Type()&fs.ModeSymlink == 0 || hclmerge.IsConfig(e.Name()) {
		return false
	}
	mode, _ := o.followedType(dir, e)
	return mode.IsRegular()
}

func (o *overlay) origin(r hcl.Range) (hcl.Range, error) {
	merged, err := o.merged("origin", r.Filename)
	if err != nil {
		return hcl.Range{}, err
	}
	if merged == nil {
		if _, err := fs.Stat(o.base, r.Filename); err != nil {
			return hcl.Range{}, pathError("origin", r.Filename, err)
		}
		return r, nil
	}
	origin, err := merged.Origin(r)
	if err != nil {
		return hcl.Range{}, pathError("origin", r.Filename, err)
	}
	return origin, nil
}

// sources returns the paths of the files that a file of the view is made from,
// each as rename gives it.
func (o *overlay) sources(name string, rename func(string) string) ([]string, error) {
	merged, err := o.merged("sources", name)
	if err != nil {
		return nil, err
	}
	if merged == nil {
		if _, err := fs.Lstat(o.base, name); err != nil {
			return nil, pathError("sources", name, err)
		}
		return []string{rename(name)}, nil
	}
	paths := make([]string, len(merged.Sources))
	for i, source := range merged.Sources {
		paths[i] = rename(path.Join(path.Dir(name), source))
	}
	return paths, nil
}
