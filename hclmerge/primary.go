package hclmerge

import (
	"bytes"
	"path"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/render"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// A merger does one job on one goroutine: it indexes the override files, or it
// merges one primary.
type merger struct {
	*overrides
	language *rule
	primary  *source.File // nil while indexing

	eval      expr.Evaluator
	brought   int // bytes of the overrides that are claimed
	claims    []*target
	omit      map[source.Span]int // as for render.Renderer
	diags     hcl.Diagnostics
	displaced []source.Span // native items of the primary that have left the view
	failure   *skim.Error   // the first reason that the primary cannot be merged
}

func newMerger(o *overrides, primary *source.File) *merger {
	m := &merger{overrides: o, language: terraformRules, primary: primary}
	if o.opts.Dialect == OpenTofu {
		m.language = openTofuRules
	}
	return m
}

// fail notes err, if it is one, and reports whether the primary is past merging.
func (m *merger) fail(err *skim.Error) bool {
	if m.failure == nil {
		m.failure = err
	}
	return m.failure != nil
}

// merge works out the view of one primary.
func (o *overrides) merge(name string, f *source.File) *result {
	m := newMerger(o, f)
	var changed, added []*tree.Node
	d := unusable(f, "file", skim.MaxPrimary, fileAsOnDisk)
	canAdd := d == nil
	if d == nil {
		if changed = m.mergeBases(); m.failure != nil {
			d = skimDiagnostic(m.failure, fileAsOnDisk)
			m, changed, canAdd = newMerger(o, f), nil, takesBlocks(f)
		}
	}
	res := &result{claims: m.claims, broken: d != nil}
	if d != nil {
		m.diags = append(m.diags, d)
	}
	if name == o.home {
		added = m.takeUnclaimed(res, canAdd)
	}
	if isNew := name == o.home && o.homeIsNew; isNew || len(changed)+len(added) > 0 {
		res.file = m.render(changed, added)
		if res.file.Sources = slices.Clone(o.files); !isNew {
			res.file.Sources = m.sources(name)
		}
	}
	res.diags = m.diags
	if displaced := m.displaced; len(displaced) > 0 {
		res.late = sync.OnceValue(func() (diags hcl.Diagnostics) {
			if fault := survive(f.Name, "", func() { diags = checkDisplacedSyntax(displaced) }); fault != nil {
				return hcl.Diagnostics{fault}
			}
			return diags
		})
	}
	return res
}

// takesBlocks reports whether blocks can be added at the end of a broken file.
func takesBlocks(f *source.File) bool {
	if !f.JSON {
		return true
	}
	_, err := tree.TopLevel(f, func([]byte) bool { return false })
	return err == nil
}

func (m *merger) render(changed, added []*tree.Node) *File {
	m.reportFileWaiver(m.primary)
	r := render.Renderer{Primary: m.primary, Evaluator: &m.eval, Omit: m.omit}
	out := r.Render(changed, added)
	for _, err := range r.Errors {
		m.reportValue(err)
	}
	fallback := &source.File{Name: m.dir.path(m.files[0])}
	return &File{Content: slices.Clip(out.Bytes()), trace: out.Finish(m.primary.JSON, fallback)}
}

// sources returns the names of the primary and of the override files in it.
func (m *merger) sources(primary string) []string {
	names := []string{primary}
	for _, t := range m.claims {
		for _, l := range t.layers {
			names = append(names, path.Base(l.nodes[0].File().Name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// mergeBases merges the overrides of the primary's blocks, and returns the
// blocks that changed.
func (m *merger) mergeBases() (changed []*tree.Node) {
	for _, block := range m.candidates() {
		switch r := m.language.items[block.Name]; {
		case r.container:
			m.mergeContainer(block, r)
		case block.Name == "check":
			m.mergeCheck(block, r)
		default:
			// A base whose alias is invalid matches nothing, and is the
			// consumer's to report.
			key, _, err := m.blockKey(block, r)
			if t := m.byKey[key]; t != nil && m.claim(block, t) {
				m.mergeBlock(block, t.layers)
			} else if err != nil && err.Budget {
				m.reportValue(err)
			}
		}
		if m.failure != nil {
			return nil
		}
		if block.Changed() {
			changed = append(changed, block)
		}
	}
	return changed
}

// candidates returns the top-level blocks that are, or may hold, a base.
func (m *merger) candidates() (blocks []*tree.Node) {
	items, err := tree.TopLevel(m.primary, m.wanted)
	if m.fail(err) {
		return nil
	}
	for _, n := range items {
		switch r := m.language.items[n.Name]; {
		case r == nil:
		case n.JSON():
			found, err := n.Blocks(r.labels, m.wanted)
			m.fail(err)
			blocks = append(blocks, m.withoutVacant(found)...)
		case n.Form == tree.Block && len(n.Labels) == r.labels:
			blocks = append(blocks, n)
		}
	}
	return blocks
}

// claim notes that block holds the bases of targets, and reports whether it is
// within the limits.
func (m *merger) claim(block *tree.Node, targets ...*target) bool {
	m.claims = append(m.claims, targets...)
	for _, t := range targets {
		for _, l := range t.layers {
			for _, n := range l.nodes {
				m.brought += n.Span().Len()
			}
		}
	}
	// Many copies of one base would each take a copy of its overrides.
	if m.fail(skim.Size(block.Span(), block.Span().Len(), "block, which an override targets,", skim.MaxParsed)) ||
		m.fail(skim.Size(block.Span(), m.brought, "file's share of the overrides", skim.MaxPrimary)) {
		return false
	}
	if block.JSON() {
		return !m.fail(skim.CheckJSON(block.Value, mayBeBare))
	}
	return !m.fail(skim.Check(block.Span()))
}

// mergeBlock folds layers into a top-level block.
func (m *merger) mergeBlock(base *tree.Node, layers []layer) {
	b := merged{base: base, scope: m.scopeOf(base)}
	for _, l := range layers {
		b.overrides = append(b.overrides, l.nodes[0])
		m.fold(base, l.nodes[0], b.scope)
	}
	for _, finish := range b.scope.rule.finish {
		finish(m, b)
	}
	m.reportBaseWaivers(base)
}

// mergeContainer merges the targets that a locals or terraform block holds.
func (m *merger) mergeContainer(block *tree.Node, r *rule) {
	var targets []*target
	seen := map[*target]bool{}
	_, err := block.Select(func(key []byte) bool {
		name, _, _ := bytes.Cut(key, []byte(tree.Separator))
		_, group := scope{rule: r}.classify(&tree.Node{Name: string(name)})
		if t := m.byKey[settingKey(block, group)]; t != nil && !seen[t] {
			targets, seen[t] = append(targets, t), true
		}
		return false // The block is not yet known to be within the limits.
	})
	if !m.fail(err) && len(targets) > 0 && m.claim(block, targets...) {
		for _, t := range targets {
			m.mergeSetting(block, t)
		}
		m.reportBaseWaivers(block)
	}
}

func (m *merger) mergeSetting(container *tree.Node, t *target) {
	for _, l := range t.layers {
		m.apply(container, l.clone(), m.scopeOf(container))
	}
}

// mergeCheck merges the data blocks in a check, which share their names with
// those at the top level.
func (m *merger) mergeCheck(check *tree.Node, r *rule) {
	if m.fail(skim.Size(check.Span(), check.Span().Len(), "check block", skim.MaxParsed)) {
		return
	}
	for _, data := range m.open(check, scope{rule: r}).Group(meta("data")) {
		if t := m.byKey[data.Key()]; t != nil && len(data.Labels) == 2 && m.claim(check, t) {
			m.mergeBlock(data, t.layers)
			m.reportRepeatedInCheck(data)
		}
	}
	m.reportBaseWaivers(check)
}
