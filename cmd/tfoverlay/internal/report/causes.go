package report

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/sarif"
)

func (r *sarifRun) location(id int, at locate.Origin, like sarifFile, text string) *node {
	at.Start.Column, at.End.Column = 0, 0
	l := sarif.At(r.escapeLike(like, at.Path), at.Range)
	l.ID, l.Physical.Artifact.BaseID, l.Message.Text = id, like.baseID, sarif.Escape(text)
	return encode(l)
}

// addCauses gives a result the causes of its origin, as related locations. It returns the
// copies of the result that [RepeatCauses] asks for.
func (r *sarifRun) addCauses(result *node, file sarifFile, origin locate.Origin) (repeats []*node) {
	all := r.Causes(origin)
	if len(all) == 0 {
		return nil
	}
	id := 1
	result.each("id", func(object *node) { id = max(id, object.get("id").number()+1) })
	// A report has the result of a shared module once for each caller.
	key := fmt.Sprint(result.get("ruleId").text(), origin.Range)
	if r.Mode == RepeatCauses && result.get("suppressions").isEmpty() && !r.repeated[key] {
		r.repeated[key] = true
		for _, c := range all {
			if place := fmt.Sprint(key, c.Filename, c.Start.Line); !r.repeated[place] {
				r.repeated[place], repeats = true, append(repeats, r.repeat(result, file, origin, c, id))
			}
		}
	}
	causes, rest := locate.First(all)
	var links []string
	for i, c := range causes {
		result.push("relatedLocations", r.location(id+i, c.Origin, file, c.Address))
		links = append(links, sarif.Link(printable(c.Address+" in "+shortName(c.Origin)), id+i))
	}
	addToMessage(result, "Set by an override: "+strings.Join(links, ", ")+rest)
	return repeats
}

// repeat returns a copy of a result that stands at one of its causes, and links to its
// origin. Id is one that no location of the result has.
func (r *sarifRun) repeat(result *node, file sarifFile, origin locate.Origin, cause locate.Cause, id int) *node {
	again := result.clone()
	again.remove("guid", "correlationGuid", "fixes")
	again.get("locations").setElements([]*node{r.location(0, cause.Origin, file, cause.Address)})
	again.push("relatedLocations", r.location(id, origin, file, "the finding"))
	addToMessage(again, "This override sets "+sarif.Escape(cause.Address)+", which affects the finding at "+sarif.Link(printable(shortName(origin)), id))
	// A service takes results with the same fingerprint for one.
	fingerprint := func(of string) *node {
		return encode(fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", of, r.Scrub(cause.Path), fmt.Sprint(cause.Address, cause.Start.Line)))))
	}
	for _, key := range []string{"fingerprints", "partialFingerprints"} {
		for _, old := range again.get(key).open('{') {
			*old.node = *fingerprint(old.text())
		}
	}
	if again.get("partialFingerprints") == nil {
		again.put("partialFingerprints", &node{raw: "{}"})
	}
	again.get("partialFingerprints").put("tfoverlayCause/v1", fingerprint(fmt.Sprint(again.get("ruleId").text(), r.Scrub(origin.Path), origin.Start.Line)))
	return again.pack()
}

func shortName(at locate.Origin) string {
	return fmt.Sprintf("%s:%d", path.Base(at.Filename), at.Start.Line)
}

// addToMessage adds a line to each form of a result's message.
func addToMessage(result *node, line string) {
	if result.get("message", "arguments") != nil { // Braces then mark their places.
		line = strings.NewReplacer("{", "{{", "}", "}}").Replace(line)
	}
	text, markdown := result.get("message", "text"), result.get("message", "markdown")
	text.setText(text.text() + "\n" + line)
	markdown.setText(markdown.text() + "\n\n" + strings.NewReplacer("_", `\_`, "*", `\*`, "<", `\<`, "`", "\\`").Replace(line))
}
