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

// printDiff prints the unified diff between two sets of files, by their names on the whole disk.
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
		labels := [2]string{"/dev/null", "/dev/null"}
		for i, side := range []map[string]string{before, after} {
			if _, ok := side[name]; ok {
				labels[i] = diffLabel("ab"[i:i+1] + "/" + filepath.ToSlash(relative))
			}
		}
		text, err := udiff.ToUnified(labels[0], labels[1], before[name], edits(before[name], after[name]), udiff.DefaultContextLines)
		if err == nil {
			_, err = fmt.Print(paintDiff(text))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// edits returns the fewest that turn the lines of one text into those of another. Package udiff has
// a search of its own, but that gives up after about 50 edits.
func edits(before, after string) (list []udiff.Edit) {
	search := diffmatchpatch.New()
	search.DiffTimeout = 0
	a, b, lines := search.DiffLinesToRunes(before, after)
	at := 0
	for _, part := range search.DiffCharsToLines(search.DiffMainRunes(a, b, false), lines) {
		switch part.Type {
		case diffmatchpatch.DiffInsert:
			list = append(list, udiff.Edit{Start: at, End: at, New: part.Text})
			continue
		case diffmatchpatch.DiffDelete:
			list = append(list, udiff.Edit{Start: at, End: at + len(part.Text)})
		}
		at += len(part.Text)
	}
	return list
}

// diffLabel writes a file name as patch and git read it.
func diffLabel(name string) string {
	if quoted := strconv.Quote(name); quoted != `"`+name+`"` || strings.Contains(name, " ") {
		return quoted
	}
	return name
}

func paintDiff(diff string) string {
	if !reachesTerminal(os.Stdout) {
		return diff
	}
	var b strings.Builder
	for i, line := range slices.Collect(strings.Lines(diff)) {
		colour := map[byte]string{'-': red, '+': green, '@': cyan}[line[0]]
		if i < 2 {
			colour = bold
		}
		b.WriteString(paletteFor(os.Stdout).paint(colour, printable(strings.TrimRight(line, "\r\n"))) + "\n")
	}
	return b.String()
}
