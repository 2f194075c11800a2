package merge

import (
	"bytes"
	"maps"
	"strings"
	"sync"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
)

// An Index finds the overrides of a primary's items. Once its [Indexer] is done,
// only its allowance changes.
type Index struct {
	config    Config
	files     []*source.File // the override files, in order
	targets   []*target      // in order of first mention
	byKey     map[key]*target
	prefixes  map[string]bool // of each header: its name, and its name with some labels
	allowance *allowance
	// ignored has the blocks and settings that the engine ignores whole. Only an
	// Account reads it.
	ignored *Index
	// requirements returns those in the override files.
	requirements func() Requirements
}

// Empty reports whether the override files change nothing.
func (x *Index) Empty() bool { return len(x.targets) == 0 }

// wanted reports whether a top-level block whose Key starts so may hold a base.
func (x *Index) wanted(header []byte) bool {
	if name, _, _ := bytes.Cut(header, []byte(tree.Separator)); string(name) == "check" {
		return x.prefixes["data"]
	}
	return x.prefixes[string(header)]
}

// target returns the target with the given key, which it adds if need be. The
// zero key always gives a new one.
func (x *Index) target(k key, rule *lang.Rule) *target {
	if t := x.byKey[k]; t != nil {
		return t
	}
	t := &target{key: k, rule: rule}
	x.targets = append(x.targets, t)
	if k == (key{}) {
		return t
	}
	x.byKey[k] = t
	for end := len(k.header); end > 0; end = strings.LastIndex(k.header[:end], tree.Separator) {
		x.prefixes[k.header[:end]] = true
	}
	return t
}

// An Indexer makes the index of a directory, one override file at a time.
type Indexer struct {
	read  *reader
	index *Index
}

// NewIndexer returns an indexer that has seen no file.
func NewIndexer(c Config) *Indexer {
	x := &Index{config: c, allowance: &allowance{}, byKey: map[key]*target{}, prefixes: map[string]bool{}}
	x.ignored = &Index{byKey: map[key]*target{}, prefixes: map[string]bool{}}
	x.requirements = sync.OnceValue(func() Requirements {
		all := Requirements{}
		for _, f := range x.files {
			maps.Copy(all, RequirementsIn(f))
		}
		return all
	})
	return &Indexer{newReader(c), x}
}

// Finish returns the index, and the diagnostics that no primary has a part in.
func (x *Indexer) Finish() (*Index, diag.List) {
	for _, t := range x.index.targets {
		for _, l := range t.layers {
			for _, n := range l.nodes {
				t.bytes += n.Span().Len()
			}
		}
	}
	return x.index, x.read.diags
}

// Add indexes the next override file. If it returns a diagnostic, the file is
// unusable and so is the index.
func (x *Indexer) Add(f *source.File) *diag.Diagnostic {
	if d := checkSyntax(f); d != nil {
		return d
	}
	blocks, d := x.read.allBlocks(f, diag.DirectoryAsOnDisk)
	if d != nil {
		return d
	}
	x.index.files = append(x.index.files, f)
	for _, w := range waiver.OnFile(f) {
		x.read.diags.Add(diag.FileWaiverDropped(w))
	}
	if len(blocks) == 0 && !f.JSON() {
		x.reportEndlessComment(f)
	}
	var perFile []*target
	for _, block := range blocks {
		if rule := x.read.rules.Items[block.Name]; rule.Container {
			perFile = append(perFile, x.addContainer(block, rule)...)
		} else {
			x.addBlock(block, rule)
		}
	}
	for _, t := range perFile {
		last := &t.layers[len(t.layers)-1]
		all := last.nodes
		last.nodes = reducePerFile(x.read, t.rule.PerFile, all)
		if t.rule.PerFile == lang.CloudWins {
			last.outranked = filter(all, func(n *tree.Node) bool { return n.Name != last.nodes[0].Name })
		}
	}
	return nil
}

// reportEndlessComment warns if a native file has no blocks because its lines
// end in CR alone.
func (x *Indexer) reportEndlessComment(f *source.File) {
	comment := f.All().Trim()
	if cr := bytes.IndexByte(comment.Bytes(), '\r'); cr >= 0 && bytes.IndexByte(f.Text, '\n') < 0 {
		x.read.diags.Add(diag.EndlessComment(comment.Head(cr)))
	}
}

func (x *Indexer) addBlock(block *tree.Node, rule *lang.Rule) {
	g := group{rule: rule, nodes: []*tree.Node{block}}
	if x.read.isIgnored(g, nil) {
		x.read.diags.Add(checkIgnored(x.read.Config, block, rule)...)
		t := x.index.ignored.target(key{header: block.Key()}, rule)
		t.layers = append(t.layers, layer{group: g})
		return
	}
	var k key
	var err *expr.Error
	if rule.Refused {
		x.read.reportRefused(g)
	} else {
		k, err = x.read.blockKey(block, rule)
	}
	if err != nil {
		x.read.diags.Add(err.Diagnostic())
	}
	t := x.index.target(k, rule)
	t.layers = append(t.layers, layer{group: g})
}

// addContainer indexes the items of a locals or terraform block. It returns the
// targets that have begun a layer which the rest of the file may add to.
func (x *Indexer) addContainer(block *tree.Node, rule *lang.Rule) (perFile []*target) {
	x.index.prefixes[block.Name] = true // The home file may put an item in its own.
	for _, w := range waiver.OnBlock(block) {
		x.read.diags.Add(diag.WaiverDropped(w, waiver.Movable(w)))
	}
	for _, g := range x.read.groups(block, scope{rule: rule}) {
		k := key{block.Name, g.id}
		if x.read.isIgnored(g, nil) {
			t := x.index.ignored.target(k, g.rule)
			t.layers = append(t.layers, layer{group: g, container: block})
			continue
		}
		if g.rule.Action == lang.Add {
			k = key{}
		}
		t := x.index.target(k, g.rule)
		switch last := len(t.layers) - 1; {
		case g.rule.PerFile == lang.InTurn:
			t.layers = append(t.layers, layer{group: g, container: block})
		case last >= 0 && t.layers[last].container.File() == block.File():
			t.layers[last].nodes = append(t.layers[last].nodes, g.nodes...)
		default:
			t.layers = append(t.layers, layer{group: g, container: block})
			perFile = append(perFile, t)
		}
	}
	return perFile
}
