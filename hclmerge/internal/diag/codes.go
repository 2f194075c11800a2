package diag

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// A Kind is what all the diagnostics of one code share.
type Kind struct {
	Code     string
	Severity hcl.DiagnosticSeverity
	Summary  string
}

// Every code has a constant in hclmerge/codes.go, and a row in
// docs/diagnostics.md.
var (
	unreadable     = Kind{"unreadable", hcl.DiagError, "Unreadable file"}
	encoding       = Kind{"encoding", hcl.DiagError, "Unsupported encoding"}
	syntax         = Kind{"syntax", hcl.DiagError, "Invalid syntax"}
	limit          = Kind{"limit", hcl.DiagError, "Past a limit"}
	unknownBlock   = Kind{"unknown-block", hcl.DiagError, "Unknown top-level item"}
	dialectNeeded  = Kind{"dialect-needed", hcl.DiagError, "No dialect chosen"}
	missingBase    = Kind{"missing-base", hcl.DiagError, "Override has no base"}
	incompleteBase = Kind{"incomplete-base", hcl.DiagError, "Required argument only in an override"}
	notOverridable = Kind{"not-overridable", hcl.DiagError, "Not allowed in an override"}
	duplicate      = Kind{"duplicate", hcl.DiagError, "Set twice"}
	invalidValue   = Kind{"invalid-value", hcl.DiagError, "Invalid value"}
	invalidDefault = Kind{"invalid-default", hcl.DiagError, "Default does not fit the variable"}
	internal       = Kind{"internal", hcl.DiagError, "Fault in tfoverlay"}
	noHome         = Kind{"no-home", hcl.DiagError, "Override left out of the view"}

	noEffect           = Kind{"no-effect", hcl.DiagWarning, "Override has no effect"}
	repetitionConflict = Kind{"repetition-conflict", hcl.DiagWarning, "Two ways to repeat one block"}
	inexact            = Kind{"inexact", hcl.DiagWarning, "View is not exact"}
	unknownArgument    = Kind{"unknown-argument", hcl.DiagWarning, "Not in the provider's schema"}
	guessedKind        = Kind{"guessed-kind", hcl.DiagWarning, "Guessed between argument and block"}
	mixedKinds         = Kind{"mixed-kinds", hcl.DiagWarning, "Both an argument and a block"}
	blockInJSON        = Kind{"block-in-json", hcl.DiagWarning, "Nested block merged into JSON"}
	overBudget         = Kind{"over-budget", hcl.DiagWarning, "Too costly to evaluate"}
	nearMiss           = Kind{"near-miss", hcl.DiagWarning, "Not an override file"}
	waiverDropped      = Kind{"waiver-dropped", hcl.DiagWarning, "Waiver dropped"}
	waiverWidened      = Kind{"waiver-widened", hcl.DiagWarning, "Waiver covers an override"}
)

// LeavesUnmerged reports whether a code is that of an error which keeps an
// override from its base.
func LeavesUnmerged(code string) bool {
	kinds := []Kind{unreadable, encoding, syntax, limit, unknownBlock, dialectNeeded, noHome, internal}
	return slices.ContainsFunc(kinds, func(k Kind) bool { return k.Code == code })
}
