package overlayfs

import (
	"bytes"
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
// slashes. They may be absolute or start with "..", since FS and Afero each check their own paths.
type overlay struct {
	base fs.FS
	opts hclmerge.Options
	// anchor returns what a relative name starts at. For Afero that is the working directory, which may change.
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

// pathError returns a new error each time, because fs.Sub edits the error that it gets.
func pathError(op, name string, err error) error {
	return &fs.PathError{Op: op, Path: name, Err: unwrapPathError(err)}
}

// unwrapPathError returns err without the operation and the path that it may name.
func unwrapPathError(err error) error {
	var inner *fs.PathError
	if errors.As(err, &inner) {
		return inner.Err
	}
	return err
}

// directoryIfVisible returns the directory that holds a configuration file, or an error if the view hides
// the file. For a name that is not a configuration file's, it returns nil and no error.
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

// primary returns a file as its module serves it, and the directory that holds it. The file is nil if it
// must be read from the base. The directory is nil if the name is not a configuration file's.
func (o *overlay) primary(op, name string) (*hclmerge.File, *directory, error) {
	d, err := o.directoryIfVisible(op, name)
	if d == nil {
		return nil, nil, err
	}
	base := path.Base(name)
	if mode, isIrregular := d.irregular[base]; isIrregular {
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

// merged returns a file that the view has changed or renamed. It returns nil for a file that is as in the base.
func (o *overlay) merged(op, name string) (*mergedFile, error) {
	f, d, err := o.primary(op, name)
	if f == nil || f.Sources == nil {
		return nil, err
	}
	return &mergedFile{f, d.info(path.Base(name), f)}, nil
}

func (o *overlay) open(name string) (fs.File, error) {
	f, d, err := o.primary("open", name)
	if err != nil {
		return nil, err
	}
	opened, err := o.openPrimary(name, f, d)
	if err != nil {
		return nil, err
	}
	if d == nil {
		return opened, nil
	}
	if isCurrent := d.markServed(); !isCurrent {
		_ = opened.Close() // Nothing has been read.
		return o.open(name)
	}
	return opened, nil
}

// openPrimary opens a file, given what [overlay.primary] has returned for it.
func (o *overlay) openPrimary(name string, f *hclmerge.File, d *directory) (fs.File, error) {
	if f == nil {
		return o.openInBase(name)
	}
	if f.Sources != nil {
		return &openFile{name: name, info: d.info(path.Base(name), f), content: bytes.NewReader(f.Content)}, nil
	}
	// No override touches the file. The module had to read it to find that out, so it is not read again.
	info, err := fs.Stat(o.base, name)
	if err != nil {
		return nil, err
	}
	return &openFile{name: name, info: info, content: bytes.NewReader(f.Content)}, nil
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
	if err != nil {
		return nil, err
	}
	var text []byte
	switch {
	case f == nil:
		text, err = fs.ReadFile(o.base, name)
	case f.Sources == nil:
		text = f.Content // The module does not keep an untouched file.
	default:
		text = bytes.Clone(f.Content)
	}
	if err != nil || d == nil {
		return text, err
	}
	if isCurrent := d.markServed(); !isCurrent {
		return o.readFile(name)
	}
	return text, nil
}

// maxText is the most bytes of a file that the view reads for its own use.
const maxText = 64 << 20

// textOf returns a configuration file of the view for our own use. The text must not be changed. The file's merge
// becomes final, but its directory can still be loaded again. An untouched file is cut off after maxText bytes.
func (o *overlay) textOf(name string) ([]byte, error) {
	f, _, err := o.primary("open", name)
	if err != nil {
		return nil, err
	}
	if f != nil {
		return f.Content, nil
	}
	text, _, err := readUpTo(o.base, name, maxText)
	return text, err
}

// textOnDisk returns a configuration file as the base has it, or nil if it cannot be read. The text is cut
// off after maxText bytes.
func (o *overlay) textOnDisk(name string) []byte {
	text, _, err := readUpTo(o.base, name, maxText)
	if err != nil {
		return nil
	}
	return text
}

func (o *overlay) stat(name string) (fs.FileInfo, error) {
	merged, readErr := o.merged("stat", name)
	if merged != nil {
		return merged.info, nil
	}
	// A file that cannot be read for lack of permission can still be described.
	if readErr != nil && !errors.Is(readErr, fs.ErrPermission) {
		return nil, readErr
	}
	info, err := fs.Stat(o.base, name)
	if err != nil && readErr != nil {
		return nil, readErr // The file is renamed, so the base lacks this name.
	}
	return info, err
}

func (o *overlay) lstat(name string) (fs.FileInfo, error) {
	d, err := o.directoryIfVisible("lstat", name)
	if err != nil {
		return nil, err
	}
	if d.showsAsRegular(name) {
		return o.stat(name)
	}
	return fs.Lstat(o.base, name)
}

func (o *overlay) readLink(name string) (string, error) {
	d, err := o.directoryIfVisible("readlink", name)
	if err != nil {
		return "", err
	}
	if !d.showsAsRegular(name) {
		return fs.ReadLink(o.base, name)
	}
	if _, err := o.stat(name); err != nil {
		return "", pathError("readlink", name, err)
	}
	return "", pathError("readlink", name, fs.ErrInvalid)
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
		base := e.Name()
		if d.module.Hides(base) {
			if renamed := d.module.Renamed(base); renamed != "" {
				onlyInView = append(onlyInView, renamed)
			}
			continue
		}
		isPrimary := hclmerge.IsConfig(base) && !e.IsDir() && d.irregular[base] == 0
		if isPrimary || o.isOpaqueLink(name, e) {
			e = &fileEntry{o, name, base}
		}
		entries = append(entries, e)
	}
	if len(onlyInView) == 0 {
		return entries, nil
	}
	for _, file := range onlyInView {
		entries = append(entries, &fileEntry{o, name, file})
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), nil
}

// isOpaqueLink reports whether e is a symlink to a file, in a base that cannot read symlinks. In such a
// base Lstat follows the symlink, so the listing must show a regular file too.
func (o *overlay) isOpaqueLink(dir string, e fs.DirEntry) bool {
	if e.Type()&fs.ModeSymlink == 0 || hclmerge.IsConfig(e.Name()) {
		return false
	}
	if _, readsLinks := o.base.(fs.ReadLinkFS); readsLinks {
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

// sources returns the paths of the files that a file of the view is made from. It passes each path
// through rename.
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
