package merge

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// An Index finds the overrides of a primary's items. Once its [Indexer] is done,
// only its allowance changes.
type Index struct {
	config    reader.Config
	files     []*source.File // the override files, in order
	targets   []*target      // in order of first mention
	byKey     map[reader.Key]*target
	prefixes  map[string]bool // each header and its prefixes: "resource", "resource T", "resource T N"
	allowance *allowance
	// ignored has the blocks and settings that the engine ignores whole. They never
	// reach the view, and are kept only to be explained.
	ignored *Index
	// requirements returns the entries of required_providers in the override files.
	requirements func() reader.Requirements
}

// Empty reports whether the override files change nothing.
func (x *Index) Empty() bool { return len(x.targets) == 0 }

// HasNativeBlocks reports whether a native override changes any resource, data or provider block.
func (x *Index) HasNativeBlocks() bool {
	return slices.ContainsFunc(x.targets, (*target).hasNativeBlock)
}

// HomeType returns the type of the blocks that need no base, and so may have to go to the
// home file without being orphans. It is "terraform" if an override has such a setting, or
// else "provider" if an override has a provider with no alias, or else "".
func (x *Index) HomeType() (name string) {
	for _, t := range x.targets {
		if t.needsBase() {
			continue
		}
		first := t.layers[0]
		if first.container != nil {
			return first.container.Name
		}
		if t.rule.Aliased {
			name = first.Nodes[0].Name
		}
	}
	return name
}

// Config returns what the caller chose for the merge.
func (x *Index) Config() reader.Config { return x.config }

// OverridesOf returns the blocks that override a top-level block, in the order that
// they apply. It does not match a provider block by its alias.
func (x *Index) OverridesOf(block *tree.Node) []*tree.Node {
	if t := x.byKey[reader.Key{Header: block.Key()}]; t != nil {
		return blocksOf(t.layers)
	}
	return nil
}

