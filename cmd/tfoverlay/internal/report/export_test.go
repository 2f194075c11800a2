package report

import "strings"

// IsXML reports whether a text is one XML document.
func IsXML(text string) bool {
	r := &peeker{in: &input{pending: text}}
	return strings.HasPrefix(text, "<") && skipXML(r) == nil && r.pos == len(text)
}
