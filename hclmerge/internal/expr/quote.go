package expr

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Quote returns a native string whose value is text.
func Quote(text string) string { return `"` + escape(text, false) + `"` }

// escape returns text as it must be written within a native string. Set beforeSequence if
// an interpolation or a directive follows the text. A final $ or % is then escaped, so
// that the two do not read as $${ or %%{.
func escape(text string, beforeSequence bool) string {
	var b strings.Builder
	b.Grow(len(text))
	for i, r := range text {
		switch r {
		case '"', '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case '\n':
			b.WriteString(`\n`)
		case '\r':
			b.WriteString(`\r`)
		case '\t':
			b.WriteString(`\t`)
		case '$', '%':
			writeSign(&b, r, text[i+1:], beforeSequence)
		default:
			if unicode.IsControl(r) || r == '\ufeff' || misleads(text, i) {
				fmt.Fprintf(&b, `\u%04x`, r)
			} else {
				b.WriteRune(r)
			}
		}
	}
	return b.String()
}

// writeSign writes a literal $ or % for [escape]. The argument rest is the text after the sign.
func writeSign(b *strings.Builder, sign rune, rest string, beforeSequence bool) {
	opensSequence := strings.HasPrefix(rest, "{")
	if opensSequence && (sign == '%' || closesSoon(rest[1:])) {
		// Write the usual escape, $${ or %%{.
		b.WriteRune(sign)
		b.WriteRune(sign)
		return
	}
	touchesSequence := rest == "" && beforeSequence
	looksLikeEscape := strings.HasPrefix(rest, string(sign)+"{")
	if opensSequence || touchesSequence || looksLikeEscape {
		fmt.Fprintf(b, `\u%04x`, sign)
	} else {
		b.WriteRune(sign)
	}
}

// QuoteKey returns an object key whose value is text.
func QuoteKey(text string) string {
	switch text {
	case "for", "if", "in", "null", "true", "false": // Keywords are always quoted.
	default:
		if isASCII(text) && IsName(text) {
			return text
		}
	}
	return withoutQuotes(Quote(text))
}

// QuoteJSON returns a JSON string whose text is text.
func QuoteJSON(text string) string {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(text) // A string always encodes.
	quoted := strings.TrimSuffix(b.String(), "\n")

	// Two more kinds of character need an escape. One is the colon of a waiver's marker.
	// The other is a character that joins the next character: hcl scans JSON strings by
	// grapheme cluster, and would take a closing quote or a backslash as part of the cluster.
	if !strings.ContainsFunc(quoted, joinsNext) && !hasMarker(quoted) {
		return quoted
	}
	b.Reset()
	for i, r := range quoted {
		switch {
		case !joinsNext(r) && !isMarkerColon(quoted, i):
			b.WriteRune(r)
		case r > 0xffff:
			high, low := utf16.EncodeRune(r)
			fmt.Fprintf(&b, `\u%04x\u%04x`, high, low)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

// joinsNext reports whether r may form one grapheme cluster with the character after it.
// It is true for all of Unicode's grapheme class Prepend, and for some other characters.
func joinsNext(r rune) bool {
	switch {
	case r < 0x600:
		return false
	case r == 0xd4e, 0x11000 <= r && r < 0x12000:
		return true
	}
	return unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}
