package hclmerge

import (
	"path"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/inspect"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Change says what became of one item that an override sets.
type Change struct {
	Dir string
	// Address is such as terraform_data.a.input, local.zone or var.size.default.
	Address string
	// Used is the text on disk that the engine uses. Nested blocks have a range each. Used
	// is empty if the engine ignores the override and the base lacks the item.
	Used []hcl.Range
	// Unused is the text that the engine replaces or ignores. The base comes first, and
	// then the overrides in their order.
	Unused []hcl.Range
	// Ignored has the ranges of Unused that the engine ignores, in the same order. Each of
	// the others was in force until an override replaced it.
	Ignored []hcl.Range
	// Lost is for nested blocks, which an override replaces whole. It names the
	// arguments and blocks that the base's had and the override's lack, sorted.
	// A deeper item has a path, such as "encryption.key_id".
	Lost []string
	// Same says that the text in use only repeats that of the base, so it changes nothing.
	Same bool
	// BeatenBy is for a variable's default. It is where terraform.tfvars or a *.auto.tfvars
	// file sets the variable, so that a root module never uses the default. It is nil if no such file sets it.
	BeatenBy *hcl.Range
	// Sensitive says that the item belongs to a sensitive or ephemeral variable or
	// output, whose value should not be shown. It errs on the side of secrecy. It is
	// set if the base or any override sets either flag to anything but false, even if
	// a later override clears it. It is also set if the flag could be in a file that
	// was not merged: a primary that is unreadable or broken, or a .tofu file where a
	// dialect is needed. A view of a tree also sets it for a module's input to such a variable.
	Sensitive bool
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
	var account *inspect.Account
	fault := diag.RecoverPanic("", "", func() { account = c.account() })
	if fault != nil {
		return nil // The merge has met the same fault, and reports it.
	}
	rangesOf := func(spans []source.Span) (ranges []hcl.Range) {
		for _, s := range spans {
			ranges = append(ranges, s.Range())
		}
		return ranges
	}
	tfvars := c.dir.tfvars()
	for _, change := range account.Changes() {
		var beatenBy *hcl.Range
		if at, ok := tfvars[change.Address]; ok && len(change.Used) > 0 {
			beatenBy = &at
		}
		changes = append(changes, Change{
			Dir:       path.Clean(c.dir.name),
			Address:   change.Address,
			Used:      rangesOf(change.Used),
			Unused:    rangesOf(change.Unused),
			Ignored:   rangesOf(change.Ignored),
			Lost:      change.Lost,
			Same:      change.Same,
			BeatenBy:  beatenBy,
			Sensitive: change.Sensitive,
		})
	}
	return changes
}

// account folds the overrides into each primary again, to record what becomes of each item.
func (c *cache) account() *inspect.Account {
	account := inspect.NewAccount(c.index)
	if c.roles.Undecided != "" {
		account.AddUnread()
	}
	for _, name := range c.order {
		if f, err := c.load(name); err == nil {
			account.Add(c.fold(name, f, f.Syntax, &result{}))
		} else {
			account.AddUnread()
		}
	}
	return account
}
