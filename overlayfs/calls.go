package overlayfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// A graph is the modules under a root and those that they call, with what has been read of them.
// It is not safe for concurrent use.
type graph struct {
	*hclmerge.Graph
	*overlay
	mayRead func(dir string) bool // reports whether a directory is in the file system
	names   *dirNames

	calls   []modules.Call
	callees map[moduleBlock]string       // the directory that each block calls
	changes map[string][]hclmerge.Change // by directory
	// faults has a diagnostic for each file that could not be read to follow the calls.
	faults hcl.Diagnostics
}

// A moduleBlock is a module block, by its directory and its label.
type moduleBlock struct{ dir, name string }

// newGraph follows the calls of the modules under root. It calls visit for each directory under root.
func (o *overlay) newGraph(root string, mayRead func(dir string) bool, visit func(dir string, listed *listing)) *graph {
	g := &graph{
		overlay: o,
		mayRead: mayRead,
		names:   newDirNames(o.base),
		callees: map[moduleBlock]string{},
		changes: map[string][]hclmerge.Change{},
	}
	isConfig := func(e fs.DirEntry) bool { return hclmerge.IsConfig(e.Name()) }
	var dirs []string
	o.eachDirectory(root, func(dir string, listed *listing) {
		visit(dir, listed)
		if slices.ContainsFunc(listed.entries, isConfig) {
			g.names.add(dir)
			dirs = append(dirs, dir)
		}
	})
	g.calls = modules.Follow(g, dirs)
	var links []hclmerge.Link
	isLinked := map[hclmerge.Link]bool{}
	for _, c := range g.calls {
		link := hclmerge.Link{From: c.From, Name: c.Name, To: c.To}
		if c.To == "" || isLinked[link] {
			continue
		}
		isLinked[link] = true
		links = append(links, link)
		g.callees[moduleBlock{c.From, c.Name}] = c.To
	}
	g.Graph = hclmerge.NewGraph(root, links, func(dir string) *hclmerge.Module { return o.directory(dir, nil).module })
	return g
}

// changesIn returns the changes that the overrides of one directory make.
func (g *graph) changesIn(dir string) []hclmerge.Change {
	if _, ok := g.changes[dir]; !ok {
		g.changes[dir] = g.directory(dir, nil).module.Explain()
		g.completeInputs(g.changes[dir])
	}
	return g.changes[dir]
}

// Name implements [modules.Tree].
func (g *graph) Name(dir string) string {
	if !g.mayRead(dir) {
		return ""
	}
	return g.names.of(dir)
}

// Installed implements [modules.Tree].
func (g *graph) Installed(root string) []modules.Installed {
	const remedy = "The installed modules are not checked. Run init again."
	name := path.Join(root, names.DataDir, modules.Manifest)
	installed, err := modules.ReadManifest(g.base, name)
	if err != nil {
		g.noteUnread(name, err, remedy)
	}
	return installed
}

func (g *graph) noteUnread(name string, err error, outcome string) {
	detail := fmt.Sprintf("This file cannot be read: %v. %s", unwrapPathError(err), outcome)
	if errors.Is(err, modules.ErrMalformed) {
		g.faults = append(g.faults, diagnostic.In(hclmerge.CodeSyntax, name, detail))
		return
	}
	g.faults = append(g.faults, causedBy(err, diagnostic.In(hclmerge.CodeUnreadable, name, detail)))
}

// Calls returns the module blocks in the view of a directory, with their ranges on disk.
func (g *graph) Calls(dir string) (calls []hclmerge.Call) {
	d := g.directory(dir, nil)
	readsTofu := d.readsTofu(g.opts.Dialect)
	for _, file := range append(slices.Clip(d.configs), d.module.Added()) {
		if file == "" || names.IsTofu(file) && !readsTofu {
			continue
		}
		name := path.Join(dir, cmp.Or(d.module.Renamed(file), file))
		text, err := g.textOf(name)
		// The merge reports each file that it has failed to read, and a hidden file has no calls.
		isReported := d.irregular[file] != 0 || d.errorAt(path.Join(dir, file)) != nil
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !isReported {
			g.noteUnread(name, err, "The engine cannot read this module either.")
		}
		for _, call := range hclmerge.Calls(name, text) {
			// The ranges are in a file that has just been read, so each has an origin.
			call.SourceRange, _ = g.origin(call.SourceRange)
			call.VersionRange, _ = g.origin(call.VersionRange)
			calls = append(calls, call)
		}
	}
	return calls
}

// A dirNames gives each directory one name: the first path by which it was reached. A module that is
// called both directly and through a symlink is then one module, with both callers.
type dirNames struct {
	base fs.FS

	first  map[string]string
	byTime map[int64][]namedDir // by modification time, so that few directories need comparing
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
	if info, err := fs.Stat(n.base, name); err == nil {
		n.note(name, info)
	}
}

func (n *dirNames) note(name string, info fs.FileInfo) {
	changed := info.ModTime().UnixNano()
	n.first[name] = name
	n.byTime[changed] = append(n.byTime[changed], namedDir{name, info})
}

// of returns the first name of a directory, or "" if there is no such directory.
func (n *dirNames) of(name string) string {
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
