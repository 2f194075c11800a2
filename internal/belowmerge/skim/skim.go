// Package skim finds where the items of a configuration file start and end,
// about a hundred times faster than hcl parses them, and measures text against
// the limits that keep hcl from overflowing its stack or running for minutes.
//
// The skimmer gives no meaning to the text that it steps over, and accepts much that
// hcl refuses. In text that hcl accepts, the skimmer finds the items at the same
// offsets as hcl does, unless a name is not UTF-8.
package skim

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// The limits. docs/limits.md gives the reason for each.
const (
	MaxPrimary = 64 << 20 // bytes in a primary
	MaxParsed  = 4 << 20  // bytes in an override file or a targeted block
	MaxNesting = 256      // brackets, blocks and template directives
	MaxChain   = 10_000   // operators and postfix steps in a row
	MaxPieces  = 10_000   // pieces of one template
	MaxNumber  = 1_000    // characters of a number, and its exponent

	MaxRepeated = 2 << 20    // bytes of overrides for a directory's second and later copies of a base
	MaxGrowth   = 64 << 20   // bytes by which a directory's view may be out of proportion to its text
	MaxSteps    = 10_000_000 // steps of work in folding overrides into one primary

	// Harmless is a size in bytes. Text this short may be given to hcl without being measured.
	Harmless = 2048

	// hcl's time for a template grows with the square of its pieces. Many templates
	// that are each within MaxPieces could still take an hour, so their sum has a limit too.
	maxTemplateWork = 4 * MaxPieces * MaxPieces
)

// An Error says why text cannot be skimmed, or must not be given to hcl.
type Error struct {
	At     source.Span
	Reason string // a clause, in lower case
	Limit  bool   // the text may be valid, but is past a limit
}

// Error returns the reason.
func (e *Error) Error() string { return e.Reason }

// Size returns an error at the start of s if size is past limit, which is a whole
// number of MiB.
func Size(s source.Span, size int, what string, limit int) *Error {
	if size <= limit {
		return nil
	}
	reason := fmt.Sprintf("this %s is larger than the limit of %d MiB", what, limit>>20)
	return &Error{At: s.Head(0), Reason: reason, Limit: true}
}

// TooManySteps returns the error for a block that takes its file past MaxSteps.
func TooManySteps(block source.Span) *Error {
	reason := fmt.Sprintf("the overrides up to this block pass the limit of %d million steps of work for a file", MaxSteps/1_000_000)
	return &Error{At: block.Head(0), Reason: reason, Limit: true}
}

// A scanner steps through the native syntax.
type scanner struct {
	file *source.File
	src  []byte // the file, up to the end of the part being skimmed
	pos  int

	// skipsBlockBodies says to find only the closing brace of a block, and not to check the limits inside it.
	skipsBlockBodies bool

	depth int
	work  int64 // the sum of the squares of each template's pieces

	err       *Error // the error that ended the skim
	excess    *Error // the first limit passed that is a danger only to hcl, and so does not end the skim
	onComment func(source.Span)
}

func newScanner(s source.Span) scanner {
	sc := scanner{file: s.File, src: s.File.Text[:s.End], pos: s.Start}
	if s.Start == 0 && bytes.HasPrefix(sc.src, []byte(source.BOM)) {
		sc.pos = len(source.BOM)
	}
	return sc
}

// peek returns the byte n ahead, or 0 past the end.
func (s *scanner) peek(n int) byte {
	if s.pos+n < len(s.src) {
		return s.src[s.pos+n]
	}
	return 0
}

func (s *scanner) errorAt(at int, reason string, limit bool) *Error {
	return &Error{At: s.file.Span(at, min(at+1, len(s.src))), Reason: reason, Limit: limit}
}

// stop records the first error and jumps to the end, which ends every loop.
func (s *scanner) stop(err *Error) {
	if s.err == nil {
		s.err = err
	}
	s.pos = len(s.src)
}

// fail ends the skim with a syntax error.
func (s *scanner) fail(at int, reason string) { s.stop(s.errorAt(at, reason, false)) }

// exceed records that a limit was passed, and lets the skim go on.
func (s *scanner) exceed(at int, reason string) {
	if s.excess == nil {
		s.excess = s.errorAt(at, reason, true)
	}
}

// descend enters one more level of nesting, and ends the skim if that is too deep.
func (s *scanner) descend(at int) {
	s.depth++
	if s.depth > MaxNesting {
		s.stop(s.errorAt(at, tooDeep, true))
	}
}

// verdict returns the first limit that was passed, else any other error.
func (s *scanner) verdict() *Error {
	if s.excess != nil {
		return s.excess
	}
	return s.err
}

var (
	tooDeep       = fmt.Sprintf("nesting here is deeper than the limit of %d levels", MaxNesting)
	tooLongChain  = fmt.Sprintf("this expression passes the limit of %d operators and steps in a row", MaxChain)
	tooManyPieces = fmt.Sprintf("this template passes the limit of %d pieces (lines, interpolations, and $ or %% signs)", MaxPieces)
	tooMuchWork   = fmt.Sprintf("the templates up to here together pass the limit of four of %d pieces each", MaxPieces)
	tooLongNumber = fmt.Sprintf("this number passes the limit of %d characters, or of %[1]d in its exponent", MaxNumber)
)

// HugeNumber reports whether the text of a number is past MaxNumber.
func HugeNumber(text []byte) bool {
	if len(text) > MaxNumber {
		return true
	}
	i := bytes.IndexAny(text, "eEpP")
	if i < 0 {
		return false
	}
	// Atoi gives the nearest int to a number that is out of range, and 0 for
	// one that is malformed, which hcl will refuse.
	exponent, _ := strconv.Atoi(string(text[i+1:]))
	return exponent > MaxNumber || exponent < -MaxNumber
}
