// Package fstest_util helps to test a view: one from package overlayfs, one of
// your own, or a wrapper around either.
package fstest_util

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"testing/fstest"

	"github.com/hashicorp/go-multierror"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// TestView checks that view behaves as a view of base must, and returns all the
// faults that it finds. It runs [fstest.TestFS], and then looks for what that
// misses:
//
//   - a size that is wrong in the same way everywhere;
//   - a file that is not listed but can be reached, through Sub and Glob too;
//   - an empty page from ReadDir(n) with no error;
//   - a route to other bytes than Read gives, such as WriteTo or Sub;
//   - an override file that is listed, or a file that is missing though the
//     engine reads it or it is no configuration file;
//   - a change to a file that is no configuration file.
//
// It asks package hclmerge which names to expect, so it cannot tell if hclmerge
// takes a file for the wrong kind. Nor does it judge the merged text: use [Diff]
// for that. Neither file system may change meanwhile, and like TestFS it fails
// on a link that leads nowhere.
func TestView(view, base fs.FS) error {
	t := tester{view: view, base: base}
	t.directory(".")
	// TestFS would page for ever through a directory that never ends.
	if !t.endless {
		t.faults = multierror.Append(t.faults, fstest.TestFS(view, t.names...))
	}
	return t.faults.ErrorOrNil()
}

type tester struct {
	view, base fs.FS
	names      []string
	endless    bool
	faults     *multierror.Error
}

func (t *tester) fault(name, what string) {
	t.faults = multierror.Append(t.faults, fmt.Errorf("%s: %s", name, what))
}

// noteError notes err as a fault, unless it is nil.
func (t *tester) noteError(name string, err error) {
	if err != nil {
		t.faults = multierror.Append(t.faults, fmt.Errorf("%s: %w", name, err))
	}
}

func (t *tester) directory(dir string) {
	entries, err := fs.ReadDir(t.view, dir)
	if err != nil {
		t.noteError(dir, err)
		return
	}
	onDisk, err := fs.ReadDir(t.base, dir)
	if err != nil {
		t.noteError(dir, err)
		return
	}
	listed := namesOf(entries)
	t.pages(dir, listed)
	sub, err := fs.Sub(t.view, dir)
	if err != nil {
		t.noteError(dir, err)
		return
	}
	t.otherListings(dir, sub, listed)
	t.expectedNames(dir, onDisk, listed)
	for _, name := range namesOf(onDisk) {
		if !slices.Contains(listed, name) {
			t.unreachable(dir, name, sub)
		}
	}
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		t.names = append(t.names, name)
		if e.IsDir() {
			t.directory(name)
		} else if e.Type().IsRegular() {
			t.file(name, e, sub)
		}
	}
}

func namesOf(entries []fs.DirEntry) []string {
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	return names
}

// pages reads an open directory one entry at a time. A view that filters each page
// of its base returns an empty page for a hidden file, and this finds that fault.
func (t *tester) pages(dir string, listed []string) {
	f, err := t.view.Open(dir)
	if err != nil {
		t.noteError(dir, err)
		return
	}
	defer func() { t.noteError(dir, f.Close()) }()
	d, ok := f.(fs.ReadDirFile)
	if !ok {
		return // TestFS reports that.
	}
	for range len(listed) + 1 {
		page, err := d.ReadDir(1)
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			t.noteError(dir, err)
			return
		}
		if len(page) == 0 {
			t.fault(dir, "ReadDir(1) gives an empty page with no error")
			break
		}
	}
	t.endless = true
	t.fault(dir, "ReadDir(1) does not end where the listing does")
}

func (t *tester) otherListings(dir string, sub fs.FS, listed []string) {
	entries, err := fs.ReadDir(sub, ".")
	t.noteError(dir, err)
	if err == nil && !slices.Equal(namesOf(entries), listed) {
		t.fault(dir, fmt.Sprintf("Sub lists %q, but ReadDir lists %q", namesOf(entries), listed))
	}
	matches, err := fs.Glob(t.view, path.Join(literal(dir), "*"))
	for i, match := range matches {
		matches[i] = path.Base(match)
	}
	t.noteError(dir, err)
	if err == nil && !slices.Equal(matches, listed) {
		t.fault(dir, fmt.Sprintf("Glob finds %q, but ReadDir lists %q", matches, listed))
	}
}

