// Package codes has the one table of diagnostic codes, for the library and the command.
//
// To add a code, add a row here and one to docs/diagnostics.md. Then run go generate ./..., which
// writes its constant in package hclmerge.
package codes

import (
	"github.com/hashicorp/hcl/v2"
)

//go:generate go test -update

// The codes. A settings file may name any of them, so none is ever removed.
var (
	Unreadable     = define("unreadable", unmerged, "Unreadable file")
	Encoding       = define("encoding", unmerged, "Unsupported encoding")
	Syntax         = define("syntax", unmerged, "Invalid syntax")
	Limit          = define("limit", unmerged, "Past a limit")
	UnknownBlock   = define("unknown-block", unmerged, "Unknown top-level item")
	DialectNeeded  = define("dialect-needed", unmerged, "No dialect chosen")
	MissingBase    = define("missing-base", refused, "Override has no base")
	IncompleteBase = define("incomplete-base", refused, "Required argument only in an override")
	NotOverridable = define("not-overridable", refused, "Not allowed in an override")
	Duplicate      = define("duplicate", refused, "Set twice")
	InvalidValue   = define("invalid-value", refused, "Invalid value")
	InvalidDefault = define("invalid-default", refused, "Default does not fit the variable")
	Internal       = define("internal", unmerged, "Fault in tfoverlay")
	NoHome         = define("no-home", unmerged, "Override left out of the view")
	WaiverWidened  = define("waiver-widened", missed, "Waiver covers an override")
	StaleModule    = define("stale-module", missed, "Installed module is out of date")
	NotScanned     = define("not-scanned", missed, "Passed over by the scanner")
	OutsideView    = define("outside-view", missed, "Outside the view")
	NoScanner      = define("no-scanner", missed, "No scanner was seen")

	NoEffect           = define("no-effect", advice, "Override has no effect")
	RepetitionConflict = define("repetition-conflict", advice, "Two ways to repeat one block")
	Inexact            = define("inexact", advice, "View is not exact")
	UnknownArgument    = define("unknown-argument", advice, "Unknown argument")
	GuessedKind        = define("guessed-kind", advice, "Guessed between argument and block")
	MixedKinds         = define("mixed-kinds", advice, "Both an argument and a block")
	BlockInJSON        = define("block-in-json", advice, "Nested block merged into JSON")
	OverBudget         = define("over-budget", advice, "Too costly to evaluate")
	NearMiss           = define("near-miss", advice, "Not an override file")
	WaiverDropped      = define("waiver-dropped", advice, "Waiver dropped")
	DialectUnset       = define("dialect-unset", advice, "Dialect is in doubt")
	UnmatchedPath      = define("unmatched-path", advice, "Path differs in the view")
	UnmappedReport     = define("unmapped-report", advice, "Report keeps the lines of the view")
	FindingEdited      = define("finding-edited", advice, "Old finding is edited")
	NotJudged          = define("not-judged", advice, "Not judged by the review")
	NotWritten         = define("not-written", advice, "Not written to disk")
)

// A class says how serious the diagnostics of a code are.
type class int

const (
	advice   class = iota // a warning
	refused               // an error: the engine refuses the module
	unmerged              // an error: some override is not merged into its base
	missed                // an error: a scan may miss what an override deploys
)

// A Kind is what all the diagnostics of one code share.
type Kind struct {
	Code     string
	Severity hcl.DiagnosticSeverity
	Summary  string

	class class
}

// All has the kinds by their codes.
var All = map[string]Kind{}

// define returns the kind for a code, and adds the kind to [All].
func define(code string, c class, summary string) Kind {
	k := Kind{Code: code, Severity: hcl.DiagError, Summary: summary, class: c}
	if c == advice {
		k.Severity = hcl.DiagWarning
	}
	All[code] = k
	return k
}

// LeavesUnmerged reports whether k is an error that keeps an override from being merged into its base.
func (k Kind) LeavesUnmerged() bool { return k.class == unmerged }

// MayBeAccepted reports whether a comment can accept a diagnostic of kind k, even though k is an error.
// That is allowed if the error says that a scan may miss something, since only the user knows whether
// the missed part matters.
func (k Kind) MayBeAccepted() bool { return k.class == missed }

// A Waiver is the Extra of a diagnostic about a scanner's waiver. It wraps the code.
type Waiver[Code ~string] struct {
	Code Code
	// Scanners has the programs that read the waiver, such as "trivy".
	Scanners []string
}

// UnwrapDiagnosticExtra returns the code, as [hcl.DiagnosticExtraUnwrapper] asks.
func (w Waiver[Code]) UnwrapDiagnosticExtra() any { return w.Code }
