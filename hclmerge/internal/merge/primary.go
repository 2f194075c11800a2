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

	blocks        []*tree.Node // its own blocks that are or may hold a base; all of them if it is converted
	added         []*tree.Node // the blocks that go at the end of the home file
	claims        []*target
	overrideBytes int  // the size of its overrides, less those that another base took first
	broken        bool // no override is merged into its own blocks
	isHome        bool
	takesBlocks   bool // blocks can be added at its end
}

// NewPrimary finds the bases in f, and folds their overrides into them. View is the
// syntax to write: the file's own, or Native to convert a JSON file.
//
// Others returns the requirements in the other primaries of the module. It is called
// only if a JSON value needs the built-in shapes.
func NewPrimary(index *Index, f *source.File, view source.Syntax, others func() reader.Requirements) *Primary {
	start := func() *Primary {
		read := reader.New(index.config)
		read.UseBuiltInShapes(f, index.requirements, others)
		return &Primary{index: index, file: f, read: read, merger: newMerger(read, view, f.Name), takesBlocks: true}
	}
	p := start()
	d := reader.CheckFile(f, "file", skim.MaxPrimary, p.outcome())
	if d == nil {
		d = p.findBlocks()
	}
	if d != nil {
		p.broken, p.takesBlocks = true, false
		p.read.Diags.Add(d)
		return p
	}
	p.foldBases()
	if failure := p.read.Failure; failure != nil {
		p = start() // What was merged so far is dropped.
		p.broken, p.takesBlocks = true, takesBlocks(f, failure)
		p.read.Diags.Add(diag.Unskimmable(failure, p.outcome()))
	}
	return p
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

// outcome returns the words by which a diagnostic says what the view holds, if the
// primary cannot be merged.
func (p *Primary) outcome() diag.Outcome {
	if p.converts() {
		return "" // The caller will try again without converting.
	}
	return diag.FileAsOnDisk
}

func (p *Primary) findBlocks() (d *diag.Diagnostic) {
	if !p.converts() {
		p.blocks = p.read.WantedBlocks(p.file, p.index.wanted)
		waiver.MarkTopLevel(p.file, p.blocks)
		return nil
	}
	if p.blocks, d = p.read.AllBlocks(p.file, p.outcome()); d != nil {
		return d
	}
	if err := skim.CheckJSONFile(p.file.All().Trim(), lang.MayBeBare); err != nil {
		p.blocks = nil
		return diag.Unskimmable(err, p.outcome())
	}
	waiver.MarkTopLevel(p.file, p.blocks)
	return nil
}

// takesBlocks reports whether blocks can be added at the end of a broken file. A native
// file takes them unless it is in another encoding, such as UTF-16. A JSON file takes
// them if its root object can be read.
func takesBlocks(f *source.File, failure *skim.Error) bool {
	if !f.JSON() {
		r, size := utf8.DecodeRune(f.Text[failure.At.Start:])
		return r != utf8.RuneError || size != 1
	}
	_, err := tree.TopLevel(f, func([]byte) bool { return false })
	return err == nil
}

// A Result is what became of one primary.
type Result struct {
	Text  []byte
	Trace *source.Trace // nil if no override touches the file; then so is Text
	// Sources has the paths of the override files that are merged into Text.
	Sources []string
	Diags   diag.List
	Claims  Claims
	// HasNativeBlocks says that a native override has put text in a resource, data or provider block.
	HasNativeBlocks bool
}

// Render writes the view of the primary. IsNew says that the file is not on disk: it is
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
	if failure := p.read.Failure; failure != nil { // The home file has met a limit in what it takes.
		p.read.Diags.Add(diag.Unskimmable(failure, diag.Incomplete))
	}
	result := &Result{Claims: p.Claims(), HasNativeBlocks: slices.ContainsFunc(p.claims, (*target).hasNativeBlock)}
	if touched || isNew || p.converts() && !p.broken {
		fallback := p.file
		if isNew {
			fallback = p.index.files[0]
		}
		out := p.write(changed)
		if out == nil {
			return p.tooLargeToWrite(isNew, fallback)
		}
		result.Text, result.Trace, result.Sources = slices.Clip(out.Bytes()), out.Finish(p.merger.syntax, fallback), p.sources()
	}
	result.Diags = p.read.Diags
	return result
}

// write returns the text of the view, or nil if that is too large. Indentation and
// numbers spelled in full can make a view thousands of times the size of its sources. It
// may have four times their size, and beyond that it draws on the allowance of the
// directory.
func (p *Primary) write(changed []*tree.Node) *source.Buffer {
	const inProportion = 4
	ownLimit := inProportion*(len(p.file.Text)+p.overrideBytes) + skim.Harmless
	limit := ownLimit + p.index.allowance.room(p.file.Name)
	r := render.Renderer{Primary: p.file, Syntax: p.merger.syntax, Evaluator: &p.read.Eval, Omit: p.merger.omit, Limit: limit}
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

// tooLargeToWrite returns the result of a primary that stays as it is on disk. If
// it is the home file, what it was to take is left out of the view.
func (p *Primary) tooLargeToWrite(isNew bool, at *source.File) *Result {
	result := &Result{Claims: Claims{Unmerged: p.file.Name}, Diags: diag.List{diag.ViewTooLarge(at.Name, p.outcome())}}
	if isNew {
		result.Trace = source.NewBuffer(0).Finish(source.Native, at)
	}
	for i := 0; p.isHome && i < len(p.claims); i++ {
		result.Diags.Add(diag.NoHome(p.claims[i], p.file.Name))
	}
	return result
}

func (p *Primary) convertBlocks() {
	for _, block := range p.blocks {
		p.merger.convert(block, p.read.ScopeOf(block, p.index.OverridesOf(block)...))
	}
}

func (p *Primary) sources() (paths []string) {
	for _, t := range p.claims {
		for _, l := range t.layers {
			paths = append(paths, l.Nodes[0].File().Name)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
