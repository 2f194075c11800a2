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

// location returns a SARIF location for the whole lines of an origin, with text as its message. The location
// has the same base and the same kind of escaping as the reported file like.
func (r *sarifRun) location(id int, at locate.Origin, like sarifFile, text string) *jsonedit.Node {
	at.Start.Column, at.End.Column = 0, 0
	l := sarif.At(r.escapeLike(like, at.Path), at.Range)
	l.ID = id
	l.Physical.Artifact.BaseID = like.baseID
	l.Message.Text = sarif.Escape(text)
	return jsonedit.Encode(l)
}

// addCauses gives a result the causes of its origin, as related locations. It returns the
// copies of the result that [RepeatCauses] asks for.
func (r *sarifRun) addCauses(result *jsonedit.Node, file sarifFile, origin locate.Origin) (repeats []*jsonedit.Node) {
	all := r.Causes(origin)
	if len(all) == 0 {
		return nil
	}
	id := unusedID(result)
	if r.Mode == RepeatCauses && result.Get("suppressions").IsEmpty() {
		for _, c := range r.takeCausesToRepeat(result, origin, all) {
			repeats = append(repeats, r.repeat(result, file, origin, c, id))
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

// unusedID returns a location ID that is greater than every ID in a result.
func unusedID(result *jsonedit.Node) int {
	id := 1
	result.Each("id", func(object *jsonedit.Node) { id = max(id, object.Get("id").Number()+1) })
	return id
}

// A resultKey identifies a result by its rule and its range on disk.
type resultKey struct {
	rule   string
	origin string // the range as text, which has no byte offsets
}

// takeCausesToRepeat returns the causes at which a result is to be repeated, one for each line on disk, and
// records the result as repeated. A report has the result of a shared module once for each caller, and only
// the first of these results is repeated.
func (r *sarifRun) takeCausesToRepeat(result *jsonedit.Node, origin locate.Origin, all []locate.Cause) (causes []locate.Cause) {
	key := resultKey{rule: strings.Clone(result.Get("ruleId").Text()), origin: origin.String()}
	if r.repeated[key] {
		return nil
	}
	r.repeated[key] = true

	type place struct {
		filename string
		line     int
	}
	seen := map[place]bool{}
	for _, c := range all {
		if at := (place{c.Filename, c.Start.Line}); !seen[at] {
			seen[at] = true
			causes = append(causes, c)
		}
	}
	return causes
}

// repeat returns a copy of a result that is located at one of its causes, and links to its origin. No
// location of the result may have the given id.
func (r *sarifRun) repeat(result *jsonedit.Node, file sarifFile, origin locate.Origin, cause locate.Cause, id int) *jsonedit.Node {
	again := result.Clone()
	again.Remove("guid", "correlationGuid", "fixes")
	again.Get("locations").SetElements([]*jsonedit.Node{r.location(0, cause.Origin, file, cause.Address)})
	again.Push("relatedLocations", r.location(id, origin, file, "the finding"))
	link := sarif.Link(printable(shortName(origin)), id)
	addToMessage(again, "This override sets "+sarif.Escape(cause.Address)+", which affects the finding at "+link)

	// A code scanning service merges results that have the same fingerprint, so the copy needs its own.
	for _, key := range []string{"fingerprints", "partialFingerprints"} {
		for name, old := range again.Get(key).Properties {
			again.Get(key).Put(name, r.fingerprintAt(cause, old.Text()))
		}
	}
	if again.Get("partialFingerprints") == nil {
		again.Put("partialFingerprints", jsonedit.Of("{}"))
	}
	finding := fmt.Sprint(again.Get("ruleId").Text(), r.Scrub(origin.Path), origin.Start.Line)
	again.Get("partialFingerprints").Put("tfoverlayCause/v1", r.fingerprintAt(cause, finding))
	return again.Pack()
}

// fingerprintAt returns the fingerprint for the copy of a result at a cause, given a text that identifies the
// original result.
func (r *sarifRun) fingerprintAt(cause locate.Cause, original string) *jsonedit.Node {
	item := fmt.Sprint(cause.Address, cause.Start.Line)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", original, r.Scrub(cause.Path), item))
	return jsonedit.Encode(fmt.Sprintf("%.16x", sum))
}

// shortName returns an origin in the form "main.tf:7".
func shortName(at locate.Origin) string {
	return fmt.Sprintf("%s:%d", path.Base(at.Filename), at.Start.Line)
}

// addToMessage adds a line to a result's message, in both its plain text and its Markdown form.
func addToMessage(result *jsonedit.Node, line string) {
	// In a message with arguments, "{0}" is a placeholder, and a literal brace must be doubled.
	if result.Get("message", "arguments") != nil {
		line = strings.NewReplacer("{", "{{", "}", "}}").Replace(line)
	}
	text, markdown := result.Get("message", "text"), result.Get("message", "markdown")
	text.SetText(text.Text() + "\n" + line)
	markdown.SetText(markdown.Text() + "\n\n" + markdownEscaper.Replace(line))
}

var markdownEscaper = strings.NewReplacer("_", `\_`, "*", `\*`, "<", `\<`, "`", "\\`")
