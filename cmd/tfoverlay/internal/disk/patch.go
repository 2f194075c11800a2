package disk

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Patch shows the disk with some paths replaced, and changes nothing on it. What replaces a path
// is kept in a directory called the stage, under the same path: /repo/main.tf is replaced by
// STAGE/repo/main.tf. If the stage has nothing there, the path is absent.
//
// Its methods take absolute paths, and are like the functions of package os. They follow each
// symlink within the patched disk. So an unchanged symlink to a replaced file leads to the
// replacement, and a relative symlink in the stage may lead to an unchanged file.
//
// A nil *Patch is the disk as it is. Any number of goroutines may read a Patch, as long as no
// goroutine changes it.
type Patch struct {
	stage string
	// replaced maps each replaced path to the place of its replacement. The place is in the stage, except
	// for an alias.
	replaced map[string]string
	// touched has each directory that may differ from the disk, and all the directories above it.
	touched map[string]bool
	// replacedIn has the replaced entries of each directory.
	replacedIn map[string][]string
}

// NewPatch returns a patch that replaces nothing yet. Stage is a private directory.
func NewPatch(stage string) *Patch {
	return &Patch{stage: stage, replaced: map[string]string{}, touched: map[string]bool{}, replacedIn: map[string][]string{}}
}

// Staged returns the place in the stage for what replaces a path.
func (p *Patch) Staged(path string) string { return Rebase(p.stage, path) }

// Replace replaces a path by whatever the stage has for it, now or later. The directories on the
// way must not be symlinks in the patched disk. If the disk lacks one of them, or has a file or a
// symlink in its place, that directory is replaced too.
func (p *Patch) Replace(path string) { p.Alias(path, p.Staged(path)) }

// Alias is like Replace, but the replacement is the file or directory at another place on disk, which
// must have the same last element.
func (p *Patch) Alias(path, place string) {
	dir := filepath.Dir(path)
	p.Touch(dir)
	if _, isReplaced := p.replaced[path]; !isReplaced {
		p.replacedIn[dir] = append(p.replacedIn[dir], path)
	}
	p.replaced[path] = place
}

// Touch notes that a directory may read differently from the disk, as it does if it holds a symlink
// to a replaced file. If the disk has no such directory, Touch replaces it as [Patch.Replace] describes.
func (p *Patch) Touch(dir string) {
	if p.touched[dir] {
		return
	}
	p.touched[dir] = true
	p.Touch(filepath.Dir(dir))
	if info, err := os.Lstat(p.placeOf(dir)); err != nil || !info.IsDir() {
		p.Replace(dir)
	}
}

// WriteFile replaces a path by a file with some text.
func (p *Patch) WriteFile(path string, text []byte) error {
	p.Replace(path)
	if err := p.vacate(path); err != nil {
		return err
	}
	return os.WriteFile(p.Staged(path), text, 0o600)
}

// Mkdir replaces a path by an empty directory.
func (p *Patch) Mkdir(path string) error {
	p.Replace(path)
	p.Touch(path)
	if err := p.vacate(path); err != nil {
		return err
	}
	return os.Mkdir(p.Staged(path), 0o700)
}

// Symlink replaces a path, and all below it, by a symlink to an absolute target.
func (p *Patch) Symlink(target, path string) error {
	p.Replace(path)
	if err := p.vacate(path); err != nil {
		return err
	}
	maps.DeleteFunc(p.touched, func(dir string, _ bool) bool { return IsWithin(path, dir) })
	return os.Symlink(target, p.Staged(path))
}

// vacate clears the place for a path in the stage, and makes its parent directories. A symlink left in
// that place would redirect a write out of the stage.
func (p *Patch) vacate(path string) error {
	if err := os.RemoveAll(p.Staged(path)); err != nil {
		return err
	}
	return os.MkdirAll(p.Staged(filepath.Dir(path)), 0o700)
}

// Touched returns the directories that may read differently from the disk, in order.
func (p *Patch) Touched() []string {
	if p == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.touched)), func(dir string) bool {
		info, err := os.Lstat(p.placeOf(dir))
		return err != nil || !info.IsDir()
	})
}

// Replaces reports whether a real path, or a directory above it, is replaced.
func (p *Patch) Replaces(path string) bool { return p != nil && p.placeOf(path) != path }

// IsStaged is like Replaces, but reports false for an alias.
func (p *Patch) IsStaged(path string) bool { return p != nil && p.placeOf(path) == p.Staged(path) }

// Differs reports whether a real path, or anything below it, may read differently from the disk.
func (p *Patch) Differs(path string) bool { return p.Replaces(path) || p.touched[path] }

