package revision

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// undoRepository undoes in the base all that has changed in the work tree top since a commit.
func (c *Change) undoRepository(top, commit string) error {
	x, err := c.copyIndex(top)
	if err != nil {
		return err
	}
	if x.git.isShallow() {
		c.Shallow = append(c.Shallow, top)
	}
	untracked, err := x.git.records("ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	changed, err := x.changedSince(commit)
	if err != nil {
		return err
	}
	if err := c.noteRenames(x, commit, changed, untracked); err != nil {
		return err
	}
	c.noteTracked(top, x.onDisk)
	repositories := c.undoUntracked(top, untracked)
	if err := c.undoTracked(x, commit, changed); err != nil {
		return err
	}
	return c.undoSubmodules(x, commit, changed, repositories)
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

// undoUntracked takes untracked files out of the base. Git lists a repository among them by its
// directory alone, and undoUntracked returns the names of those directories.
func (c *Change) undoUntracked(top string, names []string) (repositories []string) {
	for _, name := range names {
		if dir, isRepository := strings.CutSuffix(name, "/"); isRepository {
			repositories = append(repositories, dir)
			continue
		}
		file := filepath.Join(top, name)
		c.known[file] = true
		c.undo(File{Path: file, IsUntracked: true})
	}
	return repositories
}

// undoTracked gives the base the old version of each changed file of a repository.
func (c *Change) undoTracked(x *index, commit string, changed []entry) error {
	top := x.git.dir
	isLeftOut := map[string]bool{}
	var filled []entry
	for _, e := range x.sparse {
		isWanted := c.options.FillsIn != nil && (e.mode == linkMode || c.options.FillsIn(filepath.Join(top, e.name)))
		if isWanted && e.mode != submoduleMode {
			filled = append(filled, e)
		} else {
			isLeftOut[e.name] = true
		}
	}
	var old []entry
	isChanged := map[string]bool{}
	for _, e := range changed {
		isChanged[e.name] = true
		if isLeftOut[e.name] || isSubmodule(top, e) {
			continue
		}
		isUndone := c.undo(File{Path: filepath.Join(top, e.name)})
		if isUndone && e.mode != absentMode && e.mode != submoduleMode {
			old = append(old, e)
		}
	}
	for _, e := range filled {
		c.known[filepath.Join(top, e.name)] = true
		if !isChanged[e.name] {
			old = append(old, e)
		}
	}
	if err := c.checkOut(checkout{gitIn(top), top, commit, filled}, c.Work); err != nil {
		return err
	}
	git := gitIn(top)
	if slices.ContainsFunc(changed, func(e entry) bool { return path.Base(e.name) == ".gitattributes" }) {
		// In a work tree with no files, git reads the attributes from the index, and so from the commit.
		gitDir, err := git.line("rev-parse", "--absolute-git-dir")
		if err != nil {
			return err
		}
		git = git.with("GIT_DIR="+gitDir, "GIT_WORK_TREE="+c.Base.Staged(top))
	}
	return c.checkOut(checkout{git, top, commit, old}, c.Base)
}

// isSubmodule reports whether a changed entry is a directory on disk that is, or was, a submodule.
// The files within it are undone one by one.
func isSubmodule(top string, e entry) bool {
	dir := filepath.Join(top, e.name)
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return false
	}
	return e.mode == submoduleMode || e.mode == absentMode
}
