package revision

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// undoSubmodules undoes the changes within the submodules of a repository, and within the untracked
// repositories in its work tree. Changed has what differs from the repository's old commit.
func (c *Change) undoSubmodules(x *index, commit string, changed []entry, untracked []string) error {
	// A submodule's old commit is "" if the change adds the submodule.
	oldCommits := map[string]string{}
	for _, name := range untracked {
		oldCommits[name] = ""
	}
	for _, e := range x.onDisk {
		if e.mode == submoduleMode {
			oldCommits[e.name] = "HEAD"
		}
	}
	for _, e := range changed {
		if e.mode == submoduleMode {
			oldCommits[e.name] = e.object
		} else if oldCommits[e.name] != "" {
			oldCommits[e.name] = ""
		}
	}
	for _, name := range slices.Sorted(maps.Keys(oldCommits)) {
		dir, old := filepath.Join(x.git.dir, name), oldCommits[name]
		var err error
		switch {
		case disk.WorkTree(dir) == dir:
			err = c.undoSubmodule(dir, old)
		case old != "" && old != "HEAD":
			err = c.restoreSubmodule(x.git, commit, entry{submoduleMode, old, name})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// undoSubmodule undoes the changes in a submodule that is checked out. If the submodule is new, or
// lacks its old commit, all its files count as added.
func (c *Change) undoSubmodule(dir, oldCommit string) error {
	git := gitIn(dir)
	if oldCommit != "" && git.hasCommit(oldCommit) {
		return c.undoRepository(dir, oldCommit)
	}
	if oldCommit != "" {
		c.Shallow = append(c.Shallow, dir)
	}
	emptyTree, err := git.line("hash-object", "-t", "tree", "--stdin")
	if err != nil {
		return err
	}
	return c.undoRepository(dir, emptyTree)
}

func (git client) hasCommit(commit string) bool {
	_, err := git.line("cat-file", "-e", commit+"^{commit}")
	return err == nil
}

// restoreSubmodule gives the base a submodule that the change deletes or moves, if the outer
// repository still has its objects. Otherwise the base lacks it, and so excuses less.
func (c *Change) restoreSubmodule(outer client, outerCommit string, submodule entry) error {
	gitDir := submoduleGitDir(outer, outerCommit, submodule.name)
	if gitDir == "" {
		return nil
	}
	top := filepath.Join(outer.dir, submodule.name)
	if err := os.MkdirAll(c.Base.Staged(top), 0o700); err != nil {
		return err
	}
	git := client{c.Base.Staged(top), disk.WithoutRepository(outer.env)}.with("GIT_DIR="+gitDir, "GIT_WORK_TREE=.")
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
		if e.mode != submoduleMode && c.undo(File{Path: filepath.Join(top, name)}) {
			entries = append(entries, e)
		}
	}
	return c.checkOut(checkout{git, top, submodule.object, entries}, c.Base)
}

// submoduleGitDir returns where a repository keeps the objects of the submodule that a commit has at
// a name, or "".
func submoduleGitDir(git client, commit, name string) string {
	// A commit without the file names no submodule.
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
