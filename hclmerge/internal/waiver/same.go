package waiver

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/diag"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// This file says what a waiver waives, so that two waivers can be compared.

// A claim is one check that a waiver tells one scanner to skip.
type claim struct{ scanner, marker, check string }

// checkList matches the checks after a marker: one word, or several with commas between them.
var checkList = regexp.MustCompile(`^\w*[:=]?[ \t]*((?:[^\s,"]+, *)*[^\s,"]*)`)

// claimsOf returns the claims in the text of a waiver. It leaves out any reason that the
// waiver gives, such as the "why" of checkov:skip=CKV_1:why.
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
				claims = append(claims, claim{scanner: m.scanner, marker: m.text, check: strings.TrimSpace(check)})
			}
		}
	}
	return claims
}

// Describe returns what a diagnostic needs to know about a waiver.
func Describe(w source.Span) diag.Waiver { return describe(w, claimsOf(w)) }

// Unshared is like [Describe], but counts only the claims of w that none of the other waivers
// makes. So the result names only the scanners for which w skips an additional check. Unshared
// returns false if the other waivers together make every claim of w.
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
	return diag.Waiver{
		Span:     w,
		Scanners: slices.Compact(scanners),
		Movable:  hasMarker(w.Bytes(), NextLine) && !hasMarker(w.Bytes(), WholeBlock),
	}
}