// placeOf returns where the entry at a real path is kept.
func (p *Patch) placeOf(path string) string {
	for above := path; above != filepath.Dir(above); above = filepath.Dir(above) {
		if place, isReplaced := p.replaced[above]; isReplaced {
			return place + strings.TrimPrefix(path, above)
		}
	}
	return path
}

var errTooManyLinks = errors.New("too many levels of symbolic links")

// evalSymlinks is like [filepath.EvalSymlinks].
func (p *Patch) evalSymlinks(path string) (string, error) {
	const mostLinks = 255
	if p == nil {
		return filepath.EvalSymlinks(path)
	}
	resolved := Root(path)
	rest := elementsOf(path)
	links := 0
	for len(rest) > 0 {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		info, err := os.Lstat(p.placeOf(next))
		if err != nil {
			return "", &fs.PathError{Op: "lstat", Path: path, Err: errors.Unwrap(err)}
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		links++
		if links > mostLinks {
			return "", &fs.PathError{Op: "lstat", Path: path, Err: errTooManyLinks}
		}
		target, err := os.Readlink(p.placeOf(next))
		if err != nil {
			return "", err
		}
		if filepath.IsAbs(target) {
			resolved = Root(target)
		}
		rest = append(elementsOf(target), rest...)
	}
	return resolved, nil
}

func elementsOf(path string) []string {
	path = strings.TrimPrefix(path, filepath.VolumeName(path))
	return strings.Split(filepath.ToSlash(path), "/")
}

// RealPath is like the function [RealPath].
func (p *Patch) RealPath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		cwd, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = Join(cwd, path)
	}
	resolved, err := p.evalSymlinks(path)
	trimmed := strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator))
	parent, last := filepath.Split(trimmed)
	if errors.Is(err, fs.ErrNotExist) && parent != "" && last != "" {
		// The path does not exist yet, so resolve only its parent.
		resolved, err = p.RealPath(parent)
		resolved = filepath.Join(resolved, last)
	}
	return resolved, err
}

// Locate returns a path by which another program can read what a path leads to. If the path leads to a
// directory, the other program does not see the replacements within that directory.
func (p *Patch) Locate(path string) (string, error) {
	if p == nil {
		return path, nil
	}
	resolved, err := p.evalSymlinks(path)
	if err != nil {
		return "", err
	}
	return p.placeOf(resolved), nil
}

// locateEntry is like Locate, but does not follow a symlink at the end of the path.
func (p *Patch) locateEntry(path string) (string, error) {
	if p == nil {
		return path, nil
	}
	parent, last := filepath.Split(path)
	resolved, err := p.evalSymlinks(parent)
	if err != nil {
		return "", err
	}
	return p.placeOf(filepath.Join(resolved, last)), nil
}

// Stat is like [os.Stat]. For a symlink, the result may have the name of the target.
func (p *Patch) Stat(path string) (fs.FileInfo, error) {
	place, err := p.Locate(path)
	if err != nil {
		return nil, err
	}
	return os.Stat(place)
}

// Lstat is like [os.Lstat].
func (p *Patch) Lstat(path string) (fs.FileInfo, error) {
	place, err := p.locateEntry(path)
	if err != nil {
		return nil, err
	}
	return os.Lstat(place)
}

// IsSymlink reports whether the last element of a path is a symlink.
func (p *Patch) IsSymlink(path string) bool {
	info, err := p.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// Readlink is like [os.Readlink].
func (p *Patch) Readlink(path string) (string, error) {
	place, err := p.locateEntry(path)
	if err != nil {
		return "", err
	}
	return os.Readlink(place)
}

// Open is like [os.Open]. To list a directory, use [Patch.ReadDir].
func (p *Patch) Open(path string) (*os.File, error) {
	place, err := p.Locate(path)
	if err != nil {
		return nil, err
	}
	return os.Open(place)
}

// ReadRegular is like the function [ReadRegular].
func (p *Patch) ReadRegular(path string) []byte {
	place, err := p.Locate(path)
	if err != nil {
		return nil
	}
	return ReadRegular(place)
}

// ReadDir is like [os.ReadDir].
func (p *Patch) ReadDir(path string) ([]fs.DirEntry, error) {
	if p == nil {
		return os.ReadDir(path)
	}
	dir, err := p.evalSymlinks(path)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(p.placeOf(dir))
	if err != nil || len(p.replacedIn[dir]) == 0 {
		return entries, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return p.replaced[filepath.Join(dir, e.Name())] != "" })
	for _, replaced := range p.replacedIn[dir] {
		if info, err := os.Lstat(p.replaced[replaced]); err == nil {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}
