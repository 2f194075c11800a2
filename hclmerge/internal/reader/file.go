package reader

import (
	"bytes"
	"cmp"
	"errors"
	"runtime"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"golang.org/x/sync/errgroup"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/lang"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// CheckFile returns a diagnostic if f is larger than limit, or is JSON with a byte order
// mark. What names the kind of file in the message.
func CheckFile(f *source.File, what string, limit int, then diag.Outcome) *diag.Diagnostic {
	if err := skim.Size(f.All(), len(f.Text), what, limit); err != nil {
		return diag.TooLarge(f.Name, err, then)
	}
	if f.JSON() && bytes.HasPrefix(f.Text, []byte(source.BOM)) {
		return diag.ByteOrderMark(f.Name, then)
	}
	return nil
}

// CheckSyntax returns the first syntax error of an override file, or the limit that it
// passes. The skimmer goes first, since hcl can overflow its stack on text that is past
// a limit.
func CheckSyntax(f *source.File) *diag.Diagnostic {
	const then = diag.DirectoryAsOnDisk
	if d := CheckFile(f, "override file", skim.MaxParsed, then); d != nil {
		return d
	}
	err := checkLimits(f)
	// hcl words a syntax error as the engines do, so its message is the better one. But
	// the skimmer has not measured the text after the error, so hcl gets such a file
	// only if it is too small to do harm.
	if err != nil && (err.Limit || len(f.Text) > skim.Harmless || f.All().Trim().Len() == 0) {
		return diag.Unskimmable(err, then)
	}
	if err == nil && !f.JSON() && parsesInParts(f, partSize) {
		return nil
	}
	var diags hcl.Diagnostics
	if f.JSON() {
		_, diags = hcljson.Parse(f.Text, f.Name)
	} else {
		_, diags = hclsyntax.ParseConfig(f.Text, f.Name, hcl.InitialPos)
	}
	if d := diag.Unparsable(diags, f.All(), then); d != nil || err == nil {
		return d
	}
	return diag.Unskimmable(err, then)
}

// CheckPrimary returns the faults for which a scanner drops all of a primary: its syntax errors, and
// the first top-level item that is no known block. hcl gets one item at a time, and none that is past
// a limit.
func CheckPrimary(f *source.File, c Config) (diags diag.List) {
	if _, d := New(c).AllBlocks(f, diag.Dropped); d != nil {
		diags.Add(d)
	}
	if f.JSON() { // The skimmer has checked all of its syntax.
		return diags
	}
	_ = skim.Items(f.All(), func(it *skim.Item) { // AllBlocks has reported any error.
		item := f.Span(it.Start, it.End)
		err := cmp.Or(skim.Size(item, item.Len(), "block", skim.MaxParsed), skim.Check(item))
		switch {
		case err == nil || !err.Limit && item.Len() <= skim.Harmless:
			_, found := hclsyntax.ParseConfig(append(slices.Clip(item.Bytes()), '\n'), "", hcl.InitialPos)
			if d := diag.Unparsable(found, item, diag.Dropped); d != nil {
				diags.Add(d)
			}
		case !err.Limit:
			diags.Add(diag.Unskimmable(err, diag.Dropped))
		}
	})
	return diags
}

// partSize is about how many bytes of a large file hcl is given at once. It parses them
// faster so, since it keeps all the tokens of its input in one growing slice, and since
// the parts can be parsed in parallel.
const partSize = 2048

// parsesInParts reports whether hcl accepts a native file that is cut into parts, each of
// whole blocks and at least size bytes. If so, it accepts the whole file too. An argument at
// the top level gives false, since another part might repeat it.
func parsesInParts(f *source.File, size int) bool {
	var parsers errgroup.Group
	parsers.SetLimit(runtime.GOMAXPROCS(0))
	start, onlyBlocks := 0, true
	err := skim.Items(f.All(), func(it *skim.Item) {
		onlyBlocks = onlyBlocks && it.Block
		if onlyBlocks && it.End-start >= size {
			part := f.Text[start:it.End]
			parsers.Go(func() error { return parse(part) })
			start = it.End
		}
	})
	ok := onlyBlocks && err == nil && parse(f.Text[start:]) == nil
	return parsers.Wait() == nil && ok
}

var errRefused = errors.New("hcl refuses the text")

// parse returns errRefused unless hcl accepts some native text. It may have a goroutine of
// its own, so it must not panic.
func parse(text []byte) error {
	var diags hcl.Diagnostics
	if diag.RecoverPanic("", "", func() { _, diags = hclsyntax.ParseConfig(text, "", hcl.InitialPos) }) != nil || diags.HasErrors() {
		return errRefused
	}
	return nil
}

func checkLimits(f *source.File) *skim.Error {
	if !f.JSON() {
		return skim.Check(f.All())
	}
	root, err := skim.Root(f)
	if err != nil {
		return err
	}
	return skim.CheckJSON(root, lang.MayBeBare)
}

// AllBlocks returns the top-level blocks of a file, or a diagnostic for the first item
// that is not a block of the dialect.
func (r *Reader) AllBlocks(f *source.File, then diag.Outcome) ([]*tree.Node, *diag.Diagnostic) {
	items, err := tree.TopLevel(f, nil)
	if err != nil {
		return nil, diag.Unskimmable(err, then)
	}
	var blocks []*tree.Node
	for _, n := range items {
		switch rule := r.Rules.Items[n.Name]; {
		case rule == nil && cmp.Or(lang.Of(modfile.Terraform).Items[n.Name], lang.Of(modfile.OpenTofu).Items[n.Name]) != nil:
			return nil, diag.NotInDialect(n.Header, r.Dialect.String(), n.Name, then)
		case rule == nil || n.Form == tree.Argument:
			return nil, diag.NotTopLevel(n, then)
		case n.JSON():
			found, err := n.Blocks(rule.Labels, nil)
			if err != nil {
				return nil, diag.WrongShape(err, then)
			}
			blocks = append(blocks, r.WithoutVacant(found)...)
		case len(n.Labels) != rule.Labels:
			return nil, diag.WrongLabels(n.Header, n.Name, rule.Labels, len(n.Labels), then)
		default:
			blocks = append(blocks, n)
		}
	}
	return blocks, nil
}

// WantedBlocks returns the top-level blocks of a primary for whose Key wanted is true,
// or all if wanted is nil. It skips an item that is no known block, which the program
// that reads the view will report.
func (r *Reader) WantedBlocks(f *source.File, wanted func(key []byte) bool) (blocks []*tree.Node) {
	items, err := tree.TopLevel(f, wanted)
	if r.Fail(err) {
		return nil
	}
	for _, n := range items {
		switch rule := r.Rules.Items[n.Name]; {
		case rule == nil:
		case n.JSON():
			found, err := n.Blocks(rule.Labels, wanted)
			r.Fail(err)
			blocks = append(blocks, r.WithoutVacant(found)...)
		case n.Form == tree.Block && len(n.Labels) == rule.Labels:
			blocks = append(blocks, n)
		}
	}
	return blocks
}
