package expr

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
)

// Quote returns a native string whose value is text.
func Quote(text string) string { return `"` + escape(text, false) + `"` }

// escape returns text as it must stand within a native string. If a sequence
// follows, a final $ or % must not read as an escape of it.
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
			rest := text[i+1:]
			switch {
			case strings.HasPrefix(rest, "{") && (r == '%' || closesSoon(rest[1:])):
				b.WriteRune(r)
				b.WriteRune(r)
			case rest == "" && beforeSequence, strings.HasPrefix(rest, "{"), strings.HasPrefix(rest, string(r)+"{"):
				fmt.Fprintf(&b, `\u%04x`, r)
			default:
				b.WriteRune(r)
			}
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

// QuoteKey returns an object key whose value is text.
func QuoteKey(text string) string {
	switch text {
	case "for", "if", "in", "null", "true", "false":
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

	// hcl scans JSON strings by grapheme cluster, so a character that joins the
	// next one would take a closing quote or a backslash with it.
	if !strings.ContainsFunc(quoted, joinsNext) && !hasMarker(quoted) {
		return quoted
	}
	b.Reset()
	for i, r := range quoted {
		switch {
		case !joinsNext(r) && !isMarkerColon(quoted, i):
			b.WriteRune(r)
		case r > 0xffff:
			fmt.Fprintf(&b, `\u%04x\u%04x`, 0xd7c0+r>>10, 0xdc00+r&0x3ff)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

// joinsNext covers the characters of Unicode's grapheme class Prepend.
func joinsNext(r rune) bool {
	return r >= 0x600 && (unicode.Is(unicode.Prepended_Concatenation_Mark, r) || r == 0xd4e || 0x11000 <= r && r < 0x12000)
}
