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
	diags  diag.List // those that are known before any primary is read
	cache  *cache    // nil if there is nothing to merge, as in most directories
	// nearMisses reads every primary. It is nil unless one has a name that is
	// nearly that of an override file.
	nearMisses func() diag.List

	// References are followed through a module even if it has nothing to merge.
	// These are all that this needs.
	dir       directory // without its entries
	primaries []string  // those that are regular files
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
	m.dir, m.primaries, m.config = directory{name: dir, read: read}, d.regular(roles.Primaries), config
	m.diags.Add(d.irregularPrimaries(roles)...)
	if slices.ContainsFunc(roles.Primaries, modfile.MentionsOverride) {
		m.nearMisses = func() diag.List { return inspect.NearMisses(config, slices.Collect(d.readable(roles.Primaries))) }
	}
	if len(roles.Overrides) > 0 || opts.Native && len(d.nativeNames(roles.Primaries)) > 0 {
		var diags diag.List
		m.cache, diags = newCache(d, roles, config, opts)
		m.diags.Add(diags...)
		if m.cache == nil {
			return m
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
// file, and OpenTofu no file that one shadows.
func (m *Module) Hides(name string) bool { return m.hidden[name] || m.Renamed(name) != "" }

// Renamed returns the name that the view gives a primary, or "" if it has
// its own. For a JSON primary that takes converting it.
func (m *Module) Renamed(name string) string {
	if m.cache == nil {
		return ""
	}
	native := m.cache.nativeNames[name]
	if native != "" && modfile.SyntaxOf(name) == source.JSON {
		if res, err := m.cache.result(name, true); err != nil || !res.converted {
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

// File returns a file of the view with its overrides merged in. The first call for
// a primary reads it, and for the home file may read the other primaries. The only
// error is one from reading the entry itself, and then the next call tries again;
// but in the native view a JSON primary then keeps its name for good.
// Once it has returned a file, that never changes.
//
// The bytes of an untouched file are not kept. The call that had to read them
// hands them over, and otherwise File returns nil, as for any other entry.
func (m *Module) File(name string) (*File, error) {
	if m.cache == nil {
		return nil, nil
	}
	onDisk, isRenamed := m.cache.diskNames[name]
	if !isRenamed {
		onDisk = name
	}
	if m.cache.primaries[onDisk] == nil {
		return nil, nil
	}
	res, err := m.cache.result(onDisk, true)
	_, mayRename := m.cache.nativeNames[onDisk]
	switch renamed := mayRename && (modfile.SyntaxOf(onDisk) == source.Native || err == nil && res.converted); {
	case renamed != isRenamed:
		return nil, nil // The view has it under its other name.
	case err != nil:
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
