package fstest_util

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// Diff returns the differences between two trees, or "" if there are none.
//
// Configuration files are compared by structure. Layout, comments, and the order
// of arguments and top-level blocks do not count; the order of nested blocks of
// one type does. Other files, and those that do not parse,
// are compared byte for byte. A file that cannot be read is a difference.
//
// The text is for people, and may change. Diff parses with hcl and no limits, so
// it is for test data and not for hostile input.
func Diff(want, got fs.FS) string {
	var report strings.Builder
	wanted := outlines(want, "want", &report)
	found := outlines(got, "got", &report)
	all := maps.Clone(wanted)
	maps.Copy(all, found)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		w, isWanted := wanted[name]
		g, isFound := found[name]
		switch {
		case !isFound:
			fmt.Fprintf(&report, "%s is missing\n", name)
		case !isWanted:
			fmt.Fprintf(&report, "%s is not wanted\n", name)
		case !slices.Equal(w, g):
			fmt.Fprintf(&report, "%s (-want +got):\n%s", name, cmp.Diff(w, g))
		}
	}
	return report.String()
}

// outlines returns the outline of every file. Two files count as the same if their outlines have the same
// lines. It writes to report about each file that it cannot read.
func outlines(fsys fs.FS, side string, report *strings.Builder) map[string][]string {
	files := map[string][]string{}
	_ = fs.WalkDir(fsys, ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			files[name], err = outline(fsys, name)
		}
		if err != nil {
			fmt.Fprintf(report, "cannot read %s of %s: %v\n", name, side, err)
		}
		return nil
	})
	return files
}

func outline(fsys fs.FS, name string) ([]string, error) {
	if info, err := fs.Stat(fsys, name); err != nil || !info.Mode().IsRegular() {
		if target, linkErr := fs.ReadLink(fsys, name); linkErr == nil {
			return []string{"a link to " + target}, nil
		}
		return []string{"not a regular file"}, err
	}
	text, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	if hclmerge.IsConfig(path.Base(name)) {
		parse := nativeOutline
		if path.Ext(name) == ".json" {
			parse = jsonOutline
		}
		if lines, ok := parse(text); ok {
			return lines, nil
		}
	}
	return strings.Split(string(text), "\n"), nil
}

// An entry is the lines of one item. Entries are sorted by key, and those with equal keys keep their order.
type entry struct {
	key   string
	lines []string
}

func flatten(entries []entry) (lines []string) {
	slices.SortStableFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	for _, e := range entries {
		lines = append(lines, e.lines...)
	}
	return lines
}

func enclose(opener string, lines []string, closer string) []string {
	for i, line := range lines {
		lines[i] = "  " + line
	}
	return slices.Concat([]string{opener}, lines, []string{closer})
}
