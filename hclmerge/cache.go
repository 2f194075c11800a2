package hclmerge

import (
	"slices"
	"sync"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/merge"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A cache has the index of a directory's override files, and what has become of
// each primary so far. It holds all the locks of the merge.
type cache struct {
	dir   directory
	roles modfile.Roles
	index *merge.Index
	// overrides are the files that the index was made from.
	overrides []*source.File

	primaries map[string]*primary
	order     []string // the keys of primaries
	// lastResort is the home file, unless another primary has a block of the type homeType.
	lastResort string
	homeIsNew  bool
	homeType   string
	home       func() string // reads the primaries, if there is a homeType

	// nativeNames has the new name of each primary that may be renamed, and diskNames is its inverse.
	nativeNames, diskNames map[string]string
	// convertsAll says that this is the native view. In the default view, a JSON primary is converted
	// only to keep an override's native text native.
	convertsAll bool
	// requirements reads the primaries until it has found required_providers.
	requirements func() reader.Requirements
}

// newCache reads the override files. It returns nil if any of them is unusable, since merging
// the rest would show a module that is neither on disk nor deployed.
func newCache(dir directory, roles modfile.Roles, config reader.Config, opts Options) (*cache, diag.List) {
	indexer := merge.NewIndexer(config)
	var unusable diag.List
	var overrides []*source.File
	for _, name := range roles.Overrides {
		f, d := indexFile(indexer, dir, name)
		if d != nil {
			unusable.Add(d)
		}
		overrides = append(overrides, f)
	}
	if len(unusable) > 0 {
		return nil, unusable
	}
	index, diags := indexer.Finish()
	c := &cache{
		dir:         dir,
		roles:       roles,
		index:       index,
		overrides:   overrides,
		order:       roles.Primaries,
		convertsAll: opts.Native,
		diskNames:   map[string]string{},
	}
	if opts.Native {
		c.nativeNames = dir.nativeNames(roles.Primaries)
	} else if index.HasNativeBlocks() && !opts.OriginalSyntax {
		isNative := func(name string) bool { return modfile.SyntaxOf(name) == source.Native }
		c.nativeNames = dir.nativeNames(slices.DeleteFunc(slices.Clone(roles.Primaries), isNative))
	}
	for onDisk, native := range c.nativeNames {
		c.diskNames[native] = onDisk
	}
	c.requirements = sync.OnceValue(func() reader.Requirements { return dir.requirements(roles.Primaries) })
	c.lastResort, c.homeIsNew = roles.Home(dir.entries)
	c.homeType = index.HomeType()
	c.home = sync.OnceValue(c.findHome)
	if c.homeIsNew {
		c.order = append(c.order, c.lastResort)
	}
	c.primaries = make(map[string]*primary, len(c.order))
	for _, name := range c.order {
		c.primaries[name] = &primary{}
	}
	return c, diags
}

// indexFile reads an override file and adds it to the index.
func indexFile(indexer *merge.Indexer, dir directory, name string) (f *source.File, unusable *diag.Diagnostic) {
	f, err := dir.load(name, skim.MaxParsed)
	if err != nil {
		return nil, diag.Unreadable(dir.path(name), err, diag.DirectoryAsOnDisk)
	}
	fault := diag.RecoverPanic(f.Name, diag.DirectoryAsOnDisk, func() { unusable = indexer.Add(f) })
	if fault != nil {
		return nil, fault
	}
	return f, unusable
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
