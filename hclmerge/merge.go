// Package hclmerge merges Terraform override files into the files that they
// override, as Terraform and OpenTofu do before anything else.
//
// A module's configuration files are either override files (override.tf,
// *_override.tf, and their JSON and OpenTofu forms) or primaries. The block that
// an override targets is its base. The view is the primaries with the overrides
// merged in and the override files gone. What no primary claims goes to the end
// of one primary, the home file.
//
// The package works on bytes and does no I/O. It edits rather than reformats:
// all that an override does not replace stays byte for byte. It does not
// validate a module, beyond what the merge would otherwise hide.
//
// [Merge] does a directory at once, and a [Module] one file at a time. Most
// programs want package overlayfs instead, which serves the view as a file
// system.
package hclmerge

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
)

// A Dialect is the engine whose rules the merge follows. The view leaves out the
// files that this engine does not read, so with Terraform it has no .tofu files.
//
// The zero value means that none was chosen. A directory whose configuration files
// are all .tofu files then follows OpenTofu's rules. Any other directory follows
// Terraform's rules, and keeps its .tofu files as they are. If a directory has both kinds
// of file, that is a warning, or an error if it also has override files.
type Dialect int

// The dialects.
const (
	Terraform = Dialect(modfile.Terraform)
	OpenTofu  = Dialect(modfile.OpenTofu)
)

// String returns the name that --dialect takes: "terraform" or "opentofu". For the zero value it is "unset".
func (d Dialect) String() string {
	if d != Terraform && d != OpenTofu {
		return "unset"
	}
	return strings.ToLower(modfile.Dialect(d).String())
}

// Options adjust a merge. The zero value is ready to use.
type Options struct {
	Dialect Dialect
	// Schemas settle whether a name is an argument or a block, where the text
	// does not. They may be nil.
	Schemas *Schemas
	// Native serves every primary as native text in a file that ends in ".tf",
	// which is the one form that every scanner reads: cdk.tf.json becomes
	// cdk.tf.json.tf. A JSON primary that cannot be converted whole keeps its
	// name, and gets an error.
	Native bool
	// OriginalSyntax keeps each primary's name and syntax, unless Native is set. Without
	// either, a JSON primary is served as with Native if a native override changes one of
	// its resource, data or provider blocks, since Trivy misreads those in JSON.
	OriginalSyntax bool
}

// IsConfig reports whether Terraform or OpenTofu would read a file of this name,
// given without its directory, as a primary or an override file.
func IsConfig(name string) bool { return modfile.IsConfig(name) }

// IsOverride reports whether either engine would read a file of this name, given
// without its directory, as an override file.
func IsOverride(name string) bool { return modfile.IsOverride(name) }

// Merge returns the view of a directory, given the contents of its files by
// name. Names with slashes are paths, and each directory merges by itself.
//
// There is always a view, even with errors: see docs/diagnostics.md for what it
// then holds. Merge does not change its input, but a file that no override
// touches is the same slice in both maps.
func Merge(files map[string][]byte, opts Options) (map[string][]byte, hcl.Diagnostics) {
	dirs := directoriesOf(files)
	view := make(map[string][]byte, len(files))
	var diags hcl.Diagnostics
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		read := func(name string, _ int) ([]byte, error) { return files[dir+name], nil }
		m := NewModule(dir, dirs[dir], read, opts)
		if name := m.Added(); name != "" {
			dirs[dir][name] = 0
		}
		for name, mode := range dirs[dir] {
			served := cmp.Or(m.Renamed(name), name)
			f, _ := m.File(served) // File fails only if read does.
			if f != nil {
				view[dir+served] = f.Content
			} else if mode.IsRegular() && !m.Hides(name) {
				view[dir+name] = files[dir+name]
			}
		}
		diags = append(diags, m.Diagnostics()...)
	}
	return view, diags
}

// directoriesOf returns the entries of each directory, by its path with a final slash. The top is "".
func directoriesOf(files map[string][]byte) map[string]map[string]fs.FileMode {
	dirs := map[string]map[string]fs.FileMode{}
	for name := range files {
		dir, base := path.Split(name)
		if dirs[dir] == nil {
			dirs[dir] = map[string]fs.FileMode{}
		}
		dirs[dir][base] = 0
	}
	// A subdirectory is an entry too, since it takes a name that the merge might otherwise give a file.
	for dir := range dirs {
		for dir != "" {
			parent, base := path.Split(strings.TrimSuffix(dir, "/"))
			_, isListed := dirs[parent][base]
			if dirs[parent] != nil && !isListed {
				dirs[parent][base] = fs.ModeDir
			}
			dir = parent
		}
	}
	return dirs
}
