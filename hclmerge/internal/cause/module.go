package cause

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"sort"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A module is the top-level blocks of a directory, by file and by address.
type module struct {
	graph   *Graph
	dir     string
	files   map[string]*file
	read    *reader.Reader
	isWhole bool // the top level of every file could be read

	blocks    map[address]*item // the first block at each address, which lists its later parts
	locals    map[string][]*item
	outputs   []*item
	providers []*item
	resources []*item             // the first block of each resource and data source
	mentions  map[address][]*item // the resources whose text mentions each address; see referrers

	deployedWith map[string]bool // cached by isDeployedWith
}

// An address names a top-level block. The field kind is the block's keyword. Only
// resource, data, ephemeral, action and provider blocks have a typ. For a provider,
// typ is the provider's name, and name is its alias.
type address struct{ kind, typ, name string }

// A file is a primary or an override file.
type file struct {
	*source.File
	module *module
	items  []*item // its top-level blocks, in order
	marks  []mark  // in order; none overlaps another
}

// A mark is a range of a file that a change lists as used or unused.
type mark struct {
	start, end int
	unused     bool
	change     *Change
	cause      set // holds the change if it is a cause of this text, and is empty otherwise
}

// newModule reads the top level of each file. The changes get consecutive numbers, starting at first.
func newModule(g *Graph, dir string, d Directory, first int) *module {
	m := &module{
		graph:   g,
		dir:     dir,
		files:   map[string]*file{},
		read:    newReader(d),
		isWhole: d.IsWhole,
		blocks:  map[address]*item{},
		locals:  map[string][]*item{},
	}
	for _, f := range d.Files {
		m.files[f.Name] = &file{File: f, module: m}
	}
	for i := range d.Changes {
		m.addMarks(&d.Changes[i], setOf(first+i))
	}
	for _, text := range d.Files {
		f := m.files[text.Name]
		slices.SortFunc(f.marks, func(a, b mark) int { return cmp.Compare(a.start, b.start) })
		if len(f.Text) > skim.MaxPrimary {
			m.isWhole = false
			continue
		}
		nodes, err := tree.TopLevel(text, nil) // What comes before an error is still worth following.
		if err != nil {
			m.isWhole = false
		}
		f.items = f.newItems(nodes, reader.Scope{Rule: m.read.Rules}, nil)
		for _, it := range f.items {
			m.declare(it)
		}
	}
	return m
}

// newReader returns a reader that knows which providers a directory requires. The
// reader needs their shapes to tell blocks from arguments in JSON.
func newReader(d Directory) *reader.Reader {
	r := reader.New(d.Config)
	required := sync.OnceValue(func() reader.Requirements {
		all := reader.Requirements{}
		for _, f := range d.Files {
			maps.Copy(all, reader.RequirementsIn(f))
		}
		return all
	})
	r.UseBuiltInShapes(&source.File{}, required, required)
	return r
}

// addMarks marks the text that a change lists. The set cause holds the change's number.
func (m *module) addMarks(c *Change, cause set) {
	add := func(r hcl.Range, mk mark) {
		if f := m.files[r.Filename]; f != nil {
			mk.start, mk.end = r.Start.Byte, r.End.Byte
			mk.change = c
			f.marks = append(f.marks, mk)
		}
	}
	for _, r := range c.Used {
		if modfile.IsOverride(path.Base(r.Filename)) {
			add(r, mark{cause: cause})
		}
	}
	unused := mark{unused: true}
	isErased := len(c.Used) == 0 && len(c.Unused) > len(c.Ignored)
	if isErased {
		// The override removed an item and put nothing in its place, so there is no
		// used text to carry the cause. The removed text carries the cause instead.
		unused.cause = cause
	}
	for _, r := range c.Unused {
		add(r, unused)
	}
}

// markOf returns the mark that covers a node's value, or nil.
//
// A JSON property that is read here as an argument may really be several blocks, each
// with a mark of its own. Those marks all come from one change, so the first mark
// within the argument's value serves for the argument.
func (f *file) markOf(n *tree.Node) *mark {
	i := sort.Search(len(f.marks), func(i int) bool { return f.marks[i].end > n.Value.Start })
	if i == len(f.marks) {
		return nil
	}
	mk := &f.marks[i]
	coversNode := mk.start <= n.Value.Start
	isWithinArgument := n.Form != tree.Block && mk.start < n.Value.End
	if coversNode || isWithinArgument {
		return mk
	}
	return nil
}

// declare records a top-level block under its address. If the address already has a
// block, the new block becomes a later part of that block.
func (m *module) declare(it *item) {
	if it.Form != tree.Block || len(it.Labels) != it.rule.Labels {
		return
	}
	at := address{kind: it.Name}
	switch it.Name {
	case "locals":
		for _, local := range it.children() {
			m.locals[local.Name] = append(m.locals[local.Name], local)
		}
		return
	case "check":
		for _, inner := range it.children() {
			if inner.Name == "data" {
				m.declare(inner)
			}
		}
		return
	case "resource", "data", "ephemeral", "action":
		if len(it.Labels) != 2 {
			return // The dialect has no such block.
		}
		at.typ, at.name = it.Labels[0], it.Labels[1]
	case "variable", "output", "module":
		at.name = it.Labels[0]
	case "provider":
		at.typ, at.name = it.Labels[0], aliasOf(it)
	case "terraform": // The keyword is the whole address.
	default:
		return // Nothing merges with any other kind of block, or refers to one.
	}
	if first := m.blocks[at]; first != nil {
		first.join(it)
		return
	}
	m.blocks[at] = it
	switch at.kind {
	case "output":
		m.outputs = append(m.outputs, it)
	case "provider":
		m.providers = append(m.providers, it)
	case "resource", "data":
		m.resources = append(m.resources, it)
	}
}

// aliasOf returns the alias of a provider block, or "" if the block has none.
func aliasOf(provider *item) string {
	for _, it := range provider.children() {
		if it.Name == "alias" && it.Form == tree.Argument && it.Value.Len() <= skim.Harmless {
			return lang.Text(lang.Expression(it.Node))
		}
	}
	return ""
}
