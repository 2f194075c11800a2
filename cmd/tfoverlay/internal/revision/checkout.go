package revision

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/modules"
)

// A Checkout is a commit, as git would check it out in place of the work tree. It stands in a mirror
// of the disk, so that links out of the repository work. A repository may be huge, so git writes
// only the directories that are asked for. Any other that has not changed is a link to the work tree.
//
// Its names are from the top of the work tree.
type Checkout struct {
	// Root stands for the root of the disk.
	Root string

	top, commit string
	without     map[string]bool
	err         error              // the first in listing the commit
	env         []string           // makes git write to the checkout, with an index of its own
	entries     map[string][]entry // by directory
	opened      map[string]bool    // the directories so far, and whether each has all below it
	pending     []entry            // the files that are still to be written
	unread      []string           // the configuration files whose calls are still to be followed
}

// An entry is a line of git ls-tree.
type entry struct{ mode, object, name string }

// The modes of the entries that are no regular files.
const treeMode, linkMode, submoduleMode = "040000", "120000", "160000"

// NewCheckout starts one of a commit of the work tree top, less some files. Root is a new directory.
func NewCheckout(top, commit, root string, without map[string]bool) *Checkout {
	gitDir, err := git(top, nil, "", "rev-parse", "--absolute-git-dir")
	c := &Checkout{Root: root, top: top, commit: commit, without: without, err: err, entries: map[string][]entry{}, opened: map[string]bool{}}
	c.env = []string{"GIT_DIR=" + strings.TrimSuffix(gitDir, "\n"), "GIT_WORK_TREE=" + c.path("."), "GIT_INDEX_FILE=" + root + "." + commit}
	return c
}

// list reads the entries of a directory whose parent has been listed, and with deep all those below it.
func (c *Checkout) list(dir string, deep bool) {
	isIt := func(e entry) bool { return e.name == dir && e.mode == treeMode }
	if dir != "." && !slices.ContainsFunc(c.entries[path.Dir(dir)], isIt) {
		return
	}
	args := []string{"ls-tree", "-z", c.commit + ":./" + dir}
	if deep {
		args = slices.Insert(args, 1, "-r", "-t")
	}
	listing, err := git(c.top, nil, "", args...)
	entries := map[string][]entry{}
	for _, line := range split(listing) {
		details, name, _ := strings.Cut(line, "\t")
		if name = path.Join(dir, name); !c.without[filepath.Join(c.top, name)] {
			entries[path.Dir(name)] = append(entries[path.Dir(name)], entry{details[:6], details[strings.LastIndexByte(details, ' ')+1:], name})
		}
	}
	maps.Copy(c.entries, entries)
	c.err = cmp.Or(c.err, err)
}

func (c *Checkout) path(name string) string { return disk.Mirrored(c.Root, filepath.Join(c.top, name)) }

// Want asks for the files of the directory at a real path, or with deep for all below it.
func (c *Checkout) Want(dir string, deep bool) {
	if name, inside := disk.Within(c.top, dir); inside {
		c.want(name, deep)
	} else if _, isAbove := disk.Within(dir, c.top); isAbove {
		c.want(".", deep)
	}
}

func (c *Checkout) want(dir string, deep bool) {
	wasDeep, wasOpened := c.opened[dir]
	if wasDeep || wasOpened && !deep {
		return
	}
	c.opened[dir] = deep
	c.want(path.Dir(dir), false)
	if isListed := dir != "." && c.opened[path.Dir(dir)]; !isListed {
		c.list(dir, deep)
	}
	for _, e := range c.entries[dir] {
		switch {
		case e.mode == treeMode && deep:
			c.want(e.name, true)
		case e.mode == submoduleMode && deep:
			c.opened[e.name] = true
		case e.mode != treeMode && e.mode != submoduleMode && !wasOpened:
			c.pending = append(c.pending, e)
		}
	}
}

