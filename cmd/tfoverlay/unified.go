package main

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// printDiff prints the unified diff between two sets of files. Their names start at the root of the disk.
// Within a directory, the deleted files come last.
func (d differ) printDiff(before, after map[string]string) error {
	names := slices.Sorted(maps.Keys(after))
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, stays := after[name]; !stays {
			names = append(names, name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(path.Dir(a), path.Dir(b)) })
	for _, name := range names {
		relative, _ := filepath.Rel(d.name, name) // Both start at the root of the disk.
		oldLabel, newLabel := "/dev/null", "/dev/null"
		oldText, isInBefore := before[name]
		if isInBefore {
			oldLabel = diffLabel("a/" + filepath.ToSlash(relative))
		}
		newText, isInAfter := after[name]
		if isInAfter {
			newLabel = diffLabel("b/" + filepath.ToSlash(relative))
		}
		text, err := udiff.ToUnified(oldLabel, newLabel, oldText, edits(oldText, newText), udiff.DefaultContextLines)
		if err != nil {
			return err
		}
		if _, err := fmt.Print(paintDiff(text)); err != nil {
			return err
		}
	}
	return nil
}

// edits returns the fewest edits that turn the lines of one text into the lines of another.
//
// Both diff libraries are needed. Only udiff writes the unified format, but its own search gives up after
// about 50 edits, and then shows unchanged lines as changed. Only diffmatchpatch searches without a limit.
func edits(before, after string) (list []udiff.Edit) {
	search := diffmatchpatch.New()
	search.DiffTimeout = 0
	oldLines, newLines, lines := search.DiffLinesToRunes(before, after)
	parts := search.DiffMainRunes(oldLines, newLines, false)
	offset := 0 // in before
	for _, part := range search.DiffCharsToLines(parts, lines) {
		switch part.Type {
		case diffmatchpatch.DiffInsert:
			list = append(list, udiff.Edit{Start: offset, End: offset, New: part.Text})
		case diffmatchpatch.DiffDelete:
			list = append(list, udiff.Edit{Start: offset, End: offset + len(part.Text)})
			offset += len(part.Text)
		case diffmatchpatch.DiffEqual:
			offset += len(part.Text)
		}
	}
	return list
}

// diffLabel writes a file name as patch and git read it.
func diffLabel(name string) string {
	quoted := strconv.Quote(name)
	hasEscapes := quoted != `"`+name+`"`
	if hasEscapes || strings.Contains(name, " ") {
		return quoted
	}
	return name
}

var colourOfDiffLine = map[byte]string{'-': red, '+': green, '@': cyan}

// paintDiff colours the diff of one file and makes it printable, if stdout is a terminal.
func paintDiff(diff string) string {
	const headerLines = 2
	if !reachesTerminal(os.Stdout) {
		return diff
	}
	p := paletteFor(os.Stdout)
	var b strings.Builder
	for i, line := range slices.Collect(strings.Lines(diff)) {
		colour := colourOfDiffLine[line[0]]
		if i < headerLines {
			colour = bold
		}
		line = printable(strings.TrimRight(line, "\r\n"))
		b.WriteString(p.paint(colour, line) + "\n")
	}
	return b.String()
}
