package trivy

import (
	"slices"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// JSONFormats implements [report.JSONReporter].
func (Scanner) JSONFormats() []report.JSONFormat {
	return []report.JSONFormat{{Has: []string{"SchemaVersion", "ArtifactName"}, Map: mapReport}}
}

// listsWithLines are the lists of a result whose items have lines.
var listsWithLines = []string{"Misconfigurations", "Secrets"}

// A resultKey tells apart the results of a report. Each result has the findings of one kind in one file.
type resultKey struct{ target, class, kind string }

func keyOf(result *jsonedit.Node, target string) resultKey {
	return resultKey{target, result.Get("Class").Text(), result.Get("Type").Text()}
}

// A stray is an item that has been taken out of its result, since its origin is in another file.
type stray struct {
	item   *jsonedit.Node
	from   *jsonedit.Node // the result that had the item
	list   string         // the list that had the item, which is one of listsWithLines
	target string         // the path of the item's origin
}

// A regrouping maps the results of a report, and moves each item to the result for the file of its origin.
type regrouping struct {
	*report.Mapper
	results []*jsonedit.Node
	byKey   map[resultKey]*jsonedit.Node
	strays  []stray
}

func mapReport(m *report.Mapper, root *jsonedit.Node) {
	r := regrouping{Mapper: m, results: root.Get("Results").Elements(), byKey: map[resultKey]*jsonedit.Node{}}
	for _, result := range r.results {
		if !isMadeUp(result.Get("Type").Text()) {
			r.mapResult(result, root.Get("ArtifactName").Text())
		}
	}
	hasLost := map[*jsonedit.Node]bool{}
	for _, s := range r.strays {
		r.adopt(s)
		hasLost[s.from] = true
	}
	isEmptied := func(result *jsonedit.Node) bool { return hasLost[result] && isEmpty(result) }
	root.Get("Results").SetElements(slices.DeleteFunc(r.results, isEmptied))
}

// mapResult maps the result for one file of the directory that was scanned.
func (r *regrouping) mapResult(result *jsonedit.Node, scanned string) {
	file := locate.Reported{Path: result.Get("Target").Text(), Base: scanned, From: scanner.FromScan}
	own, _ := r.Locate(file)
	result.Get("Target").SetText(own.Path)
	key := keyOf(result, own.Path)
	if r.byKey[key] == nil {
		r.byKey[key] = result
	}
	for _, list := range listsWithLines {
		result.Get(list).ReplaceEach(func(element *jsonedit.Node) []*jsonedit.Node {
			target := item{element}.moveToDisk(r.Mapper, file)
			// Two files of the view may stand for the same file on disk. Only the first result keeps its items.
			belongsHere := target == own.Path && r.byKey[key] == result
			if target == "" || belongsHere {
				return []*jsonedit.Node{element}
			}
			r.strays = append(r.strays, stray{item: element.Pack(), from: result, list: list, target: target})
			return nil
		})
	}
}

// adopt adds a stray item to the result for its target, and creates that result if there is none.
func (r *regrouping) adopt(s stray) {
	key := keyOf(s.from, s.target)
	to := r.byKey[key]
	if to == nil {
		to = s.from.Without(listsWithLines...)
		to.Get("Target").SetText(s.target)
		to.Get("MisconfSummary", "Successes").SetNumber(0)
		to.Get("MisconfSummary", "Failures").SetNumber(0)
		r.byKey[key] = to
		r.results = append(r.results, to)
	}
	to.Push(s.list, s.item)
	status := item{s.item.Clone()}.status() // The item itself stays packed, which takes less memory.
	addToSummary(s.from, status, -1)
	addToSummary(to, status, 1)
}

// addToSummary changes a result's count of the items that have a status.
func addToSummary(result *jsonedit.Node, status string, change int) {
	var count *jsonedit.Node
	switch status {
	case "FAIL":
		count = result.Get("MisconfSummary", "Failures")
	case "PASS":
		count = result.Get("MisconfSummary", "Successes")
	default:
		return
	}
	count.SetNumber(count.Number() + change)
}

func isEmpty(result *jsonedit.Node) bool {
	hasItems := func(list string) bool { return !result.Get(list).IsEmpty() }
	return !slices.ContainsFunc(listsWithLines, hasItems) && result.Get("MisconfSummary", "Successes").Number() == 0
}
