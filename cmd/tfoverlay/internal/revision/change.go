package revision

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// A Change is the difference between a work tree and its merge base with some ref. It includes uncommitted edits
// and the untracked files that git does not ignore, in submodules too. All its paths are absolute, with symlinks
// resolved.
type Change struct {
	// Top is the top of the work tree.
	Top string
	// Base is the disk with the change undone. It has the old version of each changed file, and
	// lacks each added one. A directory that the change adds is there, without those files.
	//
	// The alternative would be a checkout of the merge base. But a checkout lacks all that a CI job
	// has put on disk, so a scan of it would differ for other reasons than the change.
	Base *disk.Patch
	// Work is the disk with the change. It replaces only what [Options.FillsIn] asks for.
	Work *disk.Patch
	// Files has the files that the change adds, edits or deletes, and that Base undoes.
	Files []File
	// NotUndone has the changed files that Base does not undo, because of [Options.Keeps].
	NotUndone []File
	// Renames maps the old path to the new path of each configuration file that git detects as renamed.
	Renames map[string]string
	// Shallow lists the top directory of each repository that may lack history which the base needs.
	Shallow []string

	options Options
	temp    string
	known   map[string]bool // the files that git tracks, or would add
}

// A File is one that a change adds, edits or deletes.
type File struct {
	Path string
	// IsUntracked says that the file has not been added to git, and that git does not ignore it.
	IsUntracked bool
}

// Options adjust what [Compare] does. Each function is given a path, and may be nil.
type Options struct {
	// Keeps reports whether the base should keep a file as it is on disk, even though the change touches the file.
	Keeps func(File) bool
	// FillsIn reports whether both sides should get a file that a sparse checkout leaves off the disk. Otherwise
	// neither side has the file.
	FillsIn func(path string) bool
}

// Compare returns the change since the merge base of ref and HEAD, in the work tree that holds the real directory
// dir. It writes the old versions of the changed files to the private directory temp.
func Compare(dir, ref, temp string, options Options) (*Change, error) {
	top, commit, err := mergeBase(dir, ref)
	if err != nil {
		return nil, err
	}
	if options.Keeps == nil {
		options.Keeps = func(File) bool { return false }
	}
	c := &Change{
		Top:     top,
		Base:    disk.NewPatch(filepath.Join(temp, "base")),
		Work:    disk.NewPatch(filepath.Join(temp, "work")),
		Renames: map[string]string{},
		options: options,
		temp:    temp,
		known:   map[string]bool{},
	}
	if err := c.undoRepository(repository{top: top, oldCommit: commit}); err != nil {
		return nil, err
	}
	return c, nil
}

// Ignores reports whether a file is in the work tree and is ignored by git. Git cannot say what such a file held
// before the change.
func (c *Change) Ignores(path string) bool {
	return disk.IsWithin(c.Top, path) && !c.known[path]
}

// KnowsAnyIn reports whether git knows, on either side, the file at a path or any file below it.
func (c *Change) KnowsAnyIn(path string) bool {
	if c.known[path] {
		return true
	}
	for file := range c.known {
		if disk.IsWithin(path, file) {
			return true
		}
	}
	return slices.ContainsFunc(c.Files, func(f File) bool { return disk.IsWithin(path, f.Path) })
}

// HadAnyIn reports whether the base has any file below dir that git knows. The files in [Change.NotUndone] do not
// count.
func (c *Change) HadAnyIn(dir string) bool {
	had := func(file string) bool {
		if !disk.IsWithin(dir, file) || slices.ContainsFunc(c.NotUndone, func(f File) bool { return f.Path == file }) {
			return false
		}
		_, err := c.Base.Lstat(file)
		return err == nil
	}
	for file := range c.known {
		if had(file) {
			return true
		}
	}
	return slices.ContainsFunc(c.Files, func(f File) bool { return had(f.Path) })
}

// undo records a changed file. Unless the file is kept, the base then reads the file from its staging directory,
// where the file is absent until an old version is checked out. undo reports false for a kept file.
func (c *Change) undo(f File) bool {
	if c.options.Keeps(f) {
		c.NotUndone = append(c.NotUndone, f)
		return false
	}
	c.Files = append(c.Files, f)
	c.Base.Replace(f.Path)
	return true
}

// newIndex returns a new path for a private git index.
func (c *Change) newIndex() (string, error) {
	dir, err := os.MkdirTemp(c.temp, "index")
	return filepath.Join(dir, "index"), err
}
