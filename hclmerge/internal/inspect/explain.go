// Package inspect answers questions about a module, and changes nothing in its view:
// what became of each override, which modules a file calls, and which primaries look
// like misnamed override files.
package inspect

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/merge"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// An Account says what became of each item that an override sets. It reads the answer
// from the history of the slots, and so repeats none of the merge's rules.
type Account struct {
	index   *merge.Index
	changes map[string]*Change
	// incomplete is set if some file that may hold a base was not merged.
	incomplete bool
}

// A Change is what became of one item.
type Change struct {
	Address string
	// Used is the text that is in force. Unused is the text that was replaced or ignored.
	Used, Unused []source.Span
	Ignored      []source.Span // the spans of Unused that were never in force
	Lost         []string      // the names that the base's nested blocks had, and the override's blocks lack
	Sensitive    bool
	Same         bool // the override repeats what the base has

	isSet          bool // an override sets or erases the item
	mayBeSensitive bool // the item is in a variable or an output
}

// A location is where in a module some items are.
type location struct {
	address        string
	ignored        bool // the engine ignores the block that holds the items
	mayBeSensitive bool // the items are in a variable or an output
	sensitive      bool // some file marks that variable or output as sensitive or ephemeral
}

// NewAccount returns an account to which each primary is yet to be added. It starts with
// the blocks and settings that the engine ignores whole.
func NewAccount(index *merge.Index) *Account {
	a := &Account{index: index, changes: map[string]*Change{}}
	r := reader.New(index.Config())
	for _, block := range index.Ignored() {
		a.addBlock(r, block, r.ScopeOf(block), location{address: addressOf(r, block), ignored: true})
	}
	return a
}

// AddUnread notes that a file which may hold bases was not read.
func (a *Account) AddUnread() { a.incomplete = true }

// Add adds what a merged primary holds.
func (a *Account) Add(p *merge.Primary) {
	a.incomplete = a.incomplete || p.Broken()
	// The bases of the ignored overrides show what the engine uses instead.
	for _, block := range slices.Concat(p.Blocks(), p.BasesOfIgnored()) {
		if block.Name == "check" && !block.InOverride() && block.Body != nil {
			for _, data := range block.Body.Group(tree.Meta("data")) {
				a.addTopLevel(p.Reader(), data)
			}
		} else {
			a.addTopLevel(p.Reader(), block)
		}
	}
}

// addTopLevel adds the items of a top-level block, unless no override has touched the block.
func (a *Account) addTopLevel(r *reader.Reader, block *tree.Node) {
	if block.Body == nil && !block.InOverride() {
		return
	}
	at := location{
		address:        addressOf(r, block),
		mayBeSensitive: block.Name == "variable" || block.Name == "output",
	}
	overrides := a.index.OverridesOf(block)
	if len(overrides) > 0 && at.mayBeSensitive {
		isMarked := func(b *tree.Node) bool { return marksSensitive(r, b) }
		at.sensitive = slices.ContainsFunc(overrides, isMarked) || isMarked(block)
	}
	a.addBlock(r, block, r.ScopeOf(block), at)
}

// marksSensitive reports whether the text of a variable or output block sets
// sensitive or ephemeral to anything but false.
func marksSensitive(r *reader.Reader, block *tree.Node) bool {
	return slices.ContainsFunc(r.Items(block, r.ScopeOf(block)), func(n *tree.Node) bool {
		if n.Name != "sensitive" && n.Name != "ephemeral" {
			return false
		}
		value, err := lang.Constant(&r.Eval, n, cty.Bool)
		return err != nil || value.True()
	})
}

// addBlock adds the items of a block.
func (a *Account) addBlock(r *reader.Reader, block *tree.Node, sc reader.Scope, at location) {
	body := r.Open(block, sc)
	for _, id := range body.Groups() {
		used, past := body.Group(id), body.History(id)
		all := slices.Clone(used)
		for _, p := range past {
			all = append(all, p.Node)
		}
		if len(all) == 0 {
			continue
		}
		item := at
		item.address = itemAddress(r, at.address, block, id)
		rule, _ := sc.Rule.Classify(all[0])
		mergesByItem := id == reader.EscapeGroup || rule.Action == lang.Merge
		if all[0].Form == tree.Block && mergesByItem {
			for _, inner := range all {
				a.addBlock(r, inner, sc.Within(inner), item)
			}
			continue
		}
		if at.ignored {
			used, past = nil, nil
			for _, n := range all {
				past = append(past, tree.Past{Node: n, Ignored: true})
			}
		}
		c := a.addItem(item, used, past, rule.ErasedIfAbsent)
		c.Same = repeatsBase(used, past)
		c.Lost = append(c.Lost, lostIn(used, past, sc)...)
	}
}

