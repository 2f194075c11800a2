package report

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
)

// annotation matches a GitHub annotation, such as "::error file=main.tf,line=7::Message". The groups are the
// command ("::error "), the properties, and the rest ("::Message").
var annotation = regexp.MustCompile(`(?s)^(\s*::(?:error|warning|notice) )(.*?)(::.*)$`)

// propertyText escapes the value of a property.
var propertyText = strings.NewReplacer("%", "%25", ",", "%2C", ":", "%3A", "\r", "%0D", "\n", "%0A")

// annotate maps the properties of an annotation, which may come in any order.
func (t *textMapper) annotate(properties string) string {
	var at locate.Reported
	list := strings.Split(properties, ",")
	for _, property := range list {
		key, value, _ := strings.Cut(strings.TrimSpace(property), "=")
		if key == "file" {
			at.Path = locate.Unescape(value)
		} else if field := annotationField(key, &at.Start, &at.End); field != nil {
			*field, _ = strconv.Atoi(value)
		}
	}
	at.End.Line = max(at.Start.Line, at.End.Line)
	origin, ok := t.Locate(at)
	t.NoteFinding(origin)
	if !ok {
		return t.Scrub(properties)
	}
	for i, property := range list {
		key, _, _ := strings.Cut(strings.TrimSpace(property), "=")
		if key == "file" {
			list[i] = "file=" + propertyText.Replace(t.Scrub(origin.Path))
		} else if field := annotationField(key, &origin.Start, &origin.End); field != nil {
			list[i] = key + "=" + strconv.Itoa(*field)
		}
	}
	return t.Scrub(strings.Join(list, ","))
}

// annotationField returns the field of start or end that a property holds, or nil for any other property.
func annotationField(key string, start, end *hcl.Pos) *int {
	switch key {
	case "line":
		return &start.Line
	case "col":
		return &start.Column
	case "endLine":
		return &end.Line
	case "endColumn":
		return &end.Column
	}
	return nil
}