// literal returns a pattern that matches only name.
func literal(name string) string {
	var pattern []byte
	for _, c := range []byte(name) {
		if bytes.IndexByte([]byte(`*?[\`), c) >= 0 {
			pattern = append(pattern, '\\')
		}
		pattern = append(pattern, c)
	}
	return string(pattern)
}

// expectedNames checks that dir lists the names that a view has with some choice of dialect and syntax.
func (t *tester) expectedNames(dir string, onDisk []fs.DirEntry, listed []string) {
	types := map[string]fs.FileMode{}
	for _, e := range onDisk {
		types[e.Name()] = e.Type()
		if e.Type()&fs.ModeSymlink != 0 {
			if info, err := fs.Stat(t.base, path.Join(dir, e.Name())); err == nil && !info.IsDir() {
				types[e.Name()] = info.Mode().Type()
			}
		}
	}
	read := func(name string, _ int) ([]byte, error) { return fs.ReadFile(t.base, path.Join(dir, name)) }
	const unchosen = 0
	var want []string
	for _, opts := range []hclmerge.Options{{OriginalSyntax: true}, {Native: true}, {}} {
		for _, dialect := range []hclmerge.Dialect{hclmerge.OpenTofu, hclmerge.Terraform, unchosen} {
			opts.Dialect = dialect
			want = namesInView(hclmerge.NewModule(dir, types, read, opts), types)
			if slices.Equal(want, listed) {
				return
			}
		}
	}
	t.fault(dir, fmt.Sprintf("ReadDir lists %q, but the view has %q", listed, want))
}

func namesInView(m *hclmerge.Module, entries map[string]fs.FileMode) (names []string) {
	for name := range entries {
		if renamed := m.Renamed(name); renamed != "" || !m.Hides(name) {
			names = append(names, cmp.Or(renamed, name))
		}
	}
	if added := m.Added(); added != "" {
		names = append(names, added)
	}
	slices.Sort(names)
	return names
}

func (t *tester) unreachable(dir, base string, sub fs.FS) {
	name := path.Join(dir, base)
	open := func(fsys fs.FS, name string) error {
		f, err := fsys.Open(name)
		if err == nil {
			t.noteError(name, f.Close())
		}
		return err
	}
	routes := map[string]error{"Open": open(t.view, name), "Sub": open(sub, base)}
	_, routes["ReadFile"] = fs.ReadFile(t.view, name)
	_, routes["Stat"] = fs.Stat(t.view, name)
	_, routes["Lstat"] = fs.Lstat(t.view, name)
	for _, route := range slices.Sorted(maps.Keys(routes)) {
		if err := routes[route]; !errors.Is(err, fs.ErrNotExist) {
			t.fault(name, fmt.Sprintf("it is not listed, but %s gives %v, not fs.ErrNotExist", route, err))
		}
	}
	if _, err := fs.ReadLink(t.view, name); err == nil {
		t.fault(name, "it is not listed, but ReadLink finds it")
	}
}

func (t *tester) file(name string, e fs.DirEntry, sub fs.FS) {
	// Hiding all methods but Read gives the bytes that the others must match.
	want, err := t.copyOf(name, func(f fs.File) io.Reader { return struct{ io.Reader }{f} })
	if err != nil {
		t.noteError(name, err)
		return
	}
	info, err := e.Info()
	t.noteError(name, err)
	if err == nil && info.Size() != int64(len(want)) {
		t.fault(name, fmt.Sprintf("its size is given as %d, but it has %d bytes", info.Size(), len(want)))
	}
	same := func(route string, got []byte, err error) {
		t.noteError(name, err)
		if err == nil && !bytes.Equal(got, want) {
			t.fault(name, route+" gives other bytes than Read")
		}
	}
	got, err := t.copyOf(name, func(f fs.File) io.Reader { return f })
	same("WriteTo, which io.Copy and os.CopyFS use,", got, err)
	got, err = fs.ReadFile(sub, e.Name())
	same("Sub", got, err)
	if !hclmerge.IsConfig(e.Name()) {
		got, err = fs.ReadFile(t.base, name)
		same("the base", got, err)
	}
}

func (t *tester) copyOf(name string, reader func(fs.File) io.Reader) ([]byte, error) {
	f, err := t.view.Open(name)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	_, err = io.Copy(&b, reader(f))
	return b.Bytes(), errors.Join(err, f.Close())
}