// itemAddress returns the address of the group id, within a block that has the given address.
// A "_" block shows in an address only before a name that the language reserves: T.N._.count
// is the provider's count, but T.N.ami may be inside or outside the "_" block.
func itemAddress(r *reader.Reader, address string, block *tree.Node, id tree.Group) string {
	if block.Name == lang.Escape && isMetaName(r, id.Name) {
		address += "." + lang.Escape
	}
	if id != reader.EscapeGroup {
		address += "." + strings.ReplaceAll(id.Name, tree.Separator, ".")
	}
	return address
}

// isMetaName reports whether the language defines a name, such as count, in any of the
// blocks that can hold a "_" block.
func isMetaName(r *reader.Reader, name string) bool {
	return slices.ContainsFunc([]string{"resource", "module", "provider"}, func(block string) bool {
		return r.Rules.Items[block].Items[name] != nil
	})
}

// addItem adds used and unused text to the change at a location, and returns the change.
func (a *Account) addItem(at location, used []*tree.Node, unused []tree.Past, erasedIfAbsent bool) *Change {
	c := a.changes[at.address]
	if c == nil {
		c = &Change{Address: at.address}
		a.changes[at.address] = c
	}
	c.Sensitive = c.Sensitive || at.sensitive
	c.mayBeSensitive = c.mayBeSensitive || at.mayBeSensitive
	for _, n := range used {
		c.isSet = c.isSet || n.InOverride()
		c.Used = append(c.Used, n.Span())
		for _, joined := range n.Joined {
			c.Used = append(c.Used, joined.Span())
		}
	}
	// An override also sets an item by erasing it, which leaves only the item's history.
	if erasedIfAbsent && len(used) == 0 && len(unused) > 0 {
		c.isSet = true
	}
	for _, n := range unused {
		c.isSet = c.isSet || n.InOverride()
		c.Unused = append(c.Unused, n.Span())
		if n.Ignored {
			c.Ignored = append(c.Ignored, n.Span())
		}
	}
	return c
}

// addressOf returns the address of a top-level block. Where expressions can refer to the
// block, the address is what they would write, such as var.size.
func addressOf(r *reader.Reader, block *tree.Node) string {
	parts := append([]string{block.Name}, block.Labels...)
	switch block.Name {
	case "resource":
		parts = block.Labels
	case "variable":
		parts[0] = "var"
	case "locals":
		parts[0] = "local"
	case "provider":
		if k, _ := r.BlockKey(block, r.Rules.Items[block.Name]); k.Item.Name != "" {
			parts = append(parts, k.Item.Name)
		}
	}
	return strings.Join(parts, ".")
}

// Changes returns the items that an override sets, in order of address. In each list of
// spans, the text of the primaries comes first, and then the text of the overrides in the
// order that they apply.
func (a *Account) Changes() (changes []Change) {
	for _, address := range slices.Sorted(maps.Keys(a.changes)) {
		c := a.changes[address]
		if !c.isSet {
			continue
		}
		// A default with the same text may be another value under another type.
		if variable, ok := strings.CutSuffix(address, ".default"); ok && a.changesType(variable) {
			c.Same = false
		}
		// A file that was not merged may mark the variable or output as sensitive.
		mayBeMarkedElsewhere := c.mayBeSensitive && a.incomplete
		changes = append(changes, Change{
			Address:   address,
			Used:      sortAndDedupe(c.Used),
			Unused:    sortAndDedupe(c.Unused),
			Ignored:   sortAndDedupe(c.Ignored),
			Lost:      slices.Compact(slices.Sorted(slices.Values(c.Lost))),
			Sensitive: c.Sensitive || mayBeMarkedElsewhere,
			Same:      c.Same,
		})
	}
	return changes
}

// changesType reports whether an override gives another type to the variable at an address.
func (a *Account) changesType(variable string) bool {
	c := a.changes[variable+".type"]
	return c != nil && c.isSet && !c.Same
}

// sortAndDedupe sorts spans in place, and keeps one span for each start.
func sortAndDedupe(spans []source.Span) []source.Span {
	slices.SortFunc(spans, compareSpans)
	return slices.CompactFunc(spans, func(x, y source.Span) bool { return compareSpans(x, y) == 0 })
}

// compareSpans puts primaries before override files, and then orders by file name and offset.
func compareSpans(x, y source.Span) int {
	switch {
	case x.File.Override && !y.File.Override:
		return 1
	case !x.File.Override && y.File.Override:
		return -1
	}
	return cmp.Or(cmp.Compare(x.File.Name, y.File.Name), cmp.Compare(x.Start, y.Start))
}
