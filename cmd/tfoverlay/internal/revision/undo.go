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

// A repository is a work tree to undo: the user's own, a submodule, or an untracked clone within either.
type repository struct {
	top       string
	oldCommit string
	// isUntracked says that no outer repository tracks this repository, so none of its files counts as tracked.
	isUntracked bool
}

func (r repository) file(name string) File {
	return File{Path: filepath.Join(r.top, name), IsUntracked: r.isUntracked}
}

// undoRepository undoes in the base all that has changed in a repository since its old commit.
func (c *Change) undoRepository(r repository) error {
	// Listing the untracked files reads every directory, and finding the changes looks at every file. Both are
	// slow, so they run at the same time.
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

// noteTracked records the files that git tracks, and marks the directories that hold tracked symlinks.
func (c *Change) noteTracked(top string, entries []entry) {
	for _, e := range entries {
		file := filepath.Join(top, e.name)
		c.known[file] = true
		// A copy of the base must not reach a changed file through an unchanged symlink on disk, so the symlink's
		// directory is marked as changed. Symlinks with the names of configuration files are common, and need no
		// mark, because a copy never links to the disk for a configuration file.
		if e.mode == linkMode && !hclmerge.IsConfig(path.Base(e.name)) && exists(file) {
			c.Base.Touch(filepath.Dir(file))
		}
	}
}

// undoUntracked removes untracked files from the base. For a clone of another repository, git lists only the
// directory, and undoUntracked returns the paths of such directories.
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
		// The old files need the old attributes. The staging directory has no .gitattributes, so with that
		// directory as its work tree, git reads the attributes from the index, which holds the old commit.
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

// isSubmoduleOnDisk reports whether a changed entry is a directory on disk that was a submodule, or has been added
// as a submodule. An added directory must be a submodule, because git has entries for no other directories. The
// files within the submodule are undone separately.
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

// fillInSparse gives both sides the wanted files that a sparse checkout leaves off the disk. If such a file has
// changed, the base already has its old version.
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
