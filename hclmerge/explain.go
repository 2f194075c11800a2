package hclmerge

import (
	"path"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/merge"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
)

// A Change says what became of one item that an override sets.
type Change struct {
	Dir string
	// Address is such as terraform_data.a.input, local.zone or var.size.default.
	Address string
	// Used is the text on disk that the engine uses: several for nested blocks, and
	// none if it ignores the override and the base lacks the item.
	Used []hcl.Range
	// Unused is the text that it replaces or ignores: that of the base first, and
	// then that of the overrides in their order.
	Unused []hcl.Range
}

// Explain returns a change for each item that an override sets, in order of
// address. It reads and merges the primaries anew, so that the view need keep
// nothing for it.
//
// It leaves out what could not be merged, so see [Module.Diagnostics] too.
func (m *Module) Explain() (changes []Change) {
	c := m.cache
	if c == nil || len(c.roles.Overrides) == 0 {
		return nil
	}
	var account *merge.Account
	if diag.RecoverPanic("", "", func() { account = c.account() }) != nil {
		return nil // The merge has met the same fault, and reports it.
	}
	rangesOf := func(spans []source.Span) (ranges []hcl.Range) {
		for _, s := range spans {
			ranges = append(ranges, s.Range())
		}
		return ranges
	}
	for _, change := range account.Changes() {
		changes = append(changes, Change{path.Clean(c.dir.name), change.Address, rangesOf(change.Used), rangesOf(change.Unused)})
	}
	return changes
}

func (c *cache) account() *merge.Account {
	account := merge.NewAccount(c.index)
	for _, name := range c.order {
		if f, err := c.load(name); err == nil {
			account.Add(c.fold(name, f, f.Syntax, &result{}))
		}
	}
	return account
}
