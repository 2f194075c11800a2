package plan

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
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
