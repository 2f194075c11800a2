package modules

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"syscall"
)

// Manifest is the file that lists the installed modules. Its path is relative to .terraform.
const Manifest = "modules/modules.json"

// An Installed module is one that "terraform init" has recorded for a call.
type Installed struct {
	// Key is the names of the calls that lead to it, joined by dots.
	Key string
	// Source and Version say what was installed.
	Source, Version string
	// Dir is where it is: absolute, or relative to the root module.
	Dir string
}

// DirFrom returns the directory of a module that is installed for root. It is absolute if Dir is.
func (m Installed) DirFrom(root string) string {
	dir := filepath.ToSlash(m.Dir)
	if IsAbsolute(dir) {
		return dir
	}
	return path.Join(root, dir)
}

// ErrMalformed is the error for a manifest that does not parse.
var ErrMalformed = errors.New("it is not a list of installed modules")

// ReadManifest returns the modules that a modules.json lists, without the root module. A file that
// is missing or empty lists none, and is no error, since the engines accept it.
func ReadManifest(fsys fs.FS, name string) ([]Installed, error) {
	const largest = 64 << 20
	info, err := fs.Stat(fsys, name)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > largest:
		return nil, errors.New("it is not a regular file of at most 64 MiB")
	}
	text, err := fs.ReadFile(fsys, name)
	if err != nil || len(text) == 0 {
		return nil, err
	}
	var file struct{ Modules []Installed }
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return slices.DeleteFunc(file.Modules, func(m Installed) bool { return m.Key == "" }), nil
}
