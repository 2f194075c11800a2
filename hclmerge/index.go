package hclmerge

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A target is something that a primary can claim: a top-level block, a local
// value or a terraform setting. Its nodes are shared, and are cloned for use.
type target struct {
	rule   *rule
	layers []layer // in the order that they apply
	alias  string  // of a provider
}

// A layer is one override of a target.
type layer struct {
	group
	container *tree.Node // the locals or terraform block that it is in, if any
}

// An index finds the overrides of a primary's items.
type index struct {
	targets  []*target // in order of first mention
	byKey    map[string]*target
	prefixes map[string]bool // each key's name, and its name with some labels
}

// wanted reports whether a top-level block whose key starts so may hold a base.
func (x *index) wanted(key []byte) bool {
	if name, _, _ := bytes.Cut(key, []byte(tree.Separator)); string(name) == "check" {
		return x.prefixes["data"]
	}
	return x.prefixes[string(key)]
}

// target returns the target with the given key, which it adds if need be. No
// primary can claim one with an empty key.
func (x *index) target(key string, r *rule) *target {
	if t := x.byKey[key]; t != nil {
		return t
	}
	t := &target{rule: r}
	x.targets = append(x.targets, t)
	if key == "" {
		return t
	}
	if x.byKey == nil {
		x.byKey, x.prefixes = map[string]*target{}, map[string]bool{}
	}
	x.byKey[key] = t
	for end := len(key); end > 0; end = strings.LastIndex(key[:end], tree.Separator) {
		x.prefixes[key[:end]] = true
	}
	return t
}

func (m *merger) indexFile(f *source.File, blocks []*tree.Node) {
	m.reportFileWaiver(f)
	if len(blocks) == 0 && !f.JSON() {
		m.reportEndlessComment(f)
	}
	var wholeFile []*target
	for _, block := range blocks {
		r := m.language.items[block.Name]
		if !r.container {
			m.indexBlock(block, r)
			continue
		}
		m.dropWaivers(block)
		for _, g := range m.groups(block, scope{rule: r}) {
			if m.ignores(g, nil) {
				continue
			}
			key := settingKey(block, g.name)
			if g.rule.action == add {
				key = ""
			}
			t := m.target(key, g.rule)
			if last := len(t.layers) - 1; g.rule.perFile != nil && last >= 0 && t.layers[last].container.File() == f {
				t.layers[last].nodes = append(t.layers[last].nodes, g.nodes...)
				continue
			}
			if t.layers = append(t.layers, layer{g, block}); g.rule.perFile != nil {
				wholeFile = append(wholeFile, t)
			}
		}
	}
	for _, t := range wholeFile {
		last := &t.layers[len(t.layers)-1]
		last.nodes = t.rule.perFile(m, last.nodes)
	}
}

// reportEndlessComment warns if a native file has no blocks because its lines
// end in CR alone.
func (m *merger) reportEndlessComment(f *source.File) {
	comment := f.All().Trim()
	if cr := bytes.IndexByte(comment.Bytes(), '\r'); cr >= 0 && bytes.IndexByte(f.Text, '\n') < 0 {
		m.report(noEffect, comment.Head(cr), "The engines do not take a CR alone for a line end, so this comment runs on to the end of the file. "+
			"Save the file with LF or CRLF.")
	}
}

func settingKey(container *tree.Node, group string) string {
	return container.Name + tree.Separator + group
}

func (m *merger) indexBlock(block *tree.Node, r *rule) {
	g := group{rule: r, nodes: []*tree.Node{block}}
	if m.ignores(g, nil) {
		m.checkIgnored(block, r)
		return
	}
	var key, alias string
	if r.refused {
		m.refuse(g)
	} else if k, a, err := m.blockKey(block, r); err != nil {
		m.reportValue(err)
	} else {
		key, alias = k, a
	}
	t := m.target(key, r)
	t.layers, t.alias = append(t.layers, layer{group: g}), alias
}

// blockKey returns what a top-level block is matched by: its header, and for a
// provider the value of its alias too.
func (m *merger) blockKey(block *tree.Node, r *rule) (key, alias string, err *expr.Error) {
	if !r.aliased {
		return block.Key(), "", nil
	}
	for _, n := range m.items(block, scope{rule: r}) {
		if n.Name == "alias" && n.Form == tree.Argument {
			value, err := m.constant(n, cty.String)
			if err != nil {
				return "", "", err
			}
			alias = value.AsString()
			return block.Key() + tree.Separator + alias, alias, nil
		}
	}
	return block.Key(), "", nil
}

// String names the target as diagnostics do.
func (t *target) String() string {
	first := t.layers[0]
	switch {
	case first.container != nil:
		return "the local value " + first.nodes[0].String()
	case t.alias != "":
		return fmt.Sprintf("%s with the alias %.100q", first.nodes[0], t.alias)
	}
	return first.nodes[0].String()
}
