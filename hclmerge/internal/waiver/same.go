package waiver

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// This file says what a waiver waives, so that two can be compared.

// A claim is one check that a waiver tells one scanner to pass over.
type claim struct{ scanner, marker, check string }

// checkList matches the checks after a marker: one word, or several with commas between them.
var checkList = regexp.MustCompile(`^\w*[:=]?[ \t]*((?:[^\s,"]+, *)*[^\s,"]*)`)

// claimsOf returns those in the text of a waiver, without any reason that it gives.
func claimsOf(w source.Span) (claims []claim) {
	for _, m := range markers {
		text := w.Bytes()
		if m.takesAnyCase() {
			text = bytes.ToLower(text)
		}
		for _, rest := range m.find(text) {
			checks := string(checkList.FindSubmatch(rest)[1])
			if m.scanner == checkov {
				checks, _, _ = strings.Cut(checks, ":")
			}
			for check := range strings.SplitSeq(checks, ",") {
				claims = append(claims, claim{m.scanner, m.text, strings.TrimSpace(check)})
			}
		}
	}
	return claims
}

// Describe returns a waiver as a diagnostic takes it.
func Describe(w source.Span) diag.Waiver { return describe(w, claimsOf(w)) }

// Unshared returns a waiver as a diagnostic takes it, for the scanners to which it says more than
// some others do together. It returns false if there are none.
func Unshared(w source.Span, others []source.Span) (diag.Waiver, bool) {
	claims := claimsOf(w)
	for _, other := range others {
		shared := claimsOf(other)
		claims = slices.DeleteFunc(claims, func(c claim) bool { return slices.Contains(shared, c) })
	}
	return describe(w, claims), len(claims) > 0
}

func describe(w source.Span, claims []claim) diag.Waiver {
	var scanners []string
	for _, c := range claims {
		scanners = append(scanners, c.scanner)
		if strings.HasPrefix(c.marker, "tfsec:") {
			scanners = append(scanners, "tfsec")
		}
	}
	slices.Sort(scanners)
	return diag.Waiver{Span: w, Scanners: slices.Compact(scanners), Movable: hasMarker(w.Bytes(), NextLine) && !hasMarker(w.Bytes(), WholeBlock)}
}
