package review

import (
	"path"
	"slices"
)

// followChange gives each finding of the base the root module and the address that its object has in
// the work tree.
func (r *reviewer) followChange(findings []Finding) {
	for i, f := range findings {
		if !f.IsTerraform {
			findings[i].Root = r.renamedFile(f.Root)
			continue
		}
		findings[i].Root = r.renamed(f.Root)
		findings[i].moveTo(r.moverOf(f.Root).follow(f.steps))
	}
}

// moveTo gives a finding a new address. The finding does not count as moved if only the keys of its module calls
// change.
func (f *Finding) moveTo(to address) {
	isSameBlock := slices.EqualFunc(f.steps, to, func(a, b step) bool { return a.block == b.block })
	f.isMoved = !isSameBlock || f.steps.lastKey() != to.lastKey()
	f.steps = to
}

// moverOf returns the mover for a root module of the base.
func (r *reviewer) moverOf(root string) mover {
	return mover{
		before: func(calls address) *module { return r.base.module(r.base.dirAt(root, calls)) },
		now:    func(calls address) *module { return r.work.module(r.work.dirAt(r.renamed(root), calls)) },
	}
}

// pairOrphans pairs the findings of each module that has lost its last caller. The scanner now takes
// such a module for a root module, and so reports its old findings at new addresses.
func (r *reviewer) pairOrphans(c *comparison) {
	roots := r.roots(r.work)
	for i, f := range c.gone {
		if !f.IsTerraform || !f.isRootSure || f.isMoved {
			continue
		}
		// The last of f.files is in the root module, and each earlier file is one module call deeper.
		for depth := 1; depth < min(len(f.files), len(f.steps)); depth++ {
			dir := r.renamed(path.Dir(f.files[len(f.files)-1-depth]))
			if roots[dir] {
				c.gone[i].Root = dir
				c.gone[i].steps = f.steps[depth:]
				break
			}
		}
	}
	again := compare(c.gone, c.added)
	c.gone = again.gone
	c.added = again.added
	c.same = append(c.same, again.same...)
}
