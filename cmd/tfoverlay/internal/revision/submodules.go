package revision

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// undoSubmodules undoes the changes in each submodule that either side of a repository has.
func (c *Change) undoSubmodules(outer repository, tracked, changed []entry) error {
	old := map[string]entry{} // by name, as the outer repository's old commit has it
	for _, e := range tracked {
		if e.mode == submoduleMode {
			// The submodule is still at its old commit, unless the next loop finds it among the changes.
			old[e.name] = entry{mode: submoduleMode, object: "HEAD", name: e.name}
		}
	}
	for _, e := range changed {
		if _, isSubmoduleNow := old[e.name]; isSubmoduleNow || e.mode == submoduleMode {
			old[e.name] = e
		}
	}
	for _, name := range slices.Sorted(maps.Keys(old)) {
		if err := c.undoSubmodule(outer, old[name]); err != nil {
			return err
		}
	}
	return nil
}

// undoSubmodule undoes the changes in one submodule, given its entry in the old commit of the outer repository.
func (c *Change) undoSubmodule(outer repository, old entry) error {
	inner := repository{top: filepath.Join(outer.top, old.name), oldCommit: old.object, isUntracked: outer.isUntracked}
	isCheckedOut := disk.WorkTree(inner.top) == inner.top
	isAdded := old.mode != submoduleMode
	switch {
	case !isCheckedOut && (isAdded || old.object == "HEAD"):
		return nil // Neither side has the submodule's files.
	case !isCheckedOut:
		return c.restoreSubmodule(gitIn(outer.top), outer.oldCommit, old)
	case isAdded:
		return c.undoWhole(inner)
	case !gitIn(inner.top).hasCommit(old.object):
		c.Shallow = append(c.Shallow, inner.top)
		return c.undoWhole(inner)
	}
	return c.undoRepository(inner)
}

// undoClones takes untracked clones of other repositories out of the base, except those that are kept.
func (c *Change) undoClones(dirs []string) error {
	for _, dir := range dirs {
		if c.options.Keeps(File{Path: dir, IsUntracked: true}) {
			continue
		}
		if err := c.undoWhole(repository{top: dir, isUntracked: true}); err != nil {
			return err
		}
	}
	return nil
}

// undoWhole undoes a repository as if the change had added all of its files.
func (c *Change) undoWhole(r repository) error {
	emptyTree, err := gitIn(r.top).line("hash-object", "-t", "tree", "--stdin")
	if err != nil {
		return err
	}
	r.oldCommit = emptyTree
	return c.undoRepository(r)
}

func (git client) hasCommit(commit string) bool {
	_, err := git.line("cat-file", "-e", commit+"^{commit}")
	return err == nil
}

// restoreSubmodule gives the base a submodule that the change deletes or moves, if the outer repository still has
// the submodule's objects. Otherwise the base lacks the submodule, and so excuses fewer findings.
func (c *Change) restoreSubmodule(outer client, outerCommit string, submodule entry) error {
	gitDir := submoduleGitDir(outer, outerCommit, submodule.name)
	if gitDir == "" {
		return nil
	}
	top := filepath.Join(outer.dir, submodule.name)
	if err := os.MkdirAll(c.Base.Staged(top), 0o700); err != nil {
		return err
	}
	git := client{dir: c.Base.Staged(top), env: disk.WithoutRepository(outer.env)}
	git = git.with("GIT_DIR="+gitDir, "GIT_WORK_TREE=.")
	if !git.hasCommit(submodule.object) {
		return nil
	}
	records, err := git.records("ls-tree", "-r", "-z", submodule.object)
	if err != nil {
		return err
	}
	var entries []entry
	for _, record := range records {
		details, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(details)
		e := entry{mode: fields[0], object: fields[2], name: name}
		if e.mode == submoduleMode {
			continue
		}
		isUndone := c.undo(File{Path: filepath.Join(top, name)})
		if isUndone {
			entries = append(entries, e)
		}
	}
	return c.checkOut(checkout{git: git, top: top, commit: submodule.object, entries: entries}, c.Base)
}

// submoduleGitDir returns the directory in which a repository keeps the objects of a submodule, or "". The
// submodule is the one that the commit has at the path name.
func submoduleGitDir(git client, commit, name string) string {
	// The command fails if the commit has no .gitmodules, and then there is no submodule to find.
	paths, _ := git.records("config", "-z", "--blob", commit+":.gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	for _, record := range paths {
		key, value, _ := strings.Cut(record, "\n")
		if value != name {
			continue
		}
		label := strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
		dir, err := git.line("rev-parse", "--git-path", "modules/"+label)
		if err == nil {
			return disk.From(git.dir, dir)
		}
	}
	return ""
}
