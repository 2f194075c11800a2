package report

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/sarif"
)

func (r *sarifRun) location(id int, at locate.Origin, like sarifFile, text string) *jsonedit.Node {
	at.Start.Column, at.End.Column = 0, 0
	l := sarif.At(r.escapeLike(like, at.Path), at.Range)
	l.ID, l.Physical.Artifact.BaseID, l.Message.Text = id, like.baseID, sarif.Escape(text)
	return jsonedit.Encode(l)
}

// addCauses gives a result the causes of its origin, as related locations. It returns the
// copies of the result that [RepeatCauses] asks for.
func (r *sarifRun) addCauses(result *jsonedit.Node, file sarifFile, origin locate.Origin) (repeats []*jsonedit.Node) {
	all := r.Causes(origin)
	if len(all) == 0 {
		return nil
	}
	id := 1
	result.Each("id", func(object *jsonedit.Node) { id = max(id, object.Get("id").Number()+1) })
	// A report has the result of a shared module once for each caller.
	key := fmt.Sprint(result.Get("ruleId").Text(), origin.Range)
	if r.Mode == RepeatCauses && result.Get("suppressions").IsEmpty() && !r.repeated[key] {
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
		result.Push("relatedLocations", r.location(id+i, c.Origin, file, c.Address))
		links = append(links, sarif.Link(printable(c.Address+" in "+shortName(c.Origin)), id+i))
	}
	addToMessage(result, "Set by an override: "+strings.Join(links, ", ")+rest)
	return repeats
}

// repeat returns a copy of a result that stands at one of its causes, and links to its
// origin. Id is one that no location of the result has.
func (r *sarifRun) repeat(result *jsonedit.Node, file sarifFile, origin locate.Origin, cause locate.Cause, id int) *jsonedit.Node {
	again := result.Clone()
	again.Remove("guid", "correlationGuid", "fixes")
	again.Get("locations").SetElements([]*jsonedit.Node{r.location(0, cause.Origin, file, cause.Address)})
	again.Push("relatedLocations", r.location(id, origin, file, "the finding"))
	addToMessage(again, "This override sets "+sarif.Escape(cause.Address)+", which affects the finding at "+sarif.Link(printable(shortName(origin)), id))
	// A service takes results with the same fingerprint for one.
	fingerprint := func(of string) *jsonedit.Node {
		return jsonedit.Encode(fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", of, r.Scrub(cause.Path), fmt.Sprint(cause.Address, cause.Start.Line)))))
	}
	for _, key := range []string{"fingerprints", "partialFingerprints"} {
		for name, old := range again.Get(key).Properties {
			again.Get(key).Put(name, fingerprint(old.Text()))
		}
	}
	if again.Get("partialFingerprints") == nil {
		again.Put("partialFingerprints", jsonedit.Of("{}"))
	}
	again.Get("partialFingerprints").Put("tfoverlayCause/v1", fingerprint(fmt.Sprint(again.Get("ruleId").Text(), r.Scrub(origin.Path), origin.Start.Line)))
	return again.Pack()
}

func shortName(at locate.Origin) string {
	return fmt.Sprintf("%s:%d", path.Base(at.Filename), at.Start.Line)
}

// addToMessage adds a line to each form of a result's message.
func addToMessage(result *jsonedit.Node, line string) {
	if result.Get("message", "arguments") != nil { // Braces then mark their places.
		line = strings.NewReplacer("{", "{{", "}", "}}").Replace(line)
	}
	text, markdown := result.Get("message", "text"), result.Get("message", "markdown")
	text.SetText(text.Text() + "\n" + line)
	markdown.SetText(markdown.Text() + "\n\n" + strings.NewReplacer("_", `\_`, "*", `\*`, "<", `\<`, "`", "\\`").Replace(line))
}