// Ignored returns copies of the override blocks that the engine ignores whole. An
// ignored terraform setting comes in a terraform block of its own.
func (x *Index) Ignored() (blocks []*tree.Node) {
	for _, t := range x.ignored.targets {
		for _, l := range t.layers {
			if l.container == nil {
				blocks = append(blocks, l.Nodes[0].Clone())
				continue
			}
			block := l.container.Shell()
			block.Body.Put(l.ID, l.Clone().Nodes...)
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// wanted reports whether a top-level block may hold a base. The header is the block's
// [tree.Node.Key], or a prefix of the key. A check block may hold the base of any data block.
func (x *Index) wanted(header []byte) bool {
	if name, _, _ := bytes.Cut(header, []byte(tree.Separator)); string(name) == "check" {
		return x.prefixes["data"]
	}
	return x.prefixes[string(header)]
}

// ensureTarget returns the target with the given key, and adds it first if the index lacks
// it. The zero key always gives a new target, which no base can match.
func (x *Index) ensureTarget(k reader.Key, rule *lang.Rule) *target {
	if t := x.byKey[k]; t != nil {
		return t
	}
	t := &target{key: k, rule: rule}
	x.targets = append(x.targets, t)
	if k == (reader.Key{}) {
		return t
	}
	x.byKey[k] = t
	for end := len(k.Header); end > 0; end = strings.LastIndex(k.Header[:end], tree.Separator) {
		x.prefixes[k.Header[:end]] = true
	}
	return t
}

// An Indexer makes the index of a directory, one override file at a time.
type Indexer struct {
	read  *reader.Reader
	index *Index
}

// NewIndexer returns an indexer that has seen no file.
func NewIndexer(c reader.Config) *Indexer {
	x := &Index{
		config:    c,
		byKey:     map[reader.Key]*target{},
		prefixes:  map[string]bool{},
		allowance: &allowance{},
		ignored:   &Index{byKey: map[reader.Key]*target{}, prefixes: map[string]bool{}},
	}
	x.requirements = sync.OnceValue(func() reader.Requirements {
		all := reader.Requirements{}
		for _, f := range x.files {
			maps.Copy(all, reader.RequirementsIn(f))
		}
		return all
	})
	return &Indexer{read: reader.New(c), index: x}
}

// Finish returns the index, and the diagnostics of the override files themselves.
func (x *Indexer) Finish() (*Index, diag.List) {
	for _, t := range x.index.targets {
		for _, l := range t.layers {
			for _, n := range l.Nodes {
				t.bytes += n.Span().Len()
			}
		}
	}
	return x.index, x.read.Diags
}

// Add indexes the next override file. If it returns a diagnostic, the file is
// unusable and so is the index.
func (x *Indexer) Add(f *source.File) *diag.Diagnostic {
	if d := reader.CheckSyntax(f); d != nil {
		return d
	}
	blocks, d := x.read.AllBlocks(f, diag.DirectoryAsOnDisk)
	if d != nil {
		return d
	}
	x.index.files = append(x.index.files, f)
	if len(blocks) == 0 && !f.JSON() {
		x.reportEndlessComment(f)
	}
	var perFile []*target
	for _, block := range blocks {
		if rule := x.read.Rules.Items[block.Name]; rule.Container {
			perFile = append(perFile, x.addContainer(block, rule)...)
		} else {
			x.addBlock(block, rule)
		}
	}
	for _, t := range perFile {
		x.finishPerFileLayer(t)
	}
	return nil
}

// finishPerFileLayer reduces the last layer of t, which has every occurrence of a setting in
// one file, to the occurrences that apply.
func (x *Indexer) finishPerFileLayer(t *target) {
	last := &t.layers[len(t.layers)-1]
	all := last.Nodes
	last.Nodes = reducePerFile(x.read, t.rule.PerFile, all)
	if t.rule.PerFile == lang.OneStore {
		last.outranked = tree.Filter(all, func(n *tree.Node) bool { return n.Name != last.Nodes[0].Name })
	}
}

// reportEndlessComment is for a native file that has no blocks. It warns if the file's lines
// end in CR alone, because a comment on the first line then runs to the end of the file.
func (x *Indexer) reportEndlessComment(f *source.File) {
	comment := f.All().Trim()
	cr := bytes.IndexByte(comment.Bytes(), '\r')
	if cr >= 0 && bytes.IndexByte(f.Text, '\n') < 0 {
		x.read.Diags.Add(diag.EndlessComment(comment.Head(cr)))
	}
}

// addBlock indexes a top-level block that is not a container.
func (x *Indexer) addBlock(block *tree.Node, rule *lang.Rule) {
	g := reader.Group{Rule: rule, Nodes: []*tree.Node{block}}
	if x.read.IsIgnored(g, nil) {
		x.read.ReportIgnored(g)
		x.read.Diags.Add(checkIgnored(x.read.Config, block, rule)...)
		t := x.index.ignored.ensureTarget(reader.Key{Header: block.Key()}, rule)
		t.layers = append(t.layers, layer{Group: g})
		return
	}
	// A refused block, or a provider with an invalid alias, has the zero key and matches no base.
	var k reader.Key
	var err *expr.Error
	if rule.Refused {
		x.read.ReportRefused(g)
	} else {
		k, err = x.read.BlockKey(block, rule)
	}
	if err != nil {
		x.read.Diags.Add(err.Diagnostic())
	}
	t := x.index.ensureTarget(k, rule)
	t.layers = append(t.layers, layer{Group: g})
}

// addContainer indexes the items of a locals or terraform block. Some settings, such as
// required_version, are gathered from a whole file into one layer before they apply.
// addContainer returns the targets for which it has begun such a layer. The caller must
// pass them to finishPerFileLayer at the end of the file.
func (x *Indexer) addContainer(block *tree.Node, rule *lang.Rule) (perFile []*target) {
	// The primaries' blocks of this type are wanted even if they hold no base, because
	// the home file may add an item to its own block.
	x.index.prefixes[block.Name] = true
	for _, g := range x.read.Groups(block, reader.Scope{Rule: rule}) {
		k := reader.Key{Header: block.Name, Item: g.ID}
		if x.read.IsIgnored(g, nil) {
			x.read.ReportIgnored(g)
			t := x.index.ignored.ensureTarget(k, g.Rule)
			t.layers = append(t.layers, layer{Group: g, container: block})
			continue
		}
		if g.Rule.Action == lang.Add {
			k = reader.Key{} // The item replaces nothing, so it must match no base.
		}
		t := x.index.ensureTarget(k, g.Rule)
		switch last := len(t.layers) - 1; {
		case g.Rule.PerFile == lang.InTurn:
			t.layers = append(t.layers, layer{Group: g, container: block})
		case last >= 0 && t.layers[last].container.File() == block.File():
			t.layers[last].Nodes = append(t.layers[last].Nodes, g.Nodes...)
		default:
			t.layers = append(t.layers, layer{Group: g, container: block})
			perFile = append(perFile, t)
		}
	}
	return perFile
}
