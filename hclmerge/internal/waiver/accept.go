package waiver

import (
	"bytes"
	"regexp"
	"slices"
	"sort"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/skim"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// This file reads the comments that accept one of tfoverlay's own warnings. They are
// not among the markers of the scanners, so the merge treats them as any other comment.

const acceptPrefix = "tfoverlay:ignore:"

var acceptMarker = regexp.MustCompile(`\b` + acceptPrefix + `([\w-]+)`)

// Accepted says where in one file each code is accepted. The spans of a code are in
// order, and do not overlap.
type Accepted map[string][]source.Span

// AcceptedIn returns what the comments of a file accept. JSON has no comments.
//
// A comment covers an item if it is right above the item, or on the item's first line. A
// comment that stands apart from every item covers only the gap between the two items around
// it. Such a comment can accept a warning about a waiver at the top of a file.
func AcceptedIn(f *source.File) Accepted {
	if f.JSON() || !bytes.Contains(f.Text, []byte(acceptPrefix)) {
		return nil
	}
	lacksMarker := func(c source.Span) bool { return !acceptMarker.Match(c.Bytes()) }
	comments := slices.DeleteFunc(skim.Comments(f.All()), lacksMarker)
	items, _ := tree.TopLevel(f, nil) // If there is a syntax error, the items before it are enough.
	accepted := Accepted{}
	accepted.addBody(f.All(), items, comments)
	return accepted
}

// Has reports whether a warning that starts at an offset is accepted.
func (a Accepted) Has(code string, offset int) bool {
	spans := a[code]
	i := sort.Search(len(spans), func(i int) bool { return spans[i].End > offset })
	return i < len(spans) && spans[i].Start <= offset
}

// addBody adds the comments in a file or a block, whose items are given.
func (a Accepted) addBody(body source.Span, items []*tree.Node, comments []source.Span) {
	gapStart := body.Start
	for _, item := range items {
		var inGap, inItem []source.Span
		inGap, comments = splitAt(comments, item.Lines.Start)
		inItem, comments = splitAt(comments, item.Lines.End)
		a.add(body.File.Span(gapStart, item.Lines.Start), inGap...)
		a.addItem(item, inItem)
		gapStart = item.Lines.End
	}
	a.add(body.File.Span(gapStart, body.End), comments...)
}

// addItem adds the comments in the lines of an item.
func (a Accepted) addItem(item *tree.Node, comments []source.Span) {
	if len(comments) == 0 {
		return
	}
	fromHeader := item.File().Span(item.Header.Start, item.Lines.End)
	firstLine, _, _ := bytes.Cut(fromHeader.Bytes(), []byte("\n"))
	onItem, rest := splitAt(comments, item.Header.Start+len(firstLine))
	inside, after := splitAt(rest, item.Value.End)
	a.add(item.Lines, onItem...)
	if item.Form == tree.Block && len(inside) > 0 {
		items, _ := item.Items()
		a.addBody(item.Inside(), items, inside)
	}
	// A comment after the closing bracket covers only the rest of that line, where
	// a scanner's waiver may stand.
	a.add(item.File().Span(item.Value.End-1, item.Lines.End), after...)
}

// add accepts, within reach, each code that the comments name. Calls must come in the order
// of the file, and the call for a block must come before the calls for its items.
func (a Accepted) add(reach source.Span, comments ...source.Span) {
	for _, c := range comments {
		for _, match := range acceptMarker.FindAllSubmatch(c.Bytes(), -1) {
			if code := string(match[1]); !a.Has(code, reach.Start) {
				a[code] = append(a[code], reach)
			}
		}
	}
}

// splitAt divides comments into those that start before an offset, and the rest.
func splitAt(comments []source.Span, offset int) (before, rest []source.Span) {
	i := sort.Search(len(comments), func(i int) bool { return comments[i].Start >= offset })
	return comments[:i], comments[i:]
}
