package main

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// globs is a flag that takes a pattern each time.
type globs []string

func (g *globs) String() string { return strings.Join(*g, " ") }
func (g *globs) Type() string   { return "GLOB" }

func (g *globs) Set(pattern string) error {
	if pattern == "" || !doublestar.ValidatePattern(filepath.ToSlash(pattern)) {
		return errors.New("this is a malformed glob")
	}
	*g = append(*g, filepath.ToSlash(pattern))
	return nil
}

// matcher returns a function that reports whether a pattern matches a name under
// root. A pattern with no slash matches the last element. Any other is absolute,
// or relative to one of dirs. All the directories are real paths.
func (g globs) matcher(root string, dirs ...string) func(name string) bool {
	return func(name string) bool {
		for _, pattern := range g {
			pattern = strings.TrimSuffix(pattern, "/")
			absolute := filepath.Join(root, filepath.FromSlash(name))
			paths := []string{path.Base(name)}
			if filepath.IsAbs(pattern) {
				paths = []string{absolute}
			} else if strings.Contains(pattern, "/") {
				paths = nil
				for _, dir := range dirs {
					relative, _ := filepath.Rel(dir, absolute)
					paths = append(paths, relative)
				}
			}
			if slices.ContainsFunc(paths, func(p string) bool { return doublestar.MatchUnvalidated(path.Clean(pattern), filepath.ToSlash(p)) }) {
				return true
			}
		}
		return false
	}
}

// A filtered file system does not list some entries of its base. If they are
// override files, it does not have them by any route.
type filtered struct {
	base  fs.FS
	omits func(name string, e fs.DirEntry) bool
}

func (f filtered) Open(name string) (fs.File, error)      { return unlessOmitted(f, name, fs.FS.Open) }
func (f filtered) Stat(name string) (fs.FileInfo, error)  { return unlessOmitted(f, name, fs.Stat) }
func (f filtered) Lstat(name string) (fs.FileInfo, error) { return unlessOmitted(f, name, fs.Lstat) }
func (f filtered) ReadLink(name string) (string, error)   { return unlessOmitted(f, name, fs.ReadLink) }

func unlessOmitted[T any](f filtered, name string, do func(fs.FS, string) (T, error)) (none T, err error) {
	if hclmerge.IsOverride(path.Base(name)) {
		if info, err := fs.Lstat(f.base, name); err == nil && !info.IsDir() && f.omits(name, fs.FileInfoToDirEntry(info)) {
			return none, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
	}
	return do(f.base, name)
}

func (f filtered) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.base, dir)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return f.omits(path.Join(dir, e.Name()), e) }), err
}
