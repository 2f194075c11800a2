// Package modules says where a module block leads: to a local directory, or to one that
// "terraform init" has listed in modules.json. The library and the command both ask it, so that
// they agree on what is called.
//
// Its directories are clean paths with slashes.
package modules

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

var localSource = regexp.MustCompile(`^\.\.?([/\\]|$)`)

// Local returns the directory that a source in dir names, and whether it is a local one.
func Local(dir, source string) (string, bool) {
	return path.Join(dir, strings.ReplaceAll(source, `\`, "/")), localSource.MatchString(source)
}

// IsAbsolute reports whether a source or a directory is an absolute path.
func IsAbsolute(p string) bool { return path.IsAbs(p) || filepath.IsAbs(p) }

// A Tree is a file system of modules.
type Tree interface {
	// Calls returns the module blocks in the view of a directory.
	Calls(dir string) []hclmerge.Call
	// Installed returns the modules that are installed for a directory as a root module.
	Installed(root string) []Installed
	// Name returns the one name of a directory, whichever links lead there. It returns "" if the
	// tree has no such directory.
	Name(dir string) string
}

// A Call is a module block, with where it leads.
type Call struct {
	hclmerge.Call
	// From is the directory that has the block, and To the directory that the block calls.
	// To is "" if the tree lacks that directory.
	From, To string
	// IsLocal says that the source is a relative path.
	IsLocal bool
	// Installed is the module that Root has installed for the call. If there is none, its Key is empty.
	Installed Installed
	Root      string
}

// mostCalled limits the directories that calls are followed into. In a tree that cannot tell its
// directories apart, a link to a module's own directory would give it new names without end.
const mostCalled = 100_000

// Follow returns the calls in some directories, and in all the modules that those lead to. A call
// comes before those of the module that it leads to. It comes once more for each root module that
// has installed a module for its caller.
func Follow(t Tree, dirs []string) (calls []Call) {
	// A visit is to one directory, on behalf of one root module. In modules.json, the keys of the
	// directory's calls start with prefix.
	type visit struct {
		dir, root, prefix string
		installed         map[string]Installed
	}
	var queue []visit
	seen := map[string]bool{}
	for _, dir := range dirs {
		installed := map[string]Installed{}
		for _, m := range t.Installed(dir) {
			installed[m.Key] = m
		}
		seen[dir] = true
		queue = append(queue, visit{dir: dir, root: dir, installed: installed})
	}
	for i := 0; i < min(len(queue), len(dirs)+mostCalled); i++ {
		v := queue[i]
		for _, block := range t.Calls(v.dir) {
			c := Call{Call: block, From: v.dir, Root: v.root, Installed: v.installed[v.prefix+block.Name]}
			delete(v.installed, c.Installed.Key) // A call that is declared twice is followed only once.
			target, isLocal := Local(v.dir, c.Source)
			c.IsLocal = isLocal
			switch {
			case isLocal:
				c.To = t.Name(target)
			case c.Installed.Key != "":
				c.To = t.Name(c.Installed.DirFrom(v.root))
			}
			calls = append(calls, c)
			if c.To != "" && (c.Installed.Key != "" || !seen[c.To]) {
				seen[c.To] = true
				queue = append(queue, visit{dir: c.To, root: v.root, prefix: v.prefix + c.Name + ".", installed: v.installed})
			}
		}
	}
	return calls
}
