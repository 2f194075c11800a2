package hclmerge

import (
	"path"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/eval"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/render"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
)

// A merger does one job on one goroutine: it indexes the override files, or it
// merges one primary.
type merger struct {
	*overrides
	language *rule
	primary  *source.File // nil while indexing

	eval      eval.Evaluator
	brought   int // bytes of the overrides that are claimed
	claims    []*target
	omit      waiver.Set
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
	if !f.JSON() {
		return true
	}
	_, err := tree.TopLevel(f, func([]byte) bool { return false })
	return err == nil
}

func (m *merger) render(changed, added []*tree.Node) *File {
	m.reportFileWaiver(m.primary)
	r := render.Renderer{Primary: m.primary, Syntax: m.primary.Syntax, Evaluator: &m.eval, Omit: m.omit}
	out := r.Render(changed, added)
	for _, err := range r.Errors {
		m.reportValue(err)
	}
	fallback := &source.File{Name: m.dir.path(m.files[0])}
	return &File{Content: slices.Clip(out.Bytes()), trace: out.Finish(m.primary.Syntax, fallback)}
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
