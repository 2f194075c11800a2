package hclmerge

import (
	"math"
	"path"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/merge"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A primary remembers its merge, so that concurrent callers share one.
type primary struct {
	mu     sync.Mutex
	result *result
	pinned bool // a consumer has had the result, so it must not change
	// nameErr is why a JSON primary could not be read when its name in the native
	// view was asked for. The primary then keeps its name on disk.
	nameErr error

	candidate candidate
}

// A result is what became of one primary.
type result struct {
	file      *File // nil if untouched
	converted bool  // from JSON to native syntax
	claims    merge.Claims
	diags     diag.List
	// hasNativeBlocks is as for [merge.Result].
	hasNativeBlocks bool
	// deferredChecks parses a primary that has overrides. Only Diagnostics calls it, so that
	// a read stays cheap.
	deferredChecks func() diag.List
	// unread has the primaries that the home file's merge could not read. Once any of them
	// can be read, the merge is done again, unless the result is pinned.
	unread []string
}

// result returns the merge of a primary. Pin says that the result may reach a consumer.
func (c *cache) result(name string, pin bool) (*result, error) {
	p := c.primaries[name]
	// The home file takes the locks of other primaries while it holds its own. No other
	// primary takes two locks, so this cannot deadlock.
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.result != nil && !c.isOutdated(p) {
		if pin {
			p.pinned = true
		}
		return p.result, nil
	}
	_, mayRename := c.nativeNames[name]
	if c.index.Empty() && !c.isNew(name) && !mayRename {
		return &result{}, nil
	}
	f, err := c.read(name)
	if err != nil {
		if pin && mayRename && modfile.SyntaxOf(name) == source.JSON {
			p.nameErr = err
		}
		return nil, err
	}
	var res *result
	if mayRename {
		res = c.mergeRenamed(name, f, p.nameErr)
	} else {
		res = c.merge(name, f, f.Syntax)
	}
	p.result = res
	p.pinned = pin
	if res.file == nil && len(f.Text) <= skim.MaxPrimary {
		// The bytes of an untouched file go to this caller alone.
		withBytes := *res
		withBytes.file = &File{Content: f.Text}
		return &withBytes, nil
	}
	return res, nil
}

// isOutdated reports whether the result of a primary may still change, and lacks a file that can now be read.
// To find out, it tries again to merge each file that was missing.
func (c *cache) isOutdated(p *primary) bool {
	return !p.pinned && slices.ContainsFunc(p.result.unread, c.tryMerge)
}

// mergeRenamed merges a primary that the view may rename. NameErr is as in [primary].
func (c *cache) mergeRenamed(name string, f *source.File, nameErr error) *result {
	if !f.JSON() { // A .tofu file always gets its new name, even if no override touches it.
		res := c.merge(name, f, f.Syntax)
		if res.file == nil {
			res.file = verbatim(name, f)
		}
		return res
	}
	if nameErr != nil {
		res := c.merge(name, f, source.JSON)
		res.diags.Add(diag.Unreadable(f.Name, nameErr, diag.StaysJSON))
		return res
	}
	if c.convertsAll {
		return c.convert(name, f)
	}
	asJSON := c.merge(name, f, source.JSON)
	if asJSON.hasNativeBlocks {
		return c.convert(name, f)
	}
	return asJSON
}

// tryMerge merges a primary if that has not been done, and reports whether the primary could be read.
func (c *cache) tryMerge(name string) bool {
	_, err := c.result(name, false)
	return err == nil
}

// isNew reports whether a name is that of a home file which only the view has.
func (c *cache) isNew(name string) bool { return name == c.lastResort && c.homeIsNew }

func (c *cache) load(name string) (*source.File, error) {
	_, mayRename := c.nativeNames[name]
	switch {
	case c.isNew(name):
		return &source.File{Name: c.dir.path(name)}, nil
	case mayRename && modfile.SyntaxOf(name) == source.Native:
		// No file on disk has the new name, so we must serve this one even if it is too large to merge.
		const unlimited = math.MaxInt - 1 // A reader may add one to the limit.
		return c.dir.load(name, unlimited)
	}
	return c.dir.load(name, skim.MaxPrimary)
}

// verbatim returns a primary that has nothing but a new name.
func verbatim(name string, f *source.File) *File {
	text := source.NewBuffer(len(f.Text))
	text.Copy(f.All())
	return &File{Content: text.Bytes(), Sources: []string{name}, trace: text.Finish(f.Syntax, f)}
}

// convert merges a JSON primary into native syntax. If the primary has an error, conversion
// might lose some of its text, so it is merged as JSON instead.
func (c *cache) convert(name string, f *source.File) *result {
	native := c.merge(name, f, source.Native)
	errs := slices.DeleteFunc(slices.Clone(native.diags), func(d *diag.Diagnostic) bool {
		return d.Severity != hcl.DiagError || d.MayBeAccepted() || d.Subject.Filename != f.Name
	})
	if len(errs) == 0 {
		native.converted = true
		return native
	}
	res := c.merge(name, f, source.JSON)
	reported := map[hcl.Range]bool{}
	for _, d := range res.diags {
		if d.Severity == hcl.DiagError {
			reported[d.Subject] = true
		}
	}
	for _, d := range errs {
		if !reported[d.Subject] {
			res.diags.Add(d.Then(diag.StaysJSON))
		}
	}
	return res
}

// merge works out the view of one primary, in the given syntax.
func (c *cache) merge(name string, f *source.File, view source.Syntax) (res *result) {
	if c.index.Empty() && !c.isNew(name) && view == f.Syntax {
		return &result{}
	}
	fault := diag.RecoverPanic(f.Name, diag.FileAsOnDisk, func() { res = c.mergeUnguarded(name, f, view) })
	if fault != nil {
		return &result{diags: diag.List{fault}, claims: merge.Claims{Unmerged: f.Name}}
	}
	return res
}

// fold folds the overrides into a primary, and notes in res any other primary that it
// needs and cannot read.
func (c *cache) fold(name string, f *source.File, view source.Syntax, res *result) *merge.Primary {
	p := merge.NewPrimary(c.index, f, view, c.requirements)
	if c.isHome(name) {
		hasOnlyOverrides := len(c.roles.Primaries) == 0
		p.TakeUnclaimed(c.gatherClaims(p.Claims(), res), hasOnlyOverrides)
	}
	return p
}

func (c *cache) mergeUnguarded(name string, f *source.File, view source.Syntax) *result {
	res := &result{}
	merged := c.fold(name, f, view, res).Render(c.isNew(name))
	res.claims = merged.Claims
	res.diags.Add(merged.Diags...)
	res.hasNativeBlocks = merged.HasNativeBlocks
	if merged.Trace != nil {
		res.file = &File{Content: merged.Text, Sources: c.sources(name, merged), trace: merged.Trace}
	}
	if len(merged.Sources) > 0 && merged.Claims.Unmerged == "" {
		res.deferredChecks = sync.OnceValue(func() (diags diag.List) {
			fault := diag.RecoverPanic(f.Name, "", func() { diags = reader.CheckPrimary(f, c.index.Config()) })
			if fault != nil {
				return diag.List{fault}
			}
			return diags
		})
	}
	return res
}

// gatherClaims adds the claims of the other primaries to those of the home file. It stops reading once
// every override is claimed. If it cannot read a primary, it adds that name to home.unread.
func (c *cache) gatherClaims(claims merge.Claims, home *result) merge.Claims {
	for _, name := range c.order {
		if claims.CoverAll(c.index) {
			break
		}
		if name == c.home() {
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
	return names
}
