package diag

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/codes"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// This file has the messages about waivers. Following a remedy must clear the diagnostic
// without causing another. So no message suggests moving a waiver to a place where the
// waiver would be reported again.

const (
	coversTheOverride = "This waiver now also covers the text that an override brings in. "
	repeatInOverride  = " If it is meant to cover both, give the override the same waiver, " +
		"or accept this with the comment # tfoverlay:ignore:waiver-widened."
	repeatInBase  = " If it is meant to cover both, give the base the same waiver."
	useLineWaiver = "Delete it, and give each argument that needs one a waiver of its own, such as tflint-ignore."
)

// A Waiver is a comment, or other text, that tells some scanners to keep quiet.
type Waiver struct {
	source.Span
	Scanners []string
	// Movable says that the waiver would cover less if it stood on an argument. That is true
	// of Trivy's waivers. Checkov's waivers cover the whole block wherever they stand.
	Movable bool
}

// narrow returns the remedy for a waiver on a whole block.
func (w Waiver) narrow() string {
	if w.Movable {
		return "Move it onto the argument that it is for."
	}
	return "Its scanner has no waiver for one argument, so delete it, " +
		"and waive the finding in the scanner's own settings, such as a Checkov baseline."
}

func (w Waiver) dropped(detail string) *Diagnostic {
	d := newAt(codes.WaiverDropped, w.Span, detail)
	d.Scanners = w.Scanners
	return d
}

// widened returns a waiver-widened diagnostic. If only tflint reads the waiver, the diagnostic
// is just a warning, since tflint merges overrides itself and does not look for security holes.
func (w Waiver) widened(detail string) *Diagnostic {
	d := newAt(codes.WaiverWidened, w.Span, detail)
	d.Scanners = w.Scanners
	if slices.Equal(w.Scanners, []string{"tflint"}) {
		d.Severity = hcl.DiagWarning
	}
	return d
}

// WaiverDropped is for a waiver on an override block as a whole.
func WaiverDropped(w Waiver) *Diagnostic {
	return w.dropped(
		"This waiver is left out of the view, where it would also hide findings in the base. " + w.narrow() + repeatInBase)
}

// FileWaiverDropped is for a waiver on an override file as a whole.
func FileWaiverDropped(w Waiver) *Diagnostic {
	return w.dropped("This waiver is left out of the view, which does not have this file. " + useLineWaiver + repeatInBase)
}

// WaiverLostInJSON is for a waiver on an item that is merged into JSON.
func WaiverLostInJSON(w Waiver) *Diagnostic {
	return w.dropped(
		"This waiver is left out of the view, since its item goes into JSON, which has no comments. " +
			"To keep it, pass --native, or WithNative in Go.")
}

// WaiverWidened is for a waiver on a base that an override changes.
func WaiverWidened(w Waiver) *Diagnostic {
	return w.widened(coversTheOverride + w.narrow() + repeatInOverride)
}

// FileWaiverWidened is for a waiver on the whole of a primary that an override changes.
func FileWaiverWidened(w Waiver) *Diagnostic {
	return w.widened(coversTheOverride + useLineWaiver + repeatInOverride)
}

// WaiverAboveWidened is for a waiver at the end of the line above an override's text, or above a
// base that an override changes.
func WaiverAboveWidened(w Waiver) *Diagnostic {
	return w.widened(
		"This waiver also covers what starts on the next line, which now has text from an override. " +
			"Put a blank line after it." + repeatInOverride)
}

// WaiverInString is for a marker in a string of a block that an override changes.
func WaiverInString(w Waiver) *Diagnostic {
	return w.widened(
		"Checkov takes this text for a waiver, though it is in a string, and it now covers both the base and its overrides. " +
			`Write its colon as ${":"}, which gives the same string.`)
}
