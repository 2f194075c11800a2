package cause

import (
	"sort"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge/internal/tree"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/source"
)

// pick returns the smallest item that holds a range. If no item holds the whole range,
// pick returns each top-level block that the range touches. A range without positions
// means the whole file.
func (m *module) pick(at hcl.Range) []*item {
	f := m.files[at.Filename]
	if f == nil {
		return nil
	}
	if at.Start == (hcl.Pos{}) && at.End == (hcl.Pos{}) {
		return f.items
	}
	span, ok := f.Locate(at)
	if !ok {
		return nil
	}
	items := touching(f.items, span)
	for len(items) == 1 && !items[0].isUnused() && isInside(span, items[0]) {
		inner := touching(items[0].children(), span)
		if len(inner) != 1 {
			break
		}
		items = inner
	}
	return items
}

// isInside reports whether a span is between the braces of a block.
func isInside(span source.Span, block *item) bool {
	return block.Form == tree.Block && block.Value.Start < span.Start && span.End < block.Value.End
}

// touching returns the items that share a byte with a span. An empty span stands
// for the byte after it.
func touching(items []*item, span source.Span) []*item {
	first := sort.Search(len(items), func(i int) bool { return items[i].Value.End > span.Start })
	rest := items[first:]
	end := max(span.End, span.Start+1)
	n := sort.Search(len(rest), func(i int) bool { return rest[i].Header.Start >= end })
	return rest[:n:n]
}

// usedAt returns the items of the text that a change lists as used.
func (m *module) usedAt(r hcl.Range) []*item {
	f := m.files[r.Filename]
	if f == nil {
		return nil
	}
	span := f.Span(r.Start.Byte, r.End.Byte)
	items := touching(f.items, span)
	for len(items) == 1 && isInside(span, items[0]) {
		items = touching(items[0].children(), span)
	}
	return items
}
