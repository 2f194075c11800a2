package diag

import (
	"github.com/tfoverlay/tfoverlay/hclmerge/internal/source"
	"github.com/tfoverlay/tfoverlay/internal/codes"
)

// This file has the messages about waivers. Each remedy ends its warning and causes no
// other, so none suggests a place where the same waiver would be reported again.

const (
	coversTheOverride = "This waiver now also covers the text that an override brings in. "
	acceptWidened     = " If it is meant to cover both, accept this warning with --ignore waiver-widened."
	useSettings       = "Its scanner has no waiver for one argument, so delete it, " +
		"and waive the finding in the scanner's own settings, such as a Checkov baseline."
	useLineWaiver = "Delete it, and give each argument that needs one a waiver of its own, such as tflint-ignore."
)

// narrow returns the remedy for a waiver on a whole block. Movable says that the
// waiver would cover less if it stood on an argument.
func narrow(movable bool) string {
	if movable {
		return "Move it onto the argument that it is for."
	}
	return useSettings
}

// acceptOnBlock returns the way to accept a waiver that covers a merged block.
func acceptOnBlock(waiver source.Span) string {
	if waiver.File.JSON() {
		return acceptWidened
	}
	return ` If it is meant to cover both, put "# tfoverlay:ignore:waiver-widened" above its block.`
}

// WaiverDropped is for a waiver on an override block as a whole. Movable says that it
// would cover less if it stood on an argument, as Trivy's does and Checkov's does not.
func WaiverDropped(waiver source.Span, movable bool) *Diagnostic {
	return newAt(codes.WaiverDropped, waiver, "This waiver is left out of the view, where it would also hide findings in the base. "+narrow(movable))
}

// FileWaiverDropped is for a waiver on an override file as a whole.
func FileWaiverDropped(waiver source.Span) *Diagnostic {
	return newAt(codes.WaiverDropped, waiver, "This waiver is left out of the view, which does not have this file. "+useLineWaiver)
}

// WaiverLostInJSON is for a waiver on an item that is merged into JSON.
func WaiverLostInJSON(waiver source.Span) *Diagnostic {
	return newAt(codes.WaiverDropped, waiver, "This waiver is left out of the view, since its item goes into JSON, which has no comments. "+
		"To keep it, pass --native, or WithNative in Go.")
}

// WaiverWidened is for a waiver on a base that an override changes. Movable is as for
// [WaiverDropped].
func WaiverWidened(waiver source.Span, movable bool) *Diagnostic {
	return newAt(codes.WaiverWidened, waiver, coversTheOverride+narrow(movable)+acceptOnBlock(waiver))
}

// FileWaiverWidened is for a waiver on the whole of a primary that an override changes.
func FileWaiverWidened(waiver source.Span) *Diagnostic {
	return newAt(codes.WaiverWidened, waiver, coversTheOverride+useLineWaiver+acceptWidened)
}

// WaiverAboveWidened is for a waiver at the end of the line above a base that an
// override changes.
func WaiverAboveWidened(waiver source.Span) *Diagnostic {
	return newAt(codes.WaiverWidened, waiver, "This waiver also covers the block that starts on the next line, and now the text that an override brings into it. "+
		"Put a blank line after it."+acceptWidened)
}

// WaiverInString is for a marker in a string of a block that an override changes.
func WaiverInString(marker source.Span) *Diagnostic {
	return newAt(codes.WaiverWidened, marker, "Checkov takes this text for a waiver, though it is in a string, and it now covers both the base and its overrides. "+
		`Write its colon as ${":"}, which gives the same string.`+acceptOnBlock(marker))
}
