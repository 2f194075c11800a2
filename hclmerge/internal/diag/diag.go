// Package diag has every diagnostic of the merge, with one function for each
// message. A message names the cause, and then the remedy.
package diag

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/codes"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// A Diagnostic is an error or a warning about a place on disk.
type Diagnostic struct {
	codes.Kind
	Subject hcl.Range
	Detail  string
	// Text is the text of the subject's file, where a comment may accept a warning. Text
	// is nil if the diagnostic is about the file as a whole.
	Text []byte
	// Scanners is set for a diagnostic about a waiver. It lists the programs that read the waiver.
	Scanners []string
}

// An Item is an argument or a block that a message names.
type Item interface {
	fmt.Stringer
	At() source.Span
}

// newAt returns a diagnostic about a span.
func newAt(k codes.Kind, subject source.Span, detail string) *Diagnostic {
	return &Diagnostic{Kind: k, Subject: subject.Range(), Detail: detail, Text: subject.TextOnDisk()}
}

// newInFile returns a diagnostic about a file as a whole.
func newInFile(k codes.Kind, name, detail string) *Diagnostic {
	start := hcl.Range{Filename: name, Start: hcl.InitialPos, End: hcl.InitialPos}
	return &Diagnostic{Kind: k, Subject: start, Detail: detail}
}

// A List gathers diagnostics.
type List []*Diagnostic

// Add appends diagnostics to the list.
func (l *List) Add(diags ...*Diagnostic) { *l = append(*l, diags...) }

// SortAndDedupe returns a new list in order of place, without repeats.
func (l List) SortAndDedupe() List {
	compare := func(a, b *Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Subject.Filename, b.Subject.Filename),
			cmp.Compare(a.Subject.Start.Byte, b.Subject.Start.Byte),
			cmp.Compare(a.Code, b.Code),
			cmp.Compare(a.Detail, b.Detail))
	}
	sorted := slices.SortedFunc(slices.Values(l), compare)
	return slices.CompactFunc(sorted, func(a, b *Diagnostic) bool { return compare(a, b) == 0 })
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

// place returns "file:line", for naming a second item in a message. The file has no
// directory, since the second item is always in the same directory as the subject.
func place(item Item) string {
	r := item.At().Range()
	return fmt.Sprintf("%s:%d", path.Base(r.Filename), r.Start.Line)
}
