package merge

import (
	"slices"
	"unicode/utf8"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/reader"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/render"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Primary is the merge of one primary file. [NewPrimary] folds the overrides into its
// bases. For the home file, call [Primary.TakeUnclaimed] next. Last, [Primary.Render]
// writes the text.
type Primary struct {
	index  *Index
	file   *source.File
	read   *reader.Reader
	merger *merger

	// blocks has the file's own blocks that are a base or may hold one. If the file is
	// converted to native syntax, it has all the file's blocks.
	blocks []*tree.Node
	added  []*tree.Node // the blocks that go at the end of the home file
	claims []*target    // the targets whose overrides go into this file
	// overrideBytes is the size of the overrides that go into this file. An override does
	// not count if another copy of its base took it first.
	overrideBytes int

	broken      bool // the merge failed, so no override is merged into the file's own blocks
	isHome      bool // TakeUnclaimed has been called
	takesBlocks bool // blocks can be added at the end of the file
}

// NewPrimary finds the bases in f, and folds their overrides into them. The argument view
// is the syntax to write: the file's own, or Native to convert a JSON file.
//
// The function others returns the requirements in the other primaries of the module. It is
// called only if a JSON value needs the built-in shapes.
func NewPrimary(index *Index, f *source.File, view source.Syntax, others func() reader.Requirements) *Primary {
	p := newUnmerged(index, f, view, others)
	d := reader.CheckFile(f, "file", skim.MaxPrimary, p.outcome())
	if d == nil {
		d = p.findBlocks()
	}
	if d != nil {
		p.broken = true
		p.takesBlocks = false
		p.read.Diags.Add(d)
		return p
	}
	p.foldBases()
	if failure := p.read.Failure; failure != nil {
		p = newUnmerged(index, f, view, others) // Drop what was merged so far.
		p.broken = true
		p.takesBlocks = takesBlocks(f, failure)
		p.read.Diags.Add(diag.Unskimmable(failure, p.outcome()))
	}
	return p
}

// newUnmerged returns a Primary that has read nothing of f yet.
func newUnmerged(index *Index, f *source.File, view source.Syntax, others func() reader.Requirements) *Primary {
	read := reader.New(index.config)
	read.UseBuiltInShapes(f, index.requirements, others)
	return &Primary{
		index:       index,
		file:        f,
		read:        read,
		merger:      newMerger(read, view, f.Name),
		takesBlocks: true,
	}
}

// Broken reports whether the primary could not be merged, so that it may hold bases
// which have not been found.
func (p *Primary) Broken() bool { return p.broken }

// Blocks returns the top-level blocks that the merge has looked at or added. The slots
// of their bodies record what each override did.
func (p *Primary) Blocks() []*tree.Node { return slices.Concat(p.blocks, p.added) }

// Reader returns the reader that has read the primary's blocks.
func (p *Primary) Reader() *reader.Reader { return p.read }

// converts reports whether the primary is in JSON, and its view is not.
func (p *Primary) converts() bool { return p.file.Syntax != p.merger.syntax }

// outcome returns the sentence that ends a diagnostic if the primary cannot be merged. The
// sentence tells the user what the view holds instead.
func (p *Primary) outcome() diag.Outcome {
	if p.converts() {
		return "" // The caller will try again without converting.
	}
	return diag.FileAsOnDisk
}

// findBlocks fills p.blocks. It returns a diagnostic if the file is to be converted to
// native syntax and cannot be.
func (p *Primary) findBlocks() *diag.Diagnostic {
	if !p.converts() {
		p.blocks = p.read.WantedBlocks(p.file, p.index.wanted)
		waiver.MarkTopLevel(p.file, p.blocks)
		return nil
	}
	blocks, d := p.read.AllBlocks(p.file, p.outcome())
	if d != nil {
		return d
	}
	if err := skim.CheckJSONFile(p.file.All().Trim(), lang.MayBeBare); err != nil {
		return diag.Unskimmable(err, p.outcome())
	}
	p.blocks = blocks
	waiver.MarkTopLevel(p.file, p.blocks)
	return nil
}

// takesBlocks reports whether blocks can be added at the end of a broken file. A native
// file takes them unless it is in another encoding, such as UTF-16. A JSON file takes
// them if its root object can be read.
func takesBlocks(f *source.File, failure *skim.Error) bool {
	if !f.JSON() {
		r, size := utf8.DecodeRune(f.Text[failure.At.Start:])
		isInvalidUTF8 := r == utf8.RuneError && size == 1
		return !isInvalidUTF8
	}
	_, err := tree.TopLevel(f, func([]byte) bool { return false })
	return err == nil
}

// A Result is what became of one primary.
type Result struct {
	Text  []byte
	Trace *source.Trace // Text and Trace are nil if no override touches the file
	// Sources has the paths of the override files that are merged into Text.
	Sources []string
	Diags   diag.List
	Claims  Claims
	// HasNativeBlocks says that a native override has put text in a resource, data or provider block.
	HasNativeBlocks bool
}

// Render writes the view of the primary. Set isNew if the file is not on disk, because it is
// the home file of a directory that has no primary. The result has no text if the file
// is on disk and is to be served unchanged.
func (p *Primary) Render(isNew bool) *Result {
	changed := tree.Filter(p.blocks, (*tree.Node).Changed)
	touched := len(changed)+len(p.added) > 0
	if touched {
		p.reportFileWaivers()
	}
	p.merger.reportWidenedWaivers()
	if p.converts() {
		p.convertBlocks()
		changed = p.blocks
	}
	// A failure at this point means that the home file met a limit while it took the
	// unclaimed targets.
	if failure := p.read.Failure; failure != nil {
		p.read.Diags.Add(diag.Unskimmable(failure, diag.Incomplete))
	}
	result := &Result{
		Claims:          p.Claims(),
		HasNativeBlocks: slices.ContainsFunc(p.claims, (*target).hasNativeBlock),
	}
	isConverted := p.converts() && !p.broken
	if touched || isNew || isConverted {
		// An empty view needs a file on disk as its origin.
		fallback := p.file
		if isNew {
			fallback = p.index.files[0]
		}
		out := p.write(changed)
		if out == nil {
			return p.tooLargeToWrite(isNew, fallback)
		}
		result.Text = slices.Clip(out.Bytes())
		result.Trace = out.Finish(p.merger.syntax, fallback)
		result.Sources = p.sources()
	}
	result.Diags = p.read.Diags
	return result
}

// write returns the text of the view, or nil if the text is too large. Indentation, and
// numbers spelled in full, can make a view thousands of times the size of its sources. A
// view may be four times the size of its sources. Beyond that, it draws on the allowance
// of the directory.
func (p *Primary) write(changed []*tree.Node) *source.Buffer {
	const inProportion = 4
	ownLimit := inProportion*(len(p.file.Text)+p.overrideBytes) + skim.Harmless
	limit := ownLimit + p.index.allowance.room(p.file.Name)
	r := render.Renderer{
		Primary:   p.file,
		Syntax:    p.merger.syntax,
		Evaluator: &p.read.Eval,
		Omit:      p.merger.omit,
		Limit:     limit,
	}
	out := r.Render(changed, p.added)
	if out == nil {
		p.index.allowance.grow(p.file.Name, limit-ownLimit)
		return nil
	}
	p.index.allowance.grow(p.file.Name, len(out.Bytes())-ownLimit)
	for _, err := range r.Errors {
		p.read.Diags.Add(err.Diagnostic())
	}
	return out
}

// tooLargeToWrite returns the result for a primary whose view is too large, and which
// therefore stays as it is on disk. If the primary is the home file, each target that it
// took is reported as left out of the view.
func (p *Primary) tooLargeToWrite(isNew bool, at *source.File) *Result {
	result := &Result{
		Claims: Claims{Unmerged: p.file.Name},
		Diags:  diag.List{diag.ViewTooLarge(at.Name, p.outcome())},
	}
	if isNew {
		result.Trace = source.NewBuffer(0).Finish(source.Native, at)
	}
	if p.isHome {
		for _, t := range p.claims {
			result.Diags.Add(diag.NoHome(t, p.file.Name))
		}
	}
	return result
}

// convertBlocks prepares each block of a JSON primary to be written in native syntax.
func (p *Primary) convertBlocks() {
	for _, block := range p.blocks {
		p.merger.convert(block, p.read.ScopeOf(block, p.index.OverridesOf(block)...))
	}
}

// sources returns the sorted paths of the override files that are merged into the primary.
func (p *Primary) sources() (paths []string) {
	for _, t := range p.claims {
		for _, l := range t.layers {
			paths = append(paths, l.Nodes[0].File().Name)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
