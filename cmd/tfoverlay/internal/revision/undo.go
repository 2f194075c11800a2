package revision

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A repository is a work tree to undo: the user's own, a submodule, or an untracked clone within those.
type repository struct {
	top       string
	oldCommit string
	// isUntracked says that no outer repository knows of it, so none of its files counts as tracked.
	isUntracked bool
}

func (r repository) file(name string) File {
	return File{Path: filepath.Join(r.top, name), IsUntracked: r.isUntracked}
}

// undoRepository undoes in the base all that has changed in a repository since its old commit.
func (c *Change) undoRepository(r repository) error {
	// Git looks at every directory to find these, and at every file to find the changes.
	var untracked []string
	var listing errgroup.Group
	listing.Go(func() (err error) {
		untracked, err = gitIn(r.top).records("ls-files", "-z", "--others", "--exclude-standard")
		return err
	})
	x, err := c.copyIndex(r.top)
	if err != nil {
		return err
	}
	changed, err := x.changedSince(r.oldCommit)
	if err != nil {
		return err
	}
	c.noteTracked(r.top, x.onDisk)
	if err := listing.Wait(); err != nil {
		return err
	}
	if !r.isUntracked && x.git.isShallow() {
		c.Shallow = append(c.Shallow, r.top)
	}
	if err := c.noteRenames(x, r.oldCommit, changed, untracked); err != nil {
		return err
	}
	clones := c.undoUntracked(r.top, untracked)
	if err := c.undoTracked(r, x.sparse, changed); err != nil {
		return err
	}
	if err := c.fillInSparse(r, x.sparse, changed); err != nil {
		return err
	}
	if err := c.undoClones(clones); err != nil {
		return err
	}
	return c.undoSubmodules(r, x.onDisk, changed)
}

func (c *Change) noteTracked(top string, entries []entry) {
	for _, e := range entries {
		file := filepath.Join(top, e.name)
		c.known[file] = true
		// A copy of the base must not reach a changed file through an unchanged symlink on disk.
		// Configuration files are many, and a copy never leaves those to a symlink.
		if e.mode == linkMode && !hclmerge.IsConfig(path.Base(e.name)) && exists(file) {
			c.Base.Touch(filepath.Dir(file))
		}
	}
}

// undoUntracked takes untracked files out of the base. Git lists a clone of another repository by its
// directory alone, and undoUntracked returns the paths of those directories.
func (c *Change) undoUntracked(top string, names []string) (clones []string) {
	for _, name := range names {
		file := filepath.Join(top, name)
		if strings.HasSuffix(name, "/") {
			clones = append(clones, file)
			continue
		}
		c.known[file] = true
		c.undo(File{Path: file, IsUntracked: true})
	}
	return clones
}

// undoTracked gives the base the old version of each changed file of a repository.
func (c *Change) undoTracked(r repository, sparse, changed []entry) error {
	isLeftOut := map[string]bool{}
	for _, e := range sparse {
		isLeftOut[e.name] = !c.fillsIn(r, e)
	}
	old := checkout{git: gitIn(r.top), top: r.top, commit: r.oldCommit}
	for _, e := range changed {
		if isLeftOut[e.name] || isSubmoduleOnDisk(r.top, e) {
			continue
		}
		isUndone := c.undo(r.file(e.name))
		if isUndone && e.mode != absentMode && e.mode != submoduleMode {
			old.entries = append(old.entries, e)
		}
	}
	if slices.ContainsFunc(changed, func(e entry) bool { return path.Base(e.name) == ".gitattributes" }) {
		// In a work tree with no files, git reads the attributes from the index, and so from the commit.
		gitDir, err := old.git.line("rev-parse", "--absolute-git-dir")
		if err != nil {
			return err
		}
		old.git = old.git.with("GIT_DIR="+gitDir, "GIT_WORK_TREE="+c.Base.Staged(r.top))
	}
	if err := c.checkOut(old, c.Base); err != nil {
		return err
	}
	return c.resolvePointers(old)
}

// isSubmoduleOnDisk reports whether a changed entry is a directory on disk that was a submodule, or has
// been added as one. Git adds no other directory. The files within it are undone one by one.
func isSubmoduleOnDisk(top string, e entry) bool {
	if e.mode != submoduleMode && e.mode != absentMode {
		return false
	}
	info, err := os.Lstat(filepath.Join(top, e.name))
	return err == nil && info.IsDir()
}

// fillsIn reports whether both sides get an entry that a sparse checkout leaves off the disk.
func (c *Change) fillsIn(r repository, e entry) bool {
	if c.options.FillsIn == nil || e.mode == submoduleMode {
		return false
	}
	return e.mode == linkMode || c.options.FillsIn(filepath.Join(r.top, e.name))
}

// fillInSparse gives both sides the wanted files that a sparse checkout leaves off the disk. The base
// already has those that have changed.
func (c *Change) fillInSparse(r repository, sparse, changed []entry) error {
	isChanged := map[string]bool{}
	for _, e := range changed {
		isChanged[e.name] = true
	}
	all := checkout{git: gitIn(r.top), top: r.top, commit: r.oldCommit}
	unchanged := all
	for _, e := range sparse {
		if !c.fillsIn(r, e) {
			continue
		}
		c.known[filepath.Join(r.top, e.name)] = true
		all.entries = append(all.entries, e)
		if !isChanged[e.name] {
			unchanged.entries = append(unchanged.entries, e)
		}
	}
	if err := c.checkOut(all, c.Work); err != nil {
		return err
	}
	return c.checkOut(unchanged, c.Base)
}