// Write writes what is wanted, with what its links and its module calls lead to, and links the rest.
// It takes a directory that is not wanted for unchanged if it is so at HEAD, and with looksAtDisk
// only if it is so in the work tree. That costs a look at every file.
func (c *Checkout) Write(looksAtDisk bool) error {
	args := []string{"diff-tree", "-r", "-z", "--name-only", c.commit, "HEAD"}
	if looksAtDisk {
		args = []string{"diff-index", "-z", "--name-only", c.commit}
	}
	changed, err := git(c.top, nil, "", args...)
	for _, name := range split(changed) {
		c.want(name, false) // That opens its directory, and it too if it is a submodule.
	}
	c.want(".", false)
	for err = cmp.Or(err, os.MkdirAll(c.path("."), 0o700)); err == nil && len(c.pending) > 0; {
		err = c.writePending()
	}
	if err == nil {
		c.linkTheRest()
	}
	return cmp.Or(err, c.err)
}

func (c *Checkout) writePending() error {
	entries := c.pending
	c.pending = nil
	var objects, lines, names strings.Builder
	for _, e := range entries {
		objects.WriteString(e.object + "\n")
		lines.WriteString(e.mode + " " + e.object + "\t" + e.name + "\x00")
		names.WriteString(e.name + "\x00")
	}
	// To pack them has a partial clone fetch all that it lacks at once, where a checkout would fetch each.
	_, _ = git(c.top, nil, objects.String(), "pack-objects", "--stdout", "--window=0", "--compression=0", "--quiet")
	_, err := git(c.path("."), c.env, lines.String(), "update-index", "-z", "--index-info")
	if err == nil {
		_, err = git(c.path("."), c.env, names.String(), "checkout-index", "-z", "--stdin")
	}
	for _, e := range entries {
		file, dir := c.path(e.name), filepath.Join(c.top, path.Dir(e.name))
		if target, err := os.Readlink(file); err == nil {
			c.Want(disk.From(dir, target), true)
			if filepath.IsAbs(target) && os.Remove(file) == nil {
				_ = os.Symlink(disk.Mirrored(c.Root, target), file) // Without it, the base has an error.
			}
		}
		if hclmerge.IsConfig(path.Base(e.name)) {
			c.unread = append(c.unread, e.name)
		}
	}
	if len(c.pending) == 0 { // A file may be a link, and only now are all their targets there.
		c.wantCalls()
	}
	return err
}

// wantCalls asks for the local modules that the new files name, even those that an override replaces.
func (c *Checkout) wantCalls() {
	for _, name := range c.unread {
		for _, call := range hclmerge.Calls(name, disk.ReadRegular(c.path(name))) {
			if dir, isLocal := modules.Local(path.Dir(name), call.Source); isLocal {
				c.Want(filepath.Join(c.top, dir), false)
			}
		}
	}
	c.unread = nil
}

// linkTheRest fills in the submodules, the directories that are not wanted, and the disk around the
// work tree. What fails here is missing from the base, which then excuses less.
func (c *Checkout) linkTheRest() {
	link := func(onDisk string) { _ = os.Symlink(onDisk, disk.Mirrored(c.Root, onDisk)) }
	for dir := range c.opened {
		if c.entries[dir] != nil {
			_ = os.MkdirAll(c.path(dir), 0o700)
		}
		for _, e := range c.entries[dir] {
			switch _, isOpened := c.opened[e.name]; {
			case isOpened && e.mode == submoduleMode:
				c.addSubmodule(e)
			case !isOpened && (e.mode == treeMode || e.mode == submoduleMode):
				link(filepath.Join(c.top, e.name))
			}
		}
	}
	for dir := c.top; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			link(filepath.Join(dir, e.Name()))
		}
	}
}

// addSubmodule copies the work tree's, if that is at the same commit.
func (c *Checkout) addSubmodule(e entry) {
	dir := filepath.Join(c.top, e.name)
	if disk.WorkTree(dir) != dir { // It is not checked out.
		return
	}
	if head, _ := git(dir, nil, "", "rev-parse", "HEAD"); strings.TrimSpace(head) == e.object {
		_ = os.CopyFS(c.path(e.name), os.DirFS(dir))
	} else {
		inner := NewCheckout(dir, e.object, c.Root, nil)
		inner.want(".", true)
		_ = inner.Write(false)
	}
}
