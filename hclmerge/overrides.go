package hclmerge

import (
	"fmt"
	"sync"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
)

// overrides is the override files of a directory, read and indexed, and what
// has come of each primary so far.
type overrides struct {
	dir  directory
	opts Options
	index
	files []string

	primaries map[string]*primary
	order     []string // the keys of primaries
	home      string
	homeIsNew bool

	mu     sync.Mutex
	lapses hcl.Diagnostics // of provisional results that were served
}

// loadOverrides returns nil if any override file is unusable. Merging the rest
// would show a module that is neither on disk nor deployed.
func loadOverrides(dir directory, r modfile.Roles, opts Options) (*overrides, hcl.Diagnostics) {
	o := &overrides{dir: dir, opts: opts, files: r.Overrides, order: r.Primaries}
	m := newMerger(o, nil)
	var fatal hcl.Diagnostics
	for _, name := range r.Overrides {
		f, err := dir.load(name, skim.MaxParsed)
		if err != nil {
			fatal = append(fatal, dir.unreadable(name, err, directoryAsOnDisk))
			continue
		}
		fault := survive(f.Name, directoryAsOnDisk, func() {
			if blocks, d := m.parseOverride(f); d != nil {
				fatal = append(fatal, d)
			} else {
				m.indexFile(f, blocks)
			}
		})
		if fault != nil {
			fatal = append(fatal, fault)
		}
	}
	if len(fatal) > 0 {
		return nil, fatal
	}
	if o.home, o.homeIsNew = r.Home(dir.entries); o.homeIsNew {
		o.order = append(o.order, o.home)
	}
	o.primaries = make(map[string]*primary, len(o.order))
	for _, name := range o.order {
		o.primaries[name] = &primary{}
	}
	return o, m.diags
}

// parseOverride returns the top-level blocks of an override file.
func (m *merger) parseOverride(f *source.File) ([]*tree.Node, *hcl.Diagnostic) {
	if d := checkSyntax(f); d != nil {
		return nil, d
	}
	items, err := tree.TopLevel(f, nil)
	if err != nil {
		return nil, skimDiagnostic(err, directoryAsOnDisk)
	}
	var blocks []*tree.Node
	for _, n := range items {
		r := m.language.items[n.Name]
		var problem string
		switch {
		case r == nil && m.opts.Dialect == OpenTofu && terraformRules.items[n.Name] != nil:
			problem = fmt.Sprintf("OpenTofu has no %s block.", n.Name)
		case r == nil || n.Form == tree.Argument:
			problem = fmt.Sprintf("%s is not a block that a module can have at its top level.", n)
		case n.JSON():
			found, err := n.Blocks(r.labels, nil)
			if err == nil {
				blocks = append(blocks, m.withoutVacant(found)...)
				continue
			}
			return nil, unknownBlock.at(err.At.Range(), sentence(err.Reason)+" "+directoryAsOnDisk)
		case len(n.Labels) != r.labels:
			problem = fmt.Sprintf("The number of labels on a %s block must be %d, and this has %d.", n.Name, r.labels, len(n.Labels))
		default:
			blocks = append(blocks, n)
			continue
		}
		return nil, unknownBlock.at(n.Header.Range(), problem+" "+directoryAsOnDisk)
	}
	return blocks, nil
}

// checkSyntax has hcl parse a whole override file, once the skimmer has found
// that it safely can.
func checkSyntax(f *source.File) *hcl.Diagnostic {
	if d := unusable(f, "override file", skim.MaxParsed, directoryAsOnDisk); d != nil {
		return d
	}
	var err *skim.Error
	if !f.JSON() {
		err = skim.Check(f.All())
	} else if root, invalid := skim.Root(f); invalid != nil {
		err = invalid
	} else {
		err = skim.CheckJSON(root, mayBeBare)
	}
	// hcl explains a syntax error in the words that the engines use, but past
	// the error the text is unmeasured, so it may have only a little.
	if err != nil && (err.Limit || len(f.Text) > skim.Harmless || f.All().Trim().Len() == 0) {
		return skimDiagnostic(err, directoryAsOnDisk)
	}
	var diags hcl.Diagnostics
	if f.JSON() {
		_, diags = hcljson.Parse(f.Text, f.Name)
	} else {
		_, diags = hclsyntax.ParseConfig(f.Text, f.Name, hcl.InitialPos)
	}
	if d := firstError(diags, f.All(), directoryAsOnDisk); d != nil || err == nil {
		return d
	}
	return skimDiagnostic(err, directoryAsOnDisk)
}

// firstError restates the first error from parsing text. The rest are mostly
// its echoes.
func firstError(diags hcl.Diagnostics, text source.Span, outcome string) *hcl.Diagnostic {
	for _, d := range diags {
		if d.Severity != hcl.DiagError {
			continue
		}
		at := text.Head(0)
		if d.Subject != nil {
			at = text.File.Span(min(text.Start+d.Subject.Start.Byte, text.End), min(text.Start+d.Subject.End.Byte, text.End))
		}
		switch at.End = max(at.Start, at.End); {
		case !utf8.Valid(at.Bytes()):
			return badEncoding.at(at.Range(), "This text is not UTF-8, as the engines need. Save the file as UTF-8. "+outcome)
		case !text.File.JSON() && string(at.Bytes()) == "\r":
			return badEncoding.at(at.Range(), "The engines do not take a CR alone for a line end. Save the file with LF or CRLF. "+outcome)
		}
		return badSyntax.at(at.Range(), sentence(d.Summary+": "+d.Detail)+" "+outcome)
	}
	return nil
}
