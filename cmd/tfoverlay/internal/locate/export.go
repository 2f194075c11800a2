package locate

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// An export is a copy that the user made and scanned, perhaps in a container. Its path may be
// as short as "view", so it is recognised only at the start of a word.
type export struct {
	spellings *regexp.Regexp    // of its path. The second group is the spelling.
	onDisk    map[string]string // for each spelling, the same of the real directory
}

// OfExport returns a locator for the reports of a tool that scanned the export out, perhaps
// from the directory cwd. Both are real paths.
func OfExport(p *plan.Plan, out, cwd string) *Locator {
	relative := func(to string) string {
		from, _ := filepath.Rel(cwd, to) // On another volume there is no such spelling.
		return filepath.ToSlash(from)
	}
	e := &export{onDisk: map[string]string{}}
	var patterns []string
	for _, pair := range [][2]string{
		{filepath.ToSlash(out), filepath.ToSlash(p.Root)},
		{escape(filepath.ToSlash(out)), escape(filepath.ToSlash(p.Root))},
		{relative(out), relative(p.Root)},
		{withoutParents(relative(out)), withoutParents(relative(p.Root))},
	} {
		// A relative spelling may also be a directory within the export, and then it means that.
		if first, _, _ := strings.Cut(pair[0], "/"); e.onDisk[pair[0]] == "" && pair[0] != "" && p.Dir(first) == nil {
			e.onDisk[pair[0]], patterns = pair[1], append(patterns, regexp.QuoteMeta(pair[0]))
		}
	}
	e.spellings = regexp.MustCompile(`(^|^/|file://|[^\pL\pN./_-]/?|\x1b\[[0-9;]*m)(` + strings.Join(patterns, "|") + `)(/|$)`)
	return &Locator{Plan: p, Copy: out, Dir: ".", Scanned: []string{"."}, From: scanner.FromScan, Trees: []string{"."}, export: e}
}

// cut returns the name of a path that starts with a spelling of the export.
func (e *export) cut(p string) (string, bool) {
	at := e.spellings.FindStringIndex(p)
	if at == nil || at[0] > 0 {
		return "", false
	}
	return path.Clean(p[at[1]:]), true
}

func (e *export) scrub(text string) string {
	return e.spellings.ReplaceAllStringFunc(text, func(match string) string {
		parts := e.spellings.FindStringSubmatch(match)
		switch {
		case parts[3] == "" && !strings.Contains(parts[2], "/"): // It is only a word.
			return match
		case parts[3] != "" && e.onDisk[parts[2]] == ".":
			return parts[1]
		}
		return parts[1] + e.onDisk[parts[2]] + parts[3]
	})
}
