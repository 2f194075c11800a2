package hclmerge

import (
	"errors"
	"io/fs"
	"iter"
	"path"
	"slices"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A directory is where a module's bytes come from.
type directory struct {
	name    string
	entries map[string]fs.FileMode
	read    func(name string, limit int) ([]byte, error)
}

func (d directory) path(name string) string { return path.Join(d.name, name) }

var (
	errBrokenLink = errors.New("it is a link that leads to no file")
	errIrregular  = errors.New("it is not a regular file")
)

// checkType returns an error if an entry is not a regular file.
func (d directory) checkType(name string) error {
	switch mode := d.entries[name]; {
	case mode&fs.ModeSymlink != 0:
		return &fs.PathError{Op: "read", Path: d.path(name), Err: errBrokenLink}
	case !mode.IsRegular():
		return &fs.PathError{Op: "read", Path: d.path(name), Err: errIrregular}
	}
	return nil
}

// irregularPrimaries reports each primary that is not a regular file. It does so even
// where nothing is merged, since the engine fails on such a file and a scanner skips it.
func (d directory) irregularPrimaries(roles modfile.Roles) (diags diag.List) {
	var outcome diag.Outcome
	if len(roles.Overrides) > 0 {
		outcome = diag.FileAsOnDisk // This makes the diagnostic equal to the merge's, so that only one is kept.
	}
	for _, name := range roles.Primaries {
		if err := d.checkType(name); err != nil {
			diags.Add(diag.Unreadable(d.path(name), err, outcome))
		}
	}
	return diags
}

// regular returns the names that are regular files.
func (d directory) regular(names []string) []string {
	isIrregular := func(name string) bool { return !d.entries[name].IsRegular() }
	if !slices.ContainsFunc(names, isIrregular) {
		return names
	}
	return slices.DeleteFunc(slices.Clone(names), isIrregular)
}

// load reads a file, but never a pipe or a device, which might not end.
func (d directory) load(name string, limit int) (*source.File, error) {
	if err := d.checkType(name); err != nil {
		return nil, err
	}
	text, err := d.read(name, limit)
	if err != nil {
		return nil, err
	}
	return &source.File{
		Name:     d.path(name),
		Text:     text,
		Syntax:   modfile.SyntaxOf(name),
		Override: modfile.IsOverride(name),
	}, nil
}

// readable reads some files in turn, and skips any that cannot be read.
func (d directory) readable(primaries []string) iter.Seq[*source.File] {
	return func(yield func(*source.File) bool) {
		for _, name := range primaries {
			f, err := d.load(name, skim.MaxPrimary)
			if err != nil {
				continue
			}
			if !yield(f) {
				return
			}
		}
	}
}

// requirements returns the required providers of the first primary that has any.
func (d directory) requirements(primaries []string) reader.Requirements {
	for f := range d.readable(primaries) {
		if found := reader.RequirementsIn(f); found != nil {
			return found
		}
	}
	return nil
}

// nativeNames returns the new name of each primary that the native view renames. A JSON
// primary may still keep its name, if it turns out that it cannot be converted.
func (d directory) nativeNames(primaries []string) (names map[string]string) {
	for _, name := range primaries {
		native := modfile.NativeName(name, d.entries)
		if native == name || !d.entries[name].IsRegular() {
			continue
		}
		if names == nil {
			names = map[string]string{}
		}
		names[name] = native
	}
	return names
}
