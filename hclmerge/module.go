package hclmerge

import (
	"io/fs"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/inspect"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Module is the view of one directory, worked out one file at a time. It is
// safe for concurrent use.
type Module struct {
	hidden map[string]bool
	diags  diag.List // the diagnostics that are known before any primary is read
	cache  *cache    // nil if there is nothing to merge, as in most directories
	// nearMisses reads every primary. It is nil unless some primary has a name that is
	// nearly that of an override file.
	nearMisses func() diag.List

	// A [Graph] follows references through a module even if the module has no cache.
	// It needs only the fields below.
	dir       directory // without its entries
	primaries []string  // only the primaries that are regular files
	config    reader.Config
}

// NewModule reads the override files of a directory, and no other.
//
// Dir is the path by which diagnostics and origins name the directory. Entries
// gives the type of everything in it, after following links. Read returns the
// contents of one entry; once it has more than limit bytes, it may stop. It may
// be called at any later time, and from several goroutines at once.
func NewModule(dir string, entries map[string]fs.FileMode, read func(name string, limit int) ([]byte, error), opts Options) *Module {
	m := &Module{}
	roles := modfile.Classify(entries, modfile.Dialect(opts.Dialect))
	config := reader.Config{Dialect: roles.Dialect, Schemas: opts.Schemas.all()}
	if roles.Undecided != "" {
		m.diags.Add(diag.DialectNeeded(path.Join(dir, roles.Undecided)))
	}
	if roles.Doubtful != "" {
		m.diags.Add(diag.DialectUnset(path.Join(dir, roles.Doubtful)))
	}
	d := directory{dir, entries, read}
	m.dir = directory{name: dir, read: read}
	m.primaries = d.regular(roles.Primaries)
	m.config = config
	m.diags.Add(d.irregularPrimaries(roles)...)
	if slices.ContainsFunc(roles.Primaries, modfile.MentionsOverride) {
		m.nearMisses = func() diag.List { return inspect.NearMisses(config, slices.Collect(d.readable(roles.Primaries))) }
	}
	renamesAFile := opts.Native && len(d.nativeNames(roles.Primaries)) > 0
	if len(roles.Overrides) > 0 || renamesAFile {
		var diags diag.List
		m.cache, diags = newCache(d, roles, config, opts)
		m.diags.Add(diags...)
		if m.cache == nil {
			return m // An override file is unusable, so the directory is as on disk and nothing is hidden.
		}
	}
	for _, name := range slices.Concat(roles.Overrides, roles.Unread) {
		if m.hidden == nil {
			m.hidden = map[string]bool{}
		}
		m.hidden[name] = true
	}
	return m
}

// Hides reports whether the view leaves out an entry: it is an override file, it is
// [Module.Renamed], or the chosen engine does not read it. Terraform reads no .tofu
// file, and OpenTofu does not read x.tf if there is an x.tofu.
func (m *Module) Hides(name string) bool { return m.hidden[name] || m.Renamed(name) != "" }

// Renamed returns the name that the view gives a primary, or "" if the primary keeps its own name.
// For a JSON primary, Renamed must convert the file to find out.
func (m *Module) Renamed(name string) string {
	if m.cache == nil {
		return ""
	}
	native := m.cache.nativeNames[name]
	if native != "" && modfile.SyntaxOf(name) == source.JSON {
		res, err := m.cache.result(name, true)
		if err != nil || !res.converted {
			return ""
		}
	}
	return native
}

// Added returns the name of the file that only the view has, or "". It is the
// home file of a directory that has override files and no primary.
func (m *Module) Added() string {
	if m.cache == nil || !m.cache.homeIsNew {
		return ""
	}
	return m.cache.lastResort
}

// A File is a primary as the view has it.
type File struct {
	Content []byte
	// Sources names the entries that were merged to make Content: the primary, if
	// it is on disk, and then its override files in the order that they apply. It
	// is nil if the file is as on disk. Otherwise all callers share both fields,
	// and must not change them.
	Sources []string

	trace *source.Trace
}

// Origin returns the range on disk that a range of Content came from.
//
// A position is a line with a column, a line alone, or a byte offset alone.
// Generated text leads to the item that caused it, and a range whose ends come
// from different files is cut to the file of its start.
func (f *File) Origin(r hcl.Range) (hcl.Range, error) {
	if f.trace == nil {
		return r, nil
	}
	return f.trace.Origin(r)
}

// File returns a file of the view with its overrides merged in. The first call for a primary reads it.
// The first call for the home file may read the other primaries too. Once File has returned a file, the
// file never changes.
//
// The only error is a failure to read the entry itself, and then the next call tries again. But in the
// native view, a JSON primary keeps its name on disk for good after such a failure.
//
// The module does not keep the bytes of an untouched file. The call that had to read them returns them,
// and later calls return nil. File also returns nil for an entry that is not a primary.
func (m *Module) File(name string) (*File, error) {
	if m.cache == nil {
		return nil, nil
	}
	onDisk, isNewName := m.cache.diskNames[name]
	if !isNewName {
		onDisk = name
	}
	if m.cache.primaries[onDisk] == nil {
		return nil, nil
	}
	res, err := m.cache.result(onDisk, true)
	_, mayRename := m.cache.nativeNames[onDisk]
	isNativeInView := modfile.SyntaxOf(onDisk) == source.Native || err == nil && res.converted
	isRenamed := mayRename && isNativeInView
	if isRenamed != isNewName {
		return nil, nil // The view has the file under its other name.
	}
	if err != nil {
		return nil, err
	}
	return res.file, nil
}

// Diagnostics merges every primary, and returns all the errors and warnings of the
// directory, in order of place. It leaves out a warning that a comment accepts, as
// [WithoutAccepted] describes.
func (m *Module) Diagnostics() hcl.Diagnostics {
	diags := slices.Clone(m.diags)
	if m.cache != nil {
		diags.Add(m.cache.diagnostics()...)
		diags.Add(m.beatenDefaults()...)
	}
	if m.nearMisses != nil {
		diags.Add(m.nearMisses()...)
	}
	return toHCL(diags)
}
