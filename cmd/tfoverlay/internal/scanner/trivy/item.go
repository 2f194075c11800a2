package trivy

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// An item is one finding in Trivy's JSON: a misconfiguration, a secret, a vulnerability or a licence.
type item struct{ *jsonedit.Node }

// cause returns the object that has the item's lines and code.
func (it item) cause() *jsonedit.Node { return cmp.Or(it.Get("CauseMetadata"), it.Node) }

func (it item) status() string { return it.Get("Status").Text() }

// An occurrence is a block around a finding, or a module call that leads to it.
type occurrence struct {
	address           string
	file, first, last *jsonedit.Node
}

func (o occurrence) isCall() bool { return strings.HasPrefix(o.address, "module.") }

// occurrences returns the blocks around an item from the inside out: the nested blocks, the top-level block, and
// then each module call.
func (it item) occurrences() (all []occurrence) {
	for _, o := range it.cause().Get("Occurrences").Elements() {
		all = append(all, occurrence{
			address: o.Get("Resource").Text(),
			file:    o.Get("Filename"),
			first:   o.Get("Location", "StartLine"),
			last:    o.Get("Location", "EndLine"),
		})
	}
	return all
}

// finding converts an item to a finding, given the result that holds the item.
func (it item) finding(result *jsonedit.Node) scanner.Finding {
	text := func(key string) string { return it.Get(key).Text() }
	cause := it.cause()
	f := scanner.Finding{
		Check:       cmp.Or(text("ID"), text("RuleID"), text("VulnerabilityID"), text("Name")),
		Title:       text("Title"),
		Severity:    text("Severity"),
		Link:        text("PrimaryURL"),
		Place:       scanner.PlaceAt(result.Get("Target").Text(), cause.Get("StartLine").Number(), cause.Get("EndLine").Number()),
		IsTerraform: result.Get("Type").Text() == "terraform",
		Subject:     cmp.Or(text("PkgName"), it.Get("CauseMetadata", "Code", "Lines").At(0).Get("Content").Text()),
	}
	occurrences := it.occurrences()
	if len(occurrences) == 0 {
		f.Block = cause.Get("Resource").Text()
	}
	for _, o := range occurrences {
		if o.isCall() {
			f.Calls = o.address + "." + f.Calls
			f.Callers = append(f.Callers, scanner.PlaceAt(o.file.Text(), o.first.Number(), o.last.Number()))
		} else {
			f.Block = o.address
			f.IsOfItem = true
		}
	}
	return f
}

// moveToDisk maps the lines of an item in a file. It returns the path of its origin, or "" if it has none.
func (it item) moveToDisk(m *report.Mapper, file locate.Reported) string {
	var caller hcl.Range
	for _, o := range it.occurrences() {
		at, ok := m.MoveLines(o.file, o.first, o.last, file)
		if ok && o.isCall() {
			caller = at.Range
		}
	}
	if offset := it.Get("Offset"); offset.Number() > 0 { // A secret also has a byte offset.
		at := file
		at.Start = hcl.Pos{Byte: offset.Number()}
		at.End = at.Start
		origin, _ := m.Locate(at)
		offset.SetNumber(origin.Start.Byte)
	}
	cause := it.cause()
	origin, ok := m.MoveLines(jsonedit.Encode(file.Path), cause.Get("StartLine"), cause.Get("EndLine"), file)
	if !ok {
		return ""
	}
	for _, line := range cause.Get("Code", "Lines").Elements() {
		number, remark := m.MoveExcerptLine(file, line.Get("Number").Number(), origin)
		line.Get("Number").SetNumber(number)
		if remark != "" {
			line.Put("Annotation", jsonedit.Encode(remark))
		}
	}
	if it.status() != "PASS" {
		origin.Caller = caller
		m.NoteFinding(origin)
	}
	return origin.Path
}
