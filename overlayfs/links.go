package overlayfs

import (
	"cmp"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// maxCalled limits the directories outside a root that calls are followed into. On
// a base whose directories cannot be told apart, a link to a module's own directory
// would give it new names without end.
const maxCalled = 10_000

// A linker finds which module blocks call which directories.
type linker struct {
	*overlay
	mayRead func(dir string) bool
	names   *dirNames

	links []hclmerge.Link
	found map[hclmerge.Link]bool
	dirs  []string // those whose calls are to be read
	seen  map[string]bool
}

// links returns the calls of the modules under root, and of those that they lead to.
func (o *overlay) links(root string, mayRead func(dir string) bool, names *dirNames) []hclmerge.Link {
	l := linker{overlay: o, mayRead: mayRead, names: names, found: map[hclmerge.Link]bool{}, seen: map[string]bool{}}
	var rootModules []string
	o.eachDirectory(root, func(dir string, listed *listing) {
		names.add(dir)
		l.seen[dir] = true
		if slices.ContainsFunc(listed.entries, func(e fs.DirEntry) bool { return hclmerge.IsConfig(e.Name()) }) {
			l.dirs = append(l.dirs, dir)
		}
		if slices.ContainsFunc(listed.entries, func(e fs.DirEntry) bool { return e.Name() == dataDir }) {
			rootModules = append(rootModules, dir)
		}
	})
	for _, dir := range rootModules {
		l.addInstalled(dir)
	}
	for i, most := 0, len(l.dirs)+maxCalled; i < min(len(l.dirs), most); i++ {
		for call := range o.callsIn(l.dirs[i]) {
			source := strings.ReplaceAll(call.Source, `\`, "/")
			if strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") {
				l.add(l.dirs[i], call.Name, path.Join(l.dirs[i], source))
			}
		}
	}
	return l.links
}

// addInstalled adds the calls that "terraform init" has recorded for a root module.
func (l *linker) addInstalled(root string) {
	records, _ := readManifest(l.base, path.Join(root, manifest)) // Diagnostics reports one that is unreadable.
	dirs := map[string]string{}
	for _, r := range records {
		dirs[r.Key] = installedDir(root, r)
	}
	for _, r := range records {
		caller, name := root, r.Key
		if i := strings.LastIndexByte(r.Key, '.'); i >= 0 {
			caller, name = dirs[r.Key[:i]], r.Key[i+1:]
		}
		if caller != "" && name != "" {
			l.add(caller, name, dirs[r.Key])
		}
	}
}

// installedDir returns the directory of a module that is installed for root.
func installedDir(root string, r hclmerge.Installed) string {
	dir := filepath.ToSlash(r.Dir)
	if path.IsAbs(dir) || filepath.IsAbs(dir) {
		return dir
	}
	return path.Join(root, dir)
}

func (l *linker) add(from, name, to string) {
	if !l.mayRead(from) || !l.mayRead(to) {
		return
	}
	from, hasFrom := l.names.of(from)
	to, hasTo := l.names.of(to)
	link := hclmerge.Link{From: from, Name: name, To: to}
	if !hasFrom || !hasTo || l.found[link] {
		return
	}
	l.found[link], l.links = true, append(l.links, link)
	if !l.seen[to] {
		l.seen[to], l.dirs = true, append(l.dirs, to)
	}
}

// callsIn yields the module blocks in the view of a directory.
func (o *overlay) callsIn(dir string) iter.Seq[hclmerge.Call] {
	return func(yield func(hclmerge.Call) bool) {
		d := o.directory(dir, nil)
		readsTofu := d.readsTofu(o.opts.Dialect)
		for _, file := range append(slices.Clip(d.configs), d.module.Added()) {
			name := path.Join(dir, cmp.Or(d.module.Renamed(file), file))
			if file == "" || isTofu(file) && !readsTofu {
				continue
			}
			text, _ := o.textOf(name) // A file that is hidden or unreadable has no calls.
			for _, call := range hclmerge.Calls(name, text) {
				if !yield(call) {
					return
				}
			}
		}
	}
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

// of returns the first name of a directory, and false if there is no such directory.
func (n *dirNames) of(name string) (string, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if first, ok := n.first[name]; ok {
		return first, true
	}
	info, err := fs.Stat(n.base, name)
	if err != nil || !info.IsDir() {
		return "", false
	}
	for _, other := range n.byTime[info.ModTime().UnixNano()] {
		if os.SameFile(info, other.info) {
			n.first[name] = other.name
			return other.name, true
		}
	}
	n.note(name, info)
	return name, true
}
