package revision

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// The modes that git gives to entries that are not regular files.
const (
	absentMode    = "000000"
	linkMode      = "120000"
	submoduleMode = "160000"
)

// An entry is a file or a submodule, as an index or a commit has it.
type entry struct {
	mode, object string
	name         string // the path from the top of the repository
}

// indexInfo returns entries as the input of git update-index -z --index-info.
func indexInfo(entries []entry) string {
	var text strings.Builder
	for _, e := range entries {
		fmt.Fprintf(&text, "%s %s\t%s\x00", e.mode, e.object, e.name)
	}
	return text.String()
}

// An index is a private copy of the index of a work tree, which git may refresh and we may edit.
type index struct {
	git client // a client whose GIT_INDEX_FILE is the copy
	// onDisk lists the entries that belong on disk. sparse lists the entries that a sparse checkout leaves out.
	onDisk, sparse []entry
}

// copyIndex makes a copy of the index of the work tree top.
func (c *Change) copyIndex(top string) (*index, error) {
	git := gitIn(top)
	original, err := git.line("rev-parse", "--git-path", "index")
	if err != nil {
		return nil, err
	}
	private, err := c.newIndex()
	if err != nil {
		return nil, err
	}
	err = copyWithTime(disk.From(top, original), private)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	x := &index{git: git.with("GIT_INDEX_FILE=" + private)}
	return x, x.read()
}

// copyWithTime copies a file and its modification time. Git uses the time of an index to decide whether to trust
// the file times that the index records.
func copyWithTime(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	copyErr := copyTo(f, from)
	closeErr := f.Close()
	if err := errors.Join(copyErr, closeErr); err != nil {
		return err
	}
	return os.Chtimes(to, time.Time{}, info.ModTime())
}

// read fills in x.onDisk and x.sparse, and clears some marks in the index. Git never looks at a file that is
// marked assume-unchanged or skip-worktree, but a scanner does. So read adds those files to the index again,
// without their marks.
func (x *index) read() error {
	records, err := x.git.records("ls-files", "-z", "--stage", "-v")
	if err != nil {
		return err
	}
	var marked []entry
	for _, record := range records {
		details, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(details)
		// The tag is "S" for skip-worktree, "h" for assume-unchanged, and "s" for both.
		tag := fields[0]
		e := entry{mode: fields[1], object: fields[2], name: name}
		isSkipped := tag == "S" || tag == "s"
		if isSkipped && !exists(filepath.Join(x.git.dir, name)) {
			x.sparse = append(x.sparse, e)
			continue
		}
		if isSkipped || tag == "h" {
			marked = append(marked, e)
		}
		x.onDisk = append(x.onDisk, e)
	}
	return x.add(marked)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (x *index) add(entries []entry) error {
	if len(entries) == 0 {
		return nil
	}
	_, err := x.git.feed(indexInfo(entries), "update-index", "-z", "--index-info")
	return err
}

// changedSince returns each tracked path that differs between a commit and the work tree, as an entry of the
// commit. The entry for an added path has absentMode. A submodule differs if it is at another commit.
func (x *index) changedSince(commit string) ([]entry, error) {
	records, err := x.git.records("diff", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty", commit, "--")
	if err != nil {
		return nil, err
	}
	var entries []entry
	for i := 0; i+1 < len(records); i += 2 {
		// The fields are the old and new mode, the old and new object, and the status.
		fields := strings.Fields(strings.TrimPrefix(records[i], ":"))
		entries = append(entries, entry{mode: fields[0], object: fields[2], name: records[i+1]})
	}
	return entries, nil
}
