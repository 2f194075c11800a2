package overlayfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/diagnostic"
	"github.com/tfoverlay/tfoverlay/internal/modules"
)

// A moduleTree is the view as package modules follows calls through it.
type moduleTree struct {
	*overlay
	mayRead func(dir string) bool // reports whether a directory is in the file system
	names   *dirNames
	// faults has one for each modules.json that could not be read.
	faults hcl.Diagnostics
}

func (o *overlay) moduleTree(mayRead func(dir string) bool) *moduleTree {
	return &moduleTree{overlay: o, mayRead: mayRead, names: newDirNames(o.base)}
}

// follow returns the calls of the modules under root, and of those that they lead to. It calls
// visit for each directory under root.
func (t *moduleTree) follow(root string, visit func(dir string, listed *listing)) []modules.Call {
	var dirs []string
	t.eachDirectory(root, func(dir string, listed *listing) {
		visit(dir, listed)
		if slices.ContainsFunc(listed.entries, func(e fs.DirEntry) bool { return hclmerge.IsConfig(e.Name()) }) {
			t.names.add(dir)
			dirs = append(dirs, dir)
		}
	})
	return modules.Follow(t, dirs)
}

func (t *moduleTree) Name(dir string) string {
	if !t.mayRead(dir) {
		return ""
	}
	return t.names.of(dir)
}

func (t *moduleTree) Installed(root string) []modules.Installed {
	const remedy = "The installed modules are not checked. Run init again."
	name := path.Join(root, modules.DataDir, modules.Manifest)
	installed, err := modules.ReadManifest(t.base, name)
	if err != nil {
		code := hclmerge.CodeUnreadable
		if errors.Is(err, modules.ErrMalformed) {
			code = hclmerge.CodeSyntax
		}
		t.faults = append(t.faults, diagnostic.In(code, name, fmt.Sprintf("This file cannot be read: %v. %s", cause(err), remedy)))
	}
	return installed
}

// Calls returns the module blocks in the view of a directory, with their ranges on disk.
func (t *moduleTree) Calls(dir string) (calls []hclmerge.Call) {
	d := t.directory(dir, nil)
	readsTofu := d.readsTofu(t.opts.Dialect)
	for _, file := range append(slices.Clip(d.configs), d.module.Added()) {
		if file == "" || isTofu(file) && !readsTofu {
			continue
		}
		name := path.Join(dir, cmp.Or(d.module.Renamed(file), file))
		text, _ := t.textOf(name) // A file that is hidden or unreadable has no calls.
		for _, call := range hclmerge.Calls(name, text) {
			// The ranges are in a file that has just been read, so each has an origin.
			call.SourceRange, _ = t.origin(call.SourceRange)
			call.VersionRange, _ = t.origin(call.VersionRange)
			calls = append(calls, call)
		}
	}
	return calls
}

// A dirNames gives each directory one name, which is the first that it was met by.
// So a module that is called through a link has the same callers under either name.
type dirNames struct {
	base fs.FS

	mu     sync.Mutex
	first  map[string]string
	byTime map[int64][]namedDir // by time of change, so that few need comparing
}

type namedDir struct {
	name string
	info fs.FileInfo
}

func newDirNames(base fs.FS) *dirNames {
	return &dirNames{base: base, first: map[string]string{}, byTime: map[int64][]namedDir{}}
}

// add notes a directory that has not been met by any other name.
func (n *dirNames) add(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if info, err := fs.Stat(n.base, name); err == nil {
		n.note(name, info)
	}
}

func (n *dirNames) note(name string, info fs.FileInfo) {
	changed := info.ModTime().UnixNano()
	n.first[name], n.byTime[changed] = name, append(n.byTime[changed], namedDir{name, info})
}

// of returns the first name of a directory, or "" if there is no such directory.
func (n *dirNames) of(name string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	if first, ok := n.first[name]; ok {
		return first
	}
	info, err := fs.Stat(n.base, name)
	if err != nil || !info.IsDir() {
		return ""
	}
	for _, other := range n.byTime[info.ModTime().UnixNano()] {
		if os.SameFile(info, other.info) {
			n.first[name] = other.name
			return other.name
		}
	}
	n.note(name, info)
	return name
}
