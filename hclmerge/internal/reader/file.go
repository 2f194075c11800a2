package reader

import (
	"bytes"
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
// mark. The argument what names the kind of file in the message.
func CheckFile(f *source.File, what string, limit int, then diag.Outcome) *diag.Diagnostic {
	if err := skim.Size(f.All(), len(f.Text), what, limit); err != nil {
		return diag.TooLarge(f.Name, err, then)
	}
	if f.JSON() && bytes.HasPrefix(f.Text, []byte(source.BOM)) {
		return diag.ByteOrderMark(f.Name, then)
	}
	return nil
}

// CheckSyntax returns the first syntax error of an override file, or the limit that the file
// passes. The skimmer goes first, since hcl can overflow its stack on text that is past
// a limit.
func CheckSyntax(f *source.File) *diag.Diagnostic {
	const then = diag.DirectoryAsOnDisk
	if d := CheckFile(f, "override file", skim.MaxParsed, then); d != nil {
		return d
	}
	skimErr := checkLimits(f)
	if skimErr != nil {
		isBlank := f.All().Trim().Len() == 0
		if isBlank || !isSafeToParse(f.All(), skimErr) {
			return diag.Unskimmable(skimErr, then)
		}
	}
	if skimErr == nil && !f.JSON() && parsesInParts(f, partSize) {
		return nil
	}
	var diags hcl.Diagnostics
	if f.JSON() {
		_, diags = hcljson.Parse(f.Text, f.Name)
	} else {
		_, diags = hclsyntax.ParseConfig(f.Text, f.Name, hcl.InitialPos)
	}
	// hcl words a syntax error as the engines do, so its message is better than the skimmer's.
	if d := diag.Unparsable(diags, f.All(), then); d != nil {
		return d
	}
	if skimErr != nil {
		return diag.Unskimmable(skimErr, then)
	}
	return nil
}

// isSafeToParse reports whether hcl may be given text, for which the skimmer returned skimErr.
// The skimmer does not measure what follows a syntax error, so hcl gets text with such an
// error only if the text is too small to do harm.
func isSafeToParse(text source.Span, skimErr *skim.Error) bool {
	if skimErr == nil {
		return true
	}
	return !skimErr.Limit && text.Len() <= skim.Harmless
}

// CheckPrimary returns the faults for which a scanner drops a whole primary: its syntax errors,
// and the first top-level item that is not a known block. It gives hcl one item at a time, and
// skips any item that is past a limit.
func CheckPrimary(f *source.File, c Config) (diags diag.List) {
	if _, d := New(c).AllBlocks(f, diag.Dropped); d != nil {
		diags.Add(d)
	}
	if f.JSON() { // The skimmer has checked all the syntax of a JSON file.
		return diags
	}
	_ = skim.Items(f.All(), func(it *skim.Item) { // AllBlocks has reported any error.
		if d := checkPrimaryItem(f.Span(it.Start, it.End)); d != nil {
			diags.Add(d)
		}
	})
	return diags
}

// checkPrimaryItem returns the syntax error in a top-level item of a native primary, or nil.
func checkPrimaryItem(item source.Span) *diag.Diagnostic {
	if skim.Size(item, item.Len(), "block", skim.MaxParsed) != nil {
		return nil
	}
	skimErr := skim.Check(item)
	if isSafeToParse(item, skimErr) {
		text := append(slices.Clip(item.Bytes()), '\n')
		_, found := hclsyntax.ParseConfig(text, "", hcl.InitialPos)
		return diag.Unparsable(found, item, diag.Dropped)
	}
	if skimErr.Limit {
		return nil // The limit is ours, and a scanner may well read the item.
	}
	return diag.Unskimmable(skimErr, diag.Dropped)
}

// partSize is about how many bytes of a large file hcl is given at once. Small parts are
// faster, because hcl keeps all the tokens of its input in one growing slice, and because
// the parts can be parsed in parallel.
const partSize = 2048

// parsesInParts cuts a native file into parts, each of whole blocks and at least size bytes,
// and reports whether hcl accepts every part. If so, hcl accepts the whole file too. An
// argument at the top level gives false, since another part might repeat the argument.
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
	restParses := onlyBlocks && err == nil && parse(f.Text[start:]) == nil
	partsErr := parsers.Wait()
	return restParses && partsErr == nil
}

var errRefused = errors.New("hcl refuses the text")

// parse returns errRefused unless hcl accepts some native text. It may run in a goroutine of
// its own, where no caller could recover a panic, so a panic also gives errRefused.
func parse(text []byte) error {
	var diags hcl.Diagnostics
	panicked := diag.RecoverPanic("", "", func() {
		_, diags = hclsyntax.ParseConfig(text, "", hcl.InitialPos)
	})
	if panicked != nil || diags.HasErrors() {
		return errRefused
	}
	return nil
}

// checkLimits skims a whole file, and returns the first syntax error or limit that it meets.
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
		case rule == nil && isBlockOfAnyDialect(n.Name):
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

// isBlockOfAnyDialect reports whether Terraform or OpenTofu has a top-level block of this name.
func isBlockOfAnyDialect(name string) bool {
	return lang.Of(modfile.Terraform).Items[name] != nil || lang.Of(modfile.OpenTofu).Items[name] != nil
}

// WantedBlocks returns the top-level blocks of a primary whose [tree.Node.Key] is wanted, or
// all the blocks if wanted is nil. It skips an item that is not a known block, which the
// program that reads the view will report.
func (r *Reader) WantedBlocks(f *source.File, wanted func(key []byte) bool) (blocks []*tree.Node) {
	items, err := tree.TopLevel(f, wanted)
	r.Fail(err)
	if r.Failure != nil {
		return nil
	}
	for _, n := range items {
		switch rule := r.Rules.Items[n.Name]; {
		case rule == nil:
			continue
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
