package plan

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// QuickOpen is a flag for [os.OpenFile]. It means nothing for a regular file, but saves Go
// four system calls in opening one.
const QuickOpen = syscall.O_NONBLOCK

// DirFS is [os.DirFS], but opens configuration files with fewer system calls.
func DirFS(root string) fs.FS { return quickFS{os.DirFS(root).(dirFS), root} }

// dirFS has the methods that os.DirFS promises.
type dirFS interface {
	fs.StatFS
	fs.ReadFileFS
	fs.ReadDirFS
	fs.ReadLinkFS
}

type quickFS struct {
	dirFS
	root string
}

func (q quickFS) Open(name string) (fs.File, error) {
	if local, err := filepath.Localize(name); err == nil && hclmerge.IsConfig(path.Base(name)) {
		if f, err := os.OpenFile(q.root+string(filepath.Separator)+local, os.O_RDONLY|QuickOpen, 0); err == nil {
			return f, nil
		}
	}
	return q.dirFS.Open(name)
}

// RealPath returns the absolute form of name with no links in it. Its last
// elements need not exist.
func RealPath(name string) (string, error) {
	if !filepath.IsAbs(name) {
		cwd, err := os.Getwd()
		if err != nil {
			return "", err
		}
		name = Join(cwd, name)
	}
	resolved, err := filepath.EvalSymlinks(name)
	parent, last := filepath.Split(strings.TrimRight(filepath.FromSlash(name), string(filepath.Separator)))
	if errors.Is(err, fs.ErrNotExist) && parent != "" && last != "" {
		resolved, err = RealPath(parent)
		resolved = filepath.Join(resolved, last)
	}
	return resolved, err
}

// Join is like [filepath.Join], but keeps a ".." after a name. If that name is a
// link, the two do not cancel.
func Join(dir, name string) string {
	elements := strings.Split(filepath.ToSlash(dir+"/"+name), "/")
	firstName := slices.IndexFunc(elements, func(e string) bool { return e != ".." && e != "." })
	if runtime.GOOS == "windows" || firstName < 0 || !slices.Contains(elements[firstName:], "..") { // Windows itself cancels them.
		return filepath.Join(dir, name)
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// Within returns target as a path in the view of root, if it is in there.
func Within(root, target string) (name string, inside bool) {
	relative, err := filepath.Rel(root, target)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// WorkTree returns the top of the git work tree that holds dir, or "".
func WorkTree(dir string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// trueCase returns a name as the listings spell it, on a file system that ignores case.
// Otherwise "Modules" and "modules" would be planned as two directories.
func trueCase(disk fs.FS, name string) string {
	if name == "." {
		return name
	}
	dir, last := trueCase(disk, path.Dir(name)), path.Base(name)
	other := strings.ToUpper(last)
	if other == last {
		other = strings.ToLower(last)
	}
	// Most file systems fail this test, which is quicker than a listing.
	if _, err := fs.Lstat(disk, path.Join(dir, other)); err == nil && other != last {
		entries, _ := fs.ReadDir(disk, dir)
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), last) })
		_, missing := fs.Lstat(disk, path.Join(dir, last))
		if missing == nil && i >= 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == last }) {
			last = entries[i].Name()
		}
	}
	return path.Join(dir, last)
}
