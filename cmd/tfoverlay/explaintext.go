package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
)

// This file lays out the output of explain for people.

// text returns the explanation as a table for each change. Top is the directory that the user named.
func (answer explanation) text(top string, p palette) string {
	var b strings.Builder
	for _, c := range answer.Changes {
		b.WriteString(p.paint(bold, printable(c.Address)))
		if filepath.Clean(c.Dir) != top {
			b.WriteString(" in " + printable(c.Dir))
		}
		b.WriteString("\n" + c.table())
		if r := c.BeatenBy; r != nil {
			remark := p.paint(yellow, "the engine uses no default, since the variable is set at")
			fmt.Fprintf(&b, "  %s %s:%d\n", remark, printable(r.Filename), r.Start.Line)
		}
		if len(c.Lost) > 0 {
			remark := p.paint(yellow, "lost with the replaced block:")
			fmt.Fprintf(&b, "  %s %s\n", remark, printable(strings.Join(c.Lost, ", ")))
		}
	}
	for _, dir := range answer.Unmerged {
		fmt.Fprintf(&b, "%s could not be merged, so what its overrides set is not all shown. Run tfoverlay check.\n", printable(dir))
	}
	return b.String()
}

// table returns a row for each item of a change, with its value, its place and its fate.
func (c explainedChange) table() string {
	items := slices.Concat(c.Used, latestFileFirst(c.Unused))
	if c.Same {
		items[0].Fate = "same"
	}
	var padded strings.Builder // Writing to a Builder cannot fail.
	table := tabwriter.NewWriter(&padded, 0, 0, 3, ' ', 0)
	if len(c.Used) == 0 {
		_, _ = fmt.Fprint(table, "  (not set)\t\t\n")
	}
	for i, value := range shortened(items) {
		at := items[i].Range
		_, _ = fmt.Fprintf(table, "  %s\t%s:%d\t%s\n", value, cell(at.Filename), at.Start.Line, items[i].Fate)
	}
	_ = table.Flush()

	var trimmed strings.Builder
	for line := range strings.Lines(padded.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

// latestFileFirst reverses the order of the files in a list of items. The items of one file keep their order.
func latestFileFirst(items []explainedItem) []explainedItem {
	position := map[string]int{}
	for i, item := range items {
		position[item.Range.Filename] = i
	}
	return slices.SortedStableFunc(slices.Values(items), func(a, b explainedItem) int {
		return cmp.Compare(position[b.Range.Filename], position[a.Range.Filename])
	})
}

// cell makes a text safe for one cell of a table.
func cell(text string) string { return strings.ReplaceAll(printable(text), "\t", " ") }

var lineBreaks = regexp.MustCompile(`\s*\n\s*`)

// shortened returns the values of some items, each on one short line. If two long values start alike,
// each is shown from just before the point where they differ, so that they do not look the same.
func shortened(items []explainedItem) (values []string) {
	const widest, context = 60, 20
	const ellipsis = "..."
	texts := make([][]rune, len(items))
	for i, item := range items {
		texts[i] = []rune(cell(lineBreaks.ReplaceAllString(item.Value, " ")))
	}
	for _, text := range texts {
		if shared := longestSharedStart(text, texts); shared > widest-context {
			text = slices.Concat([]rune(ellipsis), text[shared-context:])
		}
		if len(text) > widest {
			text = slices.Concat(text[:widest-len(ellipsis)], []rune(ellipsis))
		}
		values = append(values, string(text))
	}
	return values
}

// longestSharedStart returns the length of the longest prefix that a text shares with any different text.
func longestSharedStart(text []rune, others [][]rune) (longest int) {
	for _, other := range others {
		if slices.Equal(text, other) {
			continue
		}
		n := 0
		for n < min(len(text), len(other)) && text[n] == other[n] {
			n++
		}
		longest = max(longest, n)
	}
	return longest
}
