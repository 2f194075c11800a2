package report

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
)

// annotation matches one of GitHub's. The groups are its command, its properties, and the rest.
var annotation = regexp.MustCompile(`(?s)^(\s*::(?:error|warning|notice) )(.*?)(::.*)$`)

// propertyText escapes the value of a property.
var propertyText = strings.NewReplacer("%", "%25", ",", "%2C", ":", "%3A", "\r", "%0D", "\n", "%0A")

// annotate maps the properties of an annotation, which may come in any order.
func (t *textMapper) annotate(properties string) string {
	var at locate.Reported
	fields := map[string]*int{"line": &at.Start.Line, "col": &at.Start.Column, "endLine": &at.End.Line, "endColumn": &at.End.Column}
	list := strings.Split(properties, ",")
	for _, property := range list {
		if key, value, _ := strings.Cut(strings.TrimSpace(property), "="); key == "file" {
			at.Path = locate.Unescape(value)
		} else if fields[key] != nil {
			*fields[key], _ = strconv.Atoi(value)
		}
	}
	at.End.Line = max(at.Start.Line, at.End.Line)
	origin, ok := t.Locate(at)
	t.NoteFinding(origin)
	at.Start, at.End = origin.Start, origin.End
	for i, property := range list {
		if key, _, _ := strings.Cut(strings.TrimSpace(property), "="); ok && key == "file" {
			list[i] = "file=" + propertyText.Replace(t.Scrub(origin.Path))
		} else if ok && fields[key] != nil {
			list[i] = fmt.Sprint(key, "=", *fields[key])
		}
	}
	return t.Scrub(strings.Join(list, ","))
}
