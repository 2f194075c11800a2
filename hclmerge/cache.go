package hclmerge

import (
	"path"
	"slices"
	"sync"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/merge"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
)

// A cache has the index of a directory's override files, and what has become of
// each primary so far. It holds all the locks of the merge.
type cache struct {
	dir   directory
	roles modfile.Roles
	index *merge.Index

	primaries map[string]*primary
	order     []string // the keys of primaries
	home      string
	homeIsNew bool
}

// newCache reads the override files. It returns nil if any is unusable: merging
// the rest would show a module that is neither on disk nor deployed.
func newCache(dir directory, roles modfile.Roles, config merge.Config) (*cache, diag.List) {
	indexer := merge.NewIndexer(config)
	var unusable diag.List
	for _, name := range roles.Overrides {
		if d := indexFile(indexer, dir, name); d != nil {
			unusable.Add(d)
		}
	}
	if len(unusable) > 0 {
		return nil, unusable
	}
	index, diags := indexer.Finish()
	c := &cache{dir: dir, roles: roles, index: index, order: roles.Primaries}
	c.home, c.homeIsNew = roles.Home(dir.entries)
	if c.homeIsNew {
		c.order = append(c.order, c.home)
	}
	c.primaries = make(map[string]*primary, len(c.order))
	for _, name := range c.order {
		c.primaries[name] = &primary{}
	}
	return c, diags
}

func indexFile(indexer *merge.Indexer, dir directory, name string) (unusable *diag.Diagnostic) {
	f, err := dir.load(name, skim.MaxParsed)
	if err != nil {
		return diag.Unreadable(dir.path(name), err, diag.DirectoryAsOnDisk)
	}
	if fault := diag.RecoverPanic(f.Name, diag.DirectoryAsOnDisk, func() { unusable = indexer.Add(f) }); fault != nil {
		return fault
	}
	return unusable
}

// A primary remembers its merge, so that concurrent callers share one.
type primary struct {
	mu     sync.Mutex
	result *result
	pinned bool // a consumer has had the result, so it must not change
}

// A result is what became of one primary.
type result struct {
	file   *File // nil if untouched
	claims merge.Claims
	diags  diag.List
	// deferredChecks parses the replaced text. Only Diagnostics calls it, so that
	// a read stays cheap.
	deferredChecks func() diag.List
	// unread has the primaries that the home file's merge could not read. Once one
	// can be read, the merge is done again, unless it is pinned.
	unread []string
}

// result returns the merge of a primary. Pin says that it may reach a consumer.
func (c *cache) result(name string, pin bool) (*result, error) {
	p := c.primaries[name]
	// The home file takes the others' locks while it holds its own, and no
	// other takes two, so this cannot deadlock.
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.result != nil && (p.pinned || !slices.ContainsFunc(p.result.unread, c.canRead)) {
		p.pinned = p.pinned || pin
		return p.result, nil
	}
	f := &source.File{Name: c.dir.path(name)}
	if !c.isNew(name) {
		if c.index.Empty() {
			return &result{}, nil
		}
		var err error
		if f, err = c.dir.load(name, skim.MaxPrimary); err != nil {
			return nil, err
		}
	}
	var res *result
	if fault := diag.RecoverPanic(f.Name, diag.FileAsOnDisk, func() { res = c.merge(name, f) }); fault != nil {
		res = &result{diags: diag.List{fault}, claims: merge.Claims{Unmerged: f.Name}}
	}
	p.result, p.pinned = res, pin
	if res.file == nil && len(f.Text) <= skim.MaxPrimary {
		// The bytes of an untouched file go to this caller alone.
		withBytes := *res
		withBytes.file = &File{Content: f.Text}
		return &withBytes, nil
	}
	return res, nil
}

func (c *cache) canRead(name string) bool {
	_, err := c.result(name, false)
	return err == nil
}

func (c *cache) isNew(name string) bool { return name == c.home && c.homeIsNew }

// merge works out the view of one primary.
func (c *cache) merge(name string, f *source.File) *result {
	res := &result{}
	p := merge.NewPrimary(c.index, f)
	if name == c.home {
		p.TakeUnclaimed(c.gatherClaims(p.Claims(), res))
	}
	merged := p.Render(c.isNew(name))
	res.claims = merged.Claims
	res.diags.Add(merged.Diags...)
	res.deferredChecks = sync.OnceValue(func() (diags diag.List) {
		if fault := diag.RecoverPanic(c.dir.path(name), "", func() { diags = merged.DeferredChecks() }); fault != nil {
			return diag.List{fault}
		}
		return diags
	})
	if merged.Trace != nil {
		res.file = &File{Content: merged.Text, Sources: c.sources(name, merged), trace: merged.Trace}
	}
	return res
}

// gatherClaims adds to the home file's claims those of the other primaries. It
// reads no more of them than it must, and notes in home those that it cannot.
func (c *cache) gatherClaims(claims merge.Claims, home *result) merge.Claims {
	for _, name := range c.order {
		if name == c.home || claims.CoverAll(c.index) {
			continue
		}
		other, err := c.result(name, false)
		if err == nil {
			claims.Add(other.claims)
			continue
		}
		claims.Unmerged = c.dir.path(name)
		home.diags.Add(diag.Unreadable(c.dir.path(name), err, diag.FileAsOnDisk))
		home.unread = append(home.unread, name)
	}
	return claims
}

// sources returns the names of the files on disk that make up a merged primary.
func (c *cache) sources(name string, merged *merge.Result) []string {
	if c.isNew(name) {
		return slices.Clone(c.roles.Overrides)
	}
	names := []string{name}
	for _, override := range merged.Sources {
		names = append(names, path.Base(override))
	}
	slices.Sort(names)
	return names
}

// diagnostics merges every primary, and returns what is wrong with them.
func (c *cache) diagnostics() (diags diag.List) {
	for _, name := range c.order {
		res, err := c.result(name, false)
		if err != nil {
			diags.Add(diag.Unreadable(c.dir.path(name), err, diag.FileAsOnDisk))
			continue
		}
		diags.Add(res.diags...)
		if res.deferredChecks != nil {
			diags.Add(res.deferredChecks()...)
		}
	}
	return diags
}
