package overlayfs

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// Causes returns the changes that can affect what stands at a range on disk, such
// as [FS.Origin] gives, in order of directory and address.
//
// The range picks the smallest item that holds it: a line of an argument picks the
// argument, and a header its block. A position may be a line without a column, and
// a range with no positions is the whole file. From there Causes follows references
// through variables, locals, resources and module calls, and evaluates nothing. If it is
// unsure whether a change matters, it returns the change. docs/causes.md has the rules.
//
// Callers of a module are looked for under root, and in the local and installed
// modules that those call. The range may be in any of these. A place that does not
// exist has no causes, and a reference that cannot be followed is passed over.
//
// The first call for a root reads all its configuration files. Later calls share
// that work, and do not see what has changed on disk since.
func (f *FS) Causes(root string, at hcl.Range) []hclmerge.Change {
	return withoutRepeats(f.Dependencies(root, at))
}

// Dependencies is like [FS.Causes], but also returns the changes that only repeat their base. Such a
// change explains no finding, yet the place depends on it: edit that override, and the place changes.
func (f *FS) Dependencies(root string, at hcl.Range) []hclmerge.Change {
	root = reported(root)
	name := reported(at.Filename)
	if !fs.ValidPath(root) || !fs.ValidPath(name) {
		return nil
	}
	at.Filename = path.Join(f.dir, name)
	return renameChanges(f.overlay.causes(path.Join(f.dir, root), f.dir, f.mayRead, at), f.within)
}

// Causes is like [FS.Causes]. The paths in it start as root does.
func (a *Afero) Causes(root string, at hcl.Range) []hclmerge.Change {
	clean, err := a.overlayName(cmp.Or(root, "."))
	if err != nil {
		return nil
	}
	at.Filename, err = a.overlayName(at.Filename)
	if err != nil {
		return nil
	}
	changes := a.overlay.causes(clean, "", a.mayRead(clean), at)
	return renameChanges(withoutRepeats(changes), filepath.FromSlash)
}

func withoutRepeats(changes []hclmerge.Change) (causes []hclmerge.Change) {
	for _, c := range changes {
		if !c.Same {
			causes = append(causes, c)
		}
	}
	return causes
}

// A tracerKey tells apart the trees in which causes are looked for. Top is the root
// of an FS, which no call may lead out of.
type tracerKey struct {
	root dirKey
	top  string
}

// A tracer has the calls under one root, and what has been followed there.
type tracer struct {
	mu     sync.Mutex
	*graph // nil until causes are first asked for
}

func (o *overlay) causes(root, top string, mayRead func(dir string) bool, at hcl.Range) (changes []hclmerge.Change) {
	if !hclmerge.IsConfig(path.Base(at.Filename)) {
		return nil
	}
	t := o.tracer(tracerKey{dirKey{o.anchor(root), root}, top})
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.graph == nil {
		t.graph = o.newGraph(root, mayRead, func(string, *listing) {})
	}
	dir := t.names.of(path.Dir(at.Filename))
	if dir == "" {
		return nil
	}
	at.Filename = path.Join(dir, path.Base(at.Filename))
	for _, found := range t.Causes(at) {
		c := t.changesIn(found.Dir)[found.Index]
		if len(c.Used) == 0 && len(c.Ignored) == len(c.Unused) {
			continue // The engine ignores the override.
		}
		changes = append(changes, cloneChange(c))
	}
	return changes
}

// cloneChange returns a copy that shares nothing with the graph, so that the caller may edit it.
func cloneChange(c hclmerge.Change) hclmerge.Change {
	c.Used = slices.Clone(c.Used)
	c.Unused = slices.Clone(c.Unused)
	c.Ignored = slices.Clone(c.Ignored)
	c.Lost = slices.Clone(c.Lost)
	if c.BeatenBy != nil {
		c.BeatenBy = c.BeatenBy.Ptr()
	}
	return c
}

func (o *overlay) tracer(key tracerKey) *tracer {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.tracers == nil {
		o.tracers = map[tracerKey]*tracer{}
	}
	if o.tracers[key] == nil {
		o.tracers[key] = &tracer{}
	}
	return o.tracers[key]
}
