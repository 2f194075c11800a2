package hclmerge

import (
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
)

// A Module is the view of one directory, worked out one file at a time. It is
// safe for concurrent use.
type Module struct {
	hidden map[string]bool
	diags  hcl.Diagnostics // those that no primary has a part in

	*overrides // nil if there is nothing to merge, as in most directories
}

// NewModule reads the override files of a directory, and no other.
//
// Dir is the path by which diagnostics and origins name the directory. Entries
// gives the type of everything in it, after following links. Read returns the
// contents of one entry; once it has more than limit bytes, it may stop. It may
// be called at any later time, and from several goroutines at once.
func NewModule(dir string, entries map[string]fs.FileMode, read func(name string, limit int) ([]byte, error), opts Options) *Module {
	m := &Module{}
	r := modfile.Classify(entries, modfile.Dialect(opts.Dialect))
	if r.Undecided != "" {
		m.diags = append(m.diags, dialectNeeded.inFile(path.Join(dir, r.Undecided),
			"This directory has override files and .tofu files, so Terraform and OpenTofu read it differently. "+
				"It is shown as Terraform reads it. Choose one with --dialect, or WithDialect in Go."))
	}
	if len(r.Overrides) > 0 {
		o, diags := loadOverrides(directory{dir, entries, read}, r, opts)
		if m.diags = append(m.diags, diags...); o == nil {
			return m
		}
		m.overrides = o
	}
	for _, name := range slices.Concat(r.Overrides, r.Shadowed) {
		if m.hidden == nil {
			m.hidden = map[string]bool{}
		}
		m.hidden[name] = true
	}
	return m
}

// Hides reports whether the view leaves out an entry: it is an override file,
// or a .tofu file shadows it.
func (m *Module) Hides(name string) bool { return m.hidden[name] }

// Added returns the name of the file that only the view has, or "". It is the
// home file of a directory that has override files and no primary.
func (m *Module) Added() string {
	if m.overrides == nil || !m.homeIsNew {
		return ""
	}
	return m.home
}

// A File is a primary as the view has it.
type File struct {
	Content []byte
	// Sources names the entries that were merged to make Content, which callers
	// then share and must not change. It is nil if no override touches the file.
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

// File returns an entry with its overrides merged in. The first call for a
// primary reads it, and for the home file may read the other primaries. The only
// error is one from reading the entry itself, and then the next call tries again.
//
// The bytes of an untouched file are not kept. The call that had to read them
// hands them over, and otherwise File returns nil, as for any other entry.
func (m *Module) File(name string) (*File, error) {
	if m.overrides == nil || m.primaries[name] == nil {
		return nil, nil
	}
	res, err := m.result(name)
	if err != nil {
		return nil, err
	}
	if res.provisional {
		// A later try may go better, but this text has been handed out.
		m.mu.Lock()
		defer m.mu.Unlock()
		m.lapses = tidy(append(m.lapses, res.diags...))
	}
	return res.file, nil
}

// Diagnostics merges every primary, and returns all the trouble in the
// directory, in order of place.
func (m *Module) Diagnostics() hcl.Diagnostics {
	diags := slices.Clone(m.diags)
	if m.overrides != nil {
		for _, name := range m.order {
			res, err := m.result(name)
			if err != nil {
				diags = append(diags, m.dir.unreadable(name, err, fileAsOnDisk))
				continue
			}
			if diags = append(diags, res.diags...); res.late != nil {
				diags = append(diags, res.late()...)
			}
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		diags = append(diags, m.lapses...)
	}
	return tidy(diags)
}

// A primary remembers its merge, so that concurrent callers share one.
type primary struct {
	mu     sync.Mutex
	result *result
}

// A result is what became of one primary.
type result struct {
	file   *File // nil if untouched
	claims []*target
	diags  hcl.Diagnostics
	late   func() hcl.Diagnostics // more, which are costly to find; may be nil
	broken bool
	// provisional is set on a home file that was merged while another primary
	// could not be read. Such a result is not kept.
	provisional bool
}

func (o *overrides) result(name string) (*result, error) {
	p := o.primaries[name]
	// The home file takes the others' locks while it holds its own, and no
	// other takes two, so this cannot deadlock.
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.result != nil {
		return p.result, nil
	}
	f := &source.File{Name: o.dir.path(name), Syntax: modfile.SyntaxOf(name)}
	if name != o.home || !o.homeIsNew {
		if len(o.targets) == 0 {
			return &result{}, nil
		}
		var err error
		if f, err = o.dir.load(name, skim.MaxPrimary); err != nil {
			return nil, err
		}
	}
	var res *result
	if fault := survive(f.Name, fileAsOnDisk, func() { res = o.merge(name, f) }); fault != nil {
		res = &result{diags: hcl.Diagnostics{fault}, broken: true}
	}
	if !res.provisional {
		p.result = res
	}
	if res.file == nil && len(f.Text) <= skim.MaxPrimary {
		once := *res
		once.file = &File{Content: f.Text}
		return &once, nil
	}
	return res, nil
}
