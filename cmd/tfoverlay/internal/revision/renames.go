package revision

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// noteRenames asks git which configuration files the change renames. A file that has not been added to
// git yet counts too.
func (c *Change) noteRenames(x *index, commit string, changed []entry, untracked []string) error {
	top := x.git.dir
	isDeletedConfig := func(e entry) bool {
		return e.mode != absentMode && hclmerge.IsConfig(path.Base(e.name)) && !exists(filepath.Join(top, e.name))
	}
	i := slices.IndexFunc(changed, isDeletedConfig)
	if i < 0 {
		return nil
	}
	// Git compares only the files in its index, so the untracked files are added to the private index. Git reads a
	// file from the disk if the file's entry has no time. So an entry may name any existing object, and no object
	// has to be written.
	var added []entry
	for _, name := range untracked {
		if hclmerge.IsConfig(path.Base(name)) && !names.InDataDir(name) {
			added = append(added, entry{mode: "100644", object: changed[i].object, name: name})
		}
	}
	if err := x.add(added); err != nil {
		return err
	}
	records, err := x.git.records("diff-index", "-z", "--name-status", "--find-renames", "--diff-filter=R", commit,
		"--", "*.tf", "*.tf.json", "*.tofu", "*.tofu.json")
	if err != nil {
		return err
	}
	for ; len(records) >= 3; records = records[3:] { // Each rename is a status and two names.
		c.Renames[filepath.Join(top, records[1])] = filepath.Join(top, records[2])
	}
	return nil
}
