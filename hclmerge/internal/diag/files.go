package diag

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/codes"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// This file has the messages about a file that cannot be used.

// An Outcome ends a message by saying what the view then holds.
type Outcome string

// The outcomes.
const (
	DirectoryAsOnDisk Outcome = " Until that is fixed, this directory is shown as it is on disk, with nothing merged."
	FileAsOnDisk      Outcome = " Until that is fixed, no override is merged into this file's blocks."
	Dropped           Outcome = " Until that is fixed, a scanner passes over all of this file, and the overrides that are merged into it."
	Incomplete        Outcome = " Until that is fixed, the view lacks the rest of the overrides that have no base."
	StaysJSON         Outcome = " Until that is fixed, this file stays in JSON, where Trivy sees no nested block."
)

// Then returns a copy of d that ends with an outcome.
func (d *Diagnostic) Then(outcome Outcome) *Diagnostic {
	longer := *d
	longer.Detail += string(outcome)
	return &longer
}

// RecoverPanic runs do, and turns a panic into a diagnostic. The library runs inside a
// scanner, and no file may crash the scanner, even through a bug here or in hcl.
func RecoverPanic(file string, then Outcome, do func()) (d *Diagnostic) {
	defer func() {
		if r := recover(); r != nil {
			failure := sentence(fmt.Sprint("merging this file failed: ", r))
			d = newInFile(codes.Internal, file, failure+" Please report it."+string(then))
		}
	}()
	do()
	return nil
}

// DialectNeeded is for a .tofu file in a directory that also has .tf files, and
// has override files of either kind.
func DialectNeeded(file string) *Diagnostic {
	return newInFile(codes.DialectNeeded, file,
		"This directory has override files, and both .tf and .tofu files, so Terraform and OpenTofu read it differently. "+
			"It is shown as Terraform reads it. Choose one with --dialect, or WithDialect in Go.")
}

// DialectUnset is for a .tofu file in a directory that also has .tf files, and no override files.
func DialectUnset(file string) *Diagnostic {
	return newInFile(codes.DialectUnset, file, "Only OpenTofu reads this file, and scanners differ on it. "+
		"Pass --dialect=opentofu to have it scanned, or --dialect=terraform to leave it out. In Go, pass WithDialect.")
}

// Unreadable is for a file whose reading failed.
func Unreadable(file string, err error, then Outcome) *Diagnostic {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return newInFile(codes.Unreadable, file, sentence("this file cannot be read: "+err.Error())+string(then))
}

// ByteOrderMark is for a JSON file that starts with a byte order mark.
func ByteOrderMark(file string, then Outcome) *Diagnostic {
	return newInFile(codes.Encoding, file,
		"This file starts with a byte order mark, which the engines refuse in JSON. Save it as UTF-8 with no BOM."+string(then))
}

// TooLarge is for a file that is past its limit, as [skim.Size] found.
func TooLarge(file string, err *skim.Error, then Outcome) *Diagnostic {
	return newInFile(codes.Limit, file, sentence(err.Reason)+string(then))
}

// ViewTooLarge is for a file whose merged text would be past the limit.
func ViewTooLarge(file string, then Outcome) *Diagnostic {
	return newInFile(codes.Limit, file, fmt.Sprintf(
		"The merged text would be out of all proportion to its sources, and past the limit of %d MiB for that in a directory.%s",
		skim.MaxGrowth>>20, then))
}

// Unskimmable is for text that the skimmer cannot follow, or finds past a limit.
func Unskimmable(err *skim.Error, then Outcome) *Diagnostic {
	if err.Limit {
		return newAt(codes.Limit, err.At, sentence(err.Reason)+string(then))
	}
	return badSyntax(err.At, err.Reason, then)
}

// Unparsable restates hcl's first error from parsing text. Later errors are left out, since
// most of them only follow from the first. The result is nil if diags has no error.
func Unparsable(diags hcl.Diagnostics, text source.Span, then Outcome) *Diagnostic {
	for _, d := range diags {
		if d.Severity != hcl.DiagError {
			continue
		}
		at := text.Head(0)
		if d.Subject != nil {
			at.Start = min(text.Start+d.Subject.Start.Byte, text.End)
			at.End = max(at.Start, min(text.Start+d.Subject.End.Byte, text.End))
		}
		if !text.File.JSON() && string(at.Bytes()) == "\r" {
			return newAt(codes.Encoding, at,
				"The engines do not take a CR alone for a line end. Save the file with LF or CRLF."+string(then))
		}
		return badSyntax(at, d.Summary+": "+d.Detail, then)
	}
	return nil
}

// badSyntax is for text that does not parse. If the file is not UTF-8, the message blames
// the encoding. It still gives the reason then, since the engines take any bytes in a
// comment, and the real fault may lie elsewhere.
func badSyntax(at source.Span, reason string, then Outcome) *Diagnostic {
	if isBinary(at.File.Text) {
		return newInFile(codes.Encoding, at.File.Name,
			"This file is binary, and may be encrypted. If so, unlock it before the scan, as with git-crypt unlock."+string(then))
	}
	if !utf8.Valid(at.File.Text) {
		return newAt(codes.Encoding, at,
			"This file is not UTF-8, as the engines need, and does not parse. Save it as UTF-8. "+sentence(reason)+string(then))
	}
	return newAt(codes.Syntax, at, sentence(reason)+string(then))
}

// isBinary reports whether a file has a zero byte near its start, which is git's test for a binary
// file, and is not UTF-16 or UTF-32. Text in those encodings starts with a byte order mark, or has a
// zero in every pair of bytes.
func isBinary(text []byte) bool {
	start := text[:min(len(text), 8000)]
	hasMark := bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff"))
	zeros := bytes.Count(start, []byte{0})
	isWideText := hasMark || zeros >= len(start)*2/5
	return zeros > 0 && !isWideText
}

// EndlessComment is for an override file whose lines end in CR alone.
func EndlessComment(comment source.Span) *Diagnostic {
	return newAt(codes.NoEffect, comment,
		"The engines do not take a CR alone for a line end, so this comment runs on to the end of the file. "+
			"Save the file with LF or CRLF.")
}

// NotTopLevel is for an item that no module can have at its top level.
func NotTopLevel(item Item, then Outcome) *Diagnostic {
	return newAt(codes.UnknownBlock, item.At(), fmt.Sprintf(
		"%s is not a block that a module can have at its top level.%s", item, then))
}

// NotInDialect is for a top-level block that only the other engine has.
func NotInDialect(at source.Span, engine, name string, then Outcome) *Diagnostic {
	return newAt(codes.UnknownBlock, at, fmt.Sprintf("%s has no %s block.%s", engine, name, then))
}

// WrongLabels is for a top-level block with too many labels, or too few.
func WrongLabels(at source.Span, name string, want, got int, then Outcome) *Diagnostic {
	return newAt(codes.UnknownBlock, at, fmt.Sprintf(
		"The number of labels on a %s block must be %d, and this has %d.%s", name, want, got, then))
}

// WrongShape is for top-level JSON that cannot be read as blocks.
func WrongShape(err *skim.Error, then Outcome) *Diagnostic {
	return newAt(codes.UnknownBlock, err.At, sentence(err.Reason)+string(then))
}
