package hclmerge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/expr"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/skim"
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
)

// A Code names a kind of diagnostic, such as "missing-base". Codes are stable
// from release to release, and wording is not. docs/diagnostics.md lists them.
type Code string

// CodeOf returns the code of a diagnostic from this package or from overlayfs,
// and "" for any other.
func CodeOf(d *hcl.Diagnostic) Code {
	if d == nil {
		return ""
	}
	code, _ := hcl.DiagnosticExtra[Code](d)
	return code
}

// A trouble is a kind of diagnostic.
type trouble struct {
	code     Code
	severity hcl.DiagnosticSeverity
	summary  string
}

var (
	unreadable     = trouble{"unreadable", hcl.DiagError, "Unreadable file"}
	badEncoding    = trouble{"encoding", hcl.DiagError, "Unsupported encoding"}
	badSyntax      = trouble{"syntax", hcl.DiagError, "Invalid syntax"}
	pastLimit      = trouble{"limit", hcl.DiagError, "Past a limit"}
	unknownBlock   = trouble{"unknown-block", hcl.DiagError, "Unknown top-level item"}
	dialectNeeded  = trouble{"dialect-needed", hcl.DiagError, "No dialect chosen"}
	missingBase    = trouble{"missing-base", hcl.DiagError, "Override has no base"}
	incompleteBase = trouble{"incomplete-base", hcl.DiagError, "Required argument only in an override"}
	notOverridable = trouble{"not-overridable", hcl.DiagError, "Not allowed in an override"}
	duplicate      = trouble{"duplicate", hcl.DiagError, "Set twice"}
	invalidValue   = trouble{"invalid-value", hcl.DiagError, "Invalid value"}
	invalidDefault = trouble{"invalid-default", hcl.DiagError, "Default does not fit the variable"}
	internalError  = trouble{"internal", hcl.DiagError, "Fault in tfoverlay"}
	noHome         = trouble{"no-home", hcl.DiagError, "Override left out of the view"}

	noEffect        = trouble{"no-effect", hcl.DiagWarning, "Override has no effect"}
	countWins       = trouble{"repetition-conflict", hcl.DiagWarning, "Two ways to repeat one block"}
	inexact         = trouble{"inexact", hcl.DiagWarning, "View is not exact"}
	unknownArgument = trouble{"unknown-argument", hcl.DiagWarning, "Not in the provider's schema"}
	guessedKind     = trouble{"guessed-kind", hcl.DiagWarning, "Guessed between argument and block"}
	mixedKinds      = trouble{"mixed-kinds", hcl.DiagWarning, "Both an argument and a block"}
	blockInJSON     = trouble{"block-in-json", hcl.DiagWarning, "Nested block merged into JSON"}
	overBudget      = trouble{"over-budget", hcl.DiagWarning, "Too costly to evaluate"}
	waiverDropped   = trouble{"waiver-dropped", hcl.DiagWarning, "Waiver dropped"}
	waiverWidened   = trouble{"waiver-widened", hcl.DiagWarning, "Waiver covers an override"}
)

// What the view holds when a file cannot be used.
const (
	directoryAsOnDisk = "Until that is fixed, this directory is shown as it is on disk, with nothing merged."
	fileAsOnDisk      = "Until that is fixed, no override is merged into this file's blocks."
)

func (t trouble) at(subject hcl.Range, detail string) *hcl.Diagnostic {
	return &hcl.Diagnostic{Severity: t.severity, Summary: t.summary, Detail: detail, Subject: &subject, Extra: t.code}
}

func (t trouble) inFile(name, detail string) *hcl.Diagnostic {
	return t.at(hcl.Range{Filename: name, Start: hcl.InitialPos, End: hcl.InitialPos}, detail)
}

// survive runs do, and turns a panic into a diagnostic. No file may take down
// the scanner that we are part of, even through a fault of ours or of hcl's.
func survive(file, outcome string, do func()) (d *hcl.Diagnostic) {
	defer func() {
		if r := recover(); r != nil {
			d = internalError.inFile(file, sentence(fmt.Sprint("merging this file failed: ", r))+" Please report it. "+outcome)
		}
	}()
	do()
	return nil
}

// report notes trouble at a place on disk.
func (m *merger) report(t trouble, at source.Span, detail string) {
	m.diags = append(m.diags, t.at(at.Range(), detail))
}

// reportValue notes that a value could not be worked out.
func (m *merger) reportValue(err *expr.Error) {
	if err.Budget {
		m.report(overBudget, err.At, sentence(err.Reason)+
			" It is merged as it is written, unchecked, and so may differ from what the engine uses. Write it as a smaller or plainer literal.")
	} else {
		m.report(invalidValue, err.At, sentence(err.Reason))
	}
}

func skimDiagnostic(err *skim.Error, outcome string) *hcl.Diagnostic {
	t := badSyntax
	if err.Limit {
		t = pastLimit
	}
	return t.at(err.At.Range(), sentence(err.Reason)+" "+outcome)
}

// sentence turns a clause into a sentence of bounded length: a reason from hcl
// may quote a name of any size.
func sentence(clause string) string {
	const most = 600
	if len(clause) > most {
		clause = strings.ToValidUTF8(clause[:most], "") + "..."
	}
	if clause == "" {
		return ""
	}
	if c := clause[0]; 'a' <= c && c <= 'z' {
		clause = strings.ToUpper(clause[:1]) + clause[1:]
	}
	if !strings.HasSuffix(clause, ".") && !strings.HasSuffix(clause, "?") {
		clause += "."
	}
	return clause
}

// place returns "file:line", for naming a second place in a diagnostic.
func place(s source.Span) string {
	r := s.Range()
	return fmt.Sprintf("%s:%d", r.Filename, r.Start.Line)
}

// tidy returns copies of diags in order of place, without repeats.
func tidy(diags hcl.Diagnostics) hcl.Diagnostics {
	compare := func(a, b *hcl.Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Subject.Filename, b.Subject.Filename),
			cmp.Compare(a.Subject.Start.Byte, b.Subject.Start.Byte),
			cmp.Compare(CodeOf(a), CodeOf(b)),
			cmp.Compare(a.Detail, b.Detail))
	}
	diags = slices.SortedFunc(slices.Values(diags), compare)
	diags = slices.CompactFunc(diags, func(a, b *hcl.Diagnostic) bool { return compare(a, b) == 0 })
	for i, d := range diags {
		diags[i] = trouble{CodeOf(d), d.Severity, d.Summary}.at(*d.Subject, d.Detail)
	}
	return diags
}
