package expr

import (
	"slices"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
)

// A value has many exact spellings, and scanners misread some. This file knows
// which. Most of it is about Checkov, which has a parser of its own and drops a
// file that this cannot read. That parser also takes no name beyond ASCII, no
// exponent, no two signs in a row, and for, if and in only as keywords.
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
	if scalar == "true" || scalar == "false" || !strings.ContainsAny(scalar, "eE") || skim.HugeNumber([]byte(scalar)) {
		return scalar
	}
	n, err := cty.ParseNumberVal(scalar)
	if err != nil {
		return scalar
	}
	return n.AsBigFloat().Text('f', -1)
}

// withoutQuotes respells the escaped quotes in an object's key. One alone there
// crashes Checkov.
var withoutQuotes = strings.NewReplacer(`\\`, `\\`, `\"`, `\u0022`).Replace

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// isPlain reports whether all of text is an expression that may stand as it is.
func isPlain(text string) bool {
	return text != "" && skim.PlainExpression(text) == len(text) && !hasMarker(text)
}

// closesSoon reports whether the literal text after a "${" has its "}" before
// anything that would lead Checkov astray. It does not know the escape "$${".
func closesSoon(text string) bool {
	end := strings.IndexAny(text, `}"$`)
	return end > 0 && text[end] == '}'
}

// fitsQuotes reports whether Checkov finds the end of a quoted string that has
// an interpolation or a directive in it. It knows no directives. In an
// interpolation it pairs quotes, escaped or not, and stops at the first "}".
func fitsQuotes(sequence string) bool {
	rest := sequence[len("${"):]
	for quoted := false; sequence[0] == '$'; rest = rest[1:] {
		switch {
		case rest == "", !quoted && strings.HasPrefix(rest, "${"):
			return false
		case rest[0] == '"':
			quoted = !quoted
		case rest[0] == '}' && !quoted:
			return !strings.Contains(rest, `"`)
		}
	}
	return !strings.Contains(rest, `"`)
}

// misleads reports whether the character at i in a string must be escaped, since
// a scanner that searches lines would take it for a waiver or a heredoc.
func misleads(text string, i int) bool {
	return isMarkerColon(text, i) || text[i] == '<' && strings.HasSuffix(text[:i], "= ") && strings.HasPrefix(text[i:], "<<")
}

// isMarkerColon reports whether text has at i the colon of a waiver's marker.
// Scanners find those even within strings. A test holds this against the table
// of package waiver.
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
	return precedes("ignore:") ||
		follows("trivy", "tfsec") && precedes("ignore", "exp", "ws") ||
		follows("checkov", "bridgecrew", "cortex", "ts") && precedes("skip", "maxseverity", "minseverity")
}

func hasMarker(text string) bool {
	for i := range len(text) {
		if isMarkerColon(text, i) {
			return true
		}
	}
	return false
}
