package hclmerge

import "github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"

// A Code names a kind of diagnostic, such as "missing-base". Codes are stable
// from release to release, and wording is not. docs/diagnostics.md gives the
// cause and the remedy of each.
type Code string

// The codes of errors.
const (
	CodeUnreadable     Code = "unreadable"      // a file or directory cannot be read
	CodeEncoding       Code = "encoding"        // a file is not in an encoding that the engines take
	CodeSyntax         Code = "syntax"          // a file does not parse
	CodeLimit          Code = "limit"           // an input is too large or too deeply nested
	CodeUnknownBlock   Code = "unknown-block"   // a top-level item is of unknown type or shape
	CodeDialectNeeded  Code = "dialect-needed"  // the engines would merge a directory differently
	CodeMissingBase    Code = "missing-base"    // no primary declares what an override targets
	CodeIncompleteBase Code = "incomplete-base" // a required argument is only in an override
	CodeNotOverridable Code = "not-overridable" // the engine refuses an item in an override
	CodeDuplicate      Code = "duplicate"       // an item that may not repeat is set twice
	CodeInvalidValue   Code = "invalid-value"   // the engine refuses a value
	CodeInvalidDefault Code = "invalid-default" // a default does not fit its variable
	CodeNoHome         Code = "no-home"         // the home file is too broken to take an override
	CodeInternal       Code = "internal"        // a fault in tfoverlay
)

// The codes of warnings.
const (
	CodeNoEffect           Code = "no-effect"           // the engine ignores an override
	CodeRepetitionConflict Code = "repetition-conflict" // an override displaces the base's count or for_each
	CodeInexact            Code = "inexact"             // no merged text means just what the files do
	CodeUnknownArgument    Code = "unknown-argument"    // the provider's schema lacks a name
	CodeGuessedKind        Code = "guessed-kind"        // a JSON property could be an argument or a block
	CodeMixedKinds         Code = "mixed-kinds"         // a name is an argument in one file and a block in another
	CodeBlockInJSON        Code = "block-in-json"       // a nested block went into a JSON primary
	CodeOverBudget         Code = "over-budget"         // a value costs too much to evaluate
	CodeNearMiss           Code = "near-miss"           // a primary looks like a misnamed override file
	CodeStaleModule        Code = "stale-module"        // an installed module does not fit its call
	CodeWaiverDropped      Code = "waiver-dropped"      // a waiver is not in the view
	CodeWaiverWidened      Code = "waiver-widened"      // a waiver covers more in the view than on disk
)

// The codes of warnings that only the tfoverlay command gives.
const (
	CodeOutsideView    Code = "outside-view"    // part of a scan bypasses the view
	CodeDialectUnset   Code = "dialect-unset"   // no dialect says whether .tf or .tofu files count
	CodeUnmatchedPath  Code = "unmatched-path"  // a path to skip names a file that the view hides or renames
	CodeUnmappedReport Code = "unmapped-report" // the places in a report stay those of the view
	CodeNotWritten     Code = "not-written"     // a file that a program wrote does not reach the disk
)

// LeavesUnmerged reports whether a diagnostic of this code means that some
// override is not merged into its base, so that a scan of the view may miss what
// is deployed.
func (c Code) LeavesUnmerged() bool { return diag.LeavesUnmerged(string(c)) }
