// Code generated from internal/belowmerge/codes by go generate. DO NOT EDIT.

package hclmerge

// The codes, each with the summary of its diagnostics. Some are given only by the tfoverlay command.
const (
	CodeBlockInJSON        Code = "block-in-json"       // Nested block merged into JSON
	CodeDialectNeeded      Code = "dialect-needed"      // No dialect chosen
	CodeDialectUnset       Code = "dialect-unset"       // Dialect is in doubt
	CodeDuplicate          Code = "duplicate"           // Set twice
	CodeEncoding           Code = "encoding"            // Unsupported encoding
	CodeFindingEdited      Code = "finding-edited"      // Old finding is edited
	CodeGuessedKind        Code = "guessed-kind"        // Guessed between argument and block
	CodeIncompleteBase     Code = "incomplete-base"     // Required argument only in an override
	CodeInexact            Code = "inexact"             // View is not exact
	CodeInternal           Code = "internal"            // Fault in tfoverlay
	CodeInvalidDefault     Code = "invalid-default"     // Default does not fit the variable
	CodeInvalidValue       Code = "invalid-value"       // Invalid value
	CodeLimit              Code = "limit"               // Past a limit
	CodeMissingBase        Code = "missing-base"        // Override has no base
	CodeMixedKinds         Code = "mixed-kinds"         // Both an argument and a block
	CodeNearMiss           Code = "near-miss"           // Not an override file
	CodeNoEffect           Code = "no-effect"           // Override has no effect
	CodeNoHome             Code = "no-home"             // Override left out of the view
	CodeNoScanner          Code = "no-scanner"          // No scanner was seen
	CodeNotJudged          Code = "not-judged"          // Not judged by the review
	CodeNotOverridable     Code = "not-overridable"     // Not allowed in an override
	CodeNotScanned         Code = "not-scanned"         // Passed over by the scanner
	CodeNotWritten         Code = "not-written"         // Not written to disk
	CodeOutsideView        Code = "outside-view"        // Outside the view
	CodeOverBudget         Code = "over-budget"         // Too costly to evaluate
	CodeRepetitionConflict Code = "repetition-conflict" // Two ways to repeat one block
	CodeStaleModule        Code = "stale-module"        // Installed module is out of date
	CodeSyntax             Code = "syntax"              // Invalid syntax
	CodeUnknownArgument    Code = "unknown-argument"    // Unknown argument
	CodeUnknownBlock       Code = "unknown-block"       // Unknown top-level item
	CodeUnmappedReport     Code = "unmapped-report"     // Report keeps the lines of the view
	CodeUnmatchedPath      Code = "unmatched-path"      // Path differs in the view
	CodeUnreadable         Code = "unreadable"          // Unreadable file
	CodeWaiverDropped      Code = "waiver-dropped"      // Waiver dropped
	CodeWaiverWidened      Code = "waiver-widened"      // Waiver covers an override
)
