package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
)

// This file resolves the paths that the user names.

// A tree is a directory that the user named. The commands view the whole disk, so that a module call can
// lead out of the directory.
type tree struct {
	root    string // the root of the disk
	name    string // the path of the directory from root, with slashes
	asTyped string // the path that the user gave
}

func treeAt(dir string) (tree, error) {
	resolved, err := realDirectory(dir)
	if err != nil {
		return tree{}, err
	}
	root := disk.Root(resolved)
	name, _ := disk.Within(root, resolved)
	return tree{root: root, name: name, asTyped: dir}, nil
}

// shown turns a name in the view of the disk into a path that starts as the user's does.
func (t tree) shown(name string) string {
	// Rel cannot fail, since both paths are absolute and on one volume.
	relative, _ := filepath.Rel(filepath.Join(t.root, t.name), filepath.Join(t.root, name))
	return disk.Join(t.asTyped, relative)
}

// realDirectory returns the real path of a directory that the user named.
func realDirectory(dir string) (string, error) {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s: no such directory", dir)
	case err != nil:
		return "", disk.About(dir, err)
	case !info.IsDir():
		return "", fmt.Errorf("%s is a file, not a directory: name the directory that holds it", dir)
	}
	return disk.RealPath(dir)
}

// realEntry returns the path of a file with every symlink resolved, except the file itself. A symlink to a
// configuration file belongs to the module that holds the symlink.
func realEntry(file string) (string, error) {
	dir, name := filepath.Split(file)
	dir, err := disk.RealPath(dir + ".")
	return filepath.Join(dir, name), err
}

// dirArgument returns the optional argument DIR of a command.
func dirArgument(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}
