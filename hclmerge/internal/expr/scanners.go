package expr

import (
	"slices"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
)

// A value has many exact spellings, and scanners misread some of them. This file
// knows which spellings to avoid. Most of the rules are for Checkov, which has a
// parser of its own and drops any file that the parser cannot read. Among other
// things, the parser refuses a name beyond ASCII, an exponent, and two signs in a
// row. It takes the words for, if and in only as keywords.
//
//	In JSON                                              Is written
//	1e5                                                  100000
//	The key if, for or in, or one beyond ASCII           In quotes
//	A quote within a key                                 \u0022
//	A template with quotes in a directive, or after an   As a heredoc
//	object in an interpolation
//	A literal ${ that is not soon closed                 \u0024{
//	= << in a string                                     = \u003c<
//	The colon of a waiver's marker in a string           \u003a
//	An expression with comments, line ends, heredocs,    Without them, on one line
//	~ markers or !!
//	A reference with a name beyond ASCII                 Within "${}"
//
// "go test ./overlayfs -run Scanners -spellings 1500" gives 12,000 generated values to the three scanners.

// withoutExponent returns a JSON scalar with any number as a plain decimal.
func withoutExponent(scalar string) string {
	hasExponent := scalar != "true" && scalar != "false" && strings.ContainsAny(scalar, "eE")
	if !hasExponent || skim.HugeNumber([]byte(scalar)) {
		return scalar
	}
	n, err := cty.ParseNumberVal(scalar)
	if err != nil {
		return scalar
	}
	return n.AsBigFloat().Text('f', -1)
}

// withoutQuotes respells each \" in an object's key as \u0022, because an unpaired quote
// in a key crashes Checkov. Replacing \\ with itself keeps \\" from being read as \".
var withoutQuotes = strings.NewReplacer(`\\`, `\\`, `\"`, `\u0022`).Replace

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// isPlain reports whether all of text is an expression that may be written unchanged.
func isPlain(text string) bool {
	return text != "" && skim.PlainExpression(text) == len(text) && !hasMarker(text)
}

// closesSoon reports whether Checkov can read the escape "$${" followed by text. Checkov
// does not know that escape, and looks for the end of an interpolation. It finds the end
// if a "}" comes after at least one character, and before any quote or dollar sign.
func closesSoon(text string) bool {
	end := strings.IndexAny(text, `}"$`)
	return end > 0 && text[end] == '}'
}

// fitsQuotes reports whether Checkov finds the end of a quoted string that holds
// sequence, which is an interpolation or a directive.
func fitsQuotes(sequence string) bool {
	rest := sequence[len("${"):]
	if sequence[0] != '$' {
		// Checkov knows no directives, so any quote in a directive ends the string.
		return !strings.Contains(rest, `"`)
	}
	// In an interpolation Checkov pairs quotes, escaped or not, and stops at the first
	// "}" outside a pair. Any quote after that brace ends the string.
	quoted := false
	for ; rest != ""; rest = rest[1:] {
		switch {
		case rest[0] == '"':
			quoted = !quoted
		case !quoted && strings.HasPrefix(rest, "${"):
			return false
		case !quoted && rest[0] == '}':
			return !strings.Contains(rest, `"`)
		}
	}
	return false
}

// misleads reports whether the character at i in a string must be escaped, since
// a scanner that searches lines would take it for a waiver or a heredoc.
func misleads(text string, i int) bool {
	looksLikeHeredoc := text[i] == '<' && strings.HasSuffix(text[:i], "= ") && strings.HasPrefix(text[i:], "<<")
	return looksLikeHeredoc || isMarkerColon(text, i)
}

// isMarkerColon reports whether text[i] is the colon of a waiver's marker, such as
// checkov:skip. Scanners find markers even within strings. A test checks this function
// against the table in package waiver.
func isMarkerColon(text string, i int) bool {
	if text[i] != ':' {
		return false
	}
	before, after := text[:i], text[i+1:]
	follows := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(before, name) })
	}
	precedes := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(after, word) })
	}
	switch {
	case precedes("ignore:"):
		return true
	case follows("trivy", "tfsec") && precedes("ignore", "exp", "ws"):
		return true
	case follows("checkov", "bridgecrew", "cortex", "ts") && precedes("skip", "maxseverity", "minseverity"):
		return true
	}
	return false
}

// hasMarker reports whether text holds a waiver's marker that has a colon.
func hasMarker(text string) bool {
	for i := range len(text) {
		if isMarkerColon(text, i) {
			return true
		}
	}
	return false
}
