package merge

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// An Account says what became of each item that an override sets. It is read from
// the history of the slots, and so knows no rule of its own.
type Account struct {
	index   *Index
	changes map[string]*Change
}

// A Change is what became of one item.
type Change struct {
	Address      string
	Used, Unused []source.Span

	isSet bool // by an override
}

// NewAccount returns an account that has only the items which the engine ignores
// with their whole block or setting.
func NewAccount(index *Index) *Account {
	a := &Account{index, map[string]*Change{}}
	r := newReader(index.config)
	for _, t := range index.ignored.targets {
		for _, l := range t.layers {
			block := cmp.Or(l.container, l.nodes[0]).Clone()
			if l.container != nil {
				block = l.container.Shell()
				block.Body.Put(l.id, l.clone().nodes...)
			}
			a.addBlock(r, block, r.scopeOf(block), addressOf(r, block), true)
		}
	}
	return a
}

// Add adds what a merged primary holds.
func (a *Account) Add(p *Primary) {
	// The bases of the ignored overrides show what the engine uses instead.
	blocks := slices.Concat(p.blocks, p.added)
	if !p.broken && !a.index.ignored.Empty() {
		for _, block := range p.read.wantedBlocks(p.file, a.index.ignored.wanted) {
			if block.Span().Len() > skim.MaxParsed {
				continue
			}
			sc := p.read.scopeOf(block)
			for _, g := range p.read.groups(block, sc) {
				if !sc.rule.Container || a.index.ignored.byKey[key{block.Name, g.id}] != nil {
					shell := block.Shell()
					shell.Body.Put(g.id, g.nodes...)
					blocks = append(blocks, shell)
				}
			}
		}
	}
	for _, block := range blocks {
		if block.Name == "check" && !block.InOverride() && block.Body != nil {
			for _, data := range block.Body.Group(tree.Meta("data")) {
				a.addTopLevel(p.read, data)
			}
		} else {
			a.addTopLevel(p.read, block)
		}
	}
}

func (a *Account) addTopLevel(r *reader, block *tree.Node) {
	if block.Body != nil || block.InOverride() {
		a.addBlock(r, block, r.scopeOf(block), addressOf(r, block), false)
	}
}

// addBlock adds the items of a block. If it is ignored, none of them is used.
func (a *Account) addBlock(r *reader, block *tree.Node, sc scope, address string, ignored bool) {
	body := r.open(block, sc)
	for _, id := range body.Groups() {
		used := body.Group(id)
		var unused []*tree.Node
		for _, past := range body.History(id) {
			unused = append(unused, past.Node)
		}
		all := slices.Concat(used, unused)
		if len(all) == 0 {
			continue
		}
		name := address + "." + strings.ReplaceAll(id.Name, tree.Separator, ".")
		if block.Name == lang.Escape && isMetaName(r, id.Name) {
			name = address + "." + lang.Escape + "." + id.Name
		}
		rule, _ := sc.rule.Classify(all[0])
		if all[0].Form == tree.Block && (id == escapeGroup || rule.Action == lang.Merge) {
			if id == escapeGroup {
				name = address
			}
			for _, inner := range all {
				a.addBlock(r, inner, sc.within(inner), name, ignored)
			}
			continue
		}
		if ignored {
			used, unused = nil, all
		}
		a.addItem(name, used, unused, rule.ErasedIfAbsent)
	}
}

// isMetaName reports whether some block that can have a "_" block defines a name.
func isMetaName(r *reader, name string) bool {
	return slices.ContainsFunc([]string{"resource", "module", "provider"}, func(block string) bool {
		return r.rules.Items[block].Items[name] != nil
	})
}

func (a *Account) addItem(address string, used, unused []*tree.Node, erased bool) {
	c := a.changes[address]
	if c == nil {
		c = &Change{Address: address}
		a.changes[address] = c
	}
	for _, n := range used {
		c.Used, c.isSet = append(c.Used, n.Span()), c.isSet || n.InOverride()
		for _, joined := range n.Joined {
			c.Used = append(c.Used, joined.Span())
		}
	}
	// An override also sets an item by erasing it, which leaves only its history.
	c.isSet = c.isSet || len(used) == 0 && len(unused) > 0 && erased
	for _, n := range unused {
		c.Unused, c.isSet = append(c.Unused, n.Span()), c.isSet || n.InOverride()
	}
}

// addressOf returns that of a top-level block, as expressions refer to it where
// they can.
func addressOf(r *reader, block *tree.Node) string {
	parts := append([]string{block.Name}, block.Labels...)
	switch block.Name {
	case "resource":
		parts = block.Labels
	case "variable":
		parts[0] = "var"
	case "locals":
		parts[0] = "local"
	case "provider":
		if k, _ := r.blockKey(block, r.rules.Items[block.Name]); k.item.Name != "" {
			parts = append(parts, k.item.Name)
		}
	}
	return strings.Join(parts, ".")
}

// Changes returns them in order of address. In each, the items of the primaries
// come first, and then those of the overrides in the order that they apply.
func (a *Account) Changes() (changes []Change) {
	compare := func(x, y source.Span) int {
		if x.File.Override != y.File.Override {
			return map[bool]int{true: 1, false: -1}[x.File.Override]
		}
		return cmp.Or(cmp.Compare(x.File.Name, y.File.Name), cmp.Compare(x.Start, y.Start))
	}
	inOrder := func(spans []source.Span) []source.Span {
		slices.SortFunc(spans, compare)
		return slices.CompactFunc(spans, func(x, y source.Span) bool { return compare(x, y) == 0 })
	}
	for _, address := range slices.Sorted(maps.Keys(a.changes)) {
		if c := a.changes[address]; c.isSet {
			changes = append(changes, Change{Address: address, Used: inOrder(c.Used), Unused: inOrder(c.Unused)})
		}
	}
	return changes
}
