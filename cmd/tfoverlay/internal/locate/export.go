package locate

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
)

// An export is a copy of the view that the user made and scanned, perhaps in a container. Its path may be
// as short as "view", so the path is recognised only at the start of a word.
type export struct {
	// spellings matches the export's path. The groups are the text before the path, the path, and any slash after it.
	spellings *regexp.Regexp
	// onDisk maps each spelling of the export's path to the same kind of spelling of the real directory.
	onDisk map[string]string
}

// beforePath matches what may stand before a path: the start of the text, a slash at the start, "file://", a
// character that is not part of a path (with an optional slash), or a colour code.
const beforePath = `(^|^/|file://|[^\pL\pN./_-]/?|\x1b\[[0-9;]*m)`

// OfExport returns a locator for the reports of a tool that scanned the export in the directory out. The tool may
// have run in the directory cwd. Both paths must have their symlinks resolved.
func OfExport(p *plan.Plan, out, cwd string) *Locator {
	relative := func(to string) string {
		from, _ := filepath.Rel(cwd, to) // Rel fails across volumes, and the empty result is skipped below.
		return filepath.ToSlash(from)
	}
	e := &export{onDisk: map[string]string{}}
	spellings := []struct{ ofExport, onDisk string }{
		{filepath.ToSlash(out), filepath.ToSlash(p.Root)},
		{escape(filepath.ToSlash(out)), escape(filepath.ToSlash(p.Root))},
		{relative(out), relative(p.Root)},
		{withoutParents(relative(out)), withoutParents(relative(p.Root))},
	}
	var patterns []string
	for _, s := range spellings {
		if s.ofExport == "" || e.onDisk[s.ofExport] != "" {
			continue
		}
		// If the export "view" itself has a directory "view", then "view/main.tf" means a file in that directory.
		if first, _, _ := strings.Cut(s.ofExport, "/"); p.Dir(first) != nil {
			continue
		}
		e.onDisk[s.ofExport] = s.onDisk
		patterns = append(patterns, regexp.QuoteMeta(s.ofExport))
	}
	e.spellings = regexp.MustCompile(beforePath + `(` + strings.Join(patterns, "|") + `)(/|$)`)
	return &Locator{Plan: p, Copy: out, Dir: ".", Scanned: []string{"."}, From: scanner.FromScan, Trees: []string{"."}, export: e}
}

// cut returns the name in the plan of a path that starts with a spelling of the export. It reports false for any
// other path.
func (e *export) cut(p string) (string, bool) {
	at := e.spellings.FindStringIndex(p)
	if at == nil || at[0] > 0 {
		return "", false
	}
	return path.Clean(p[at[1]:]), true
}

// scrub replaces each spelling of the export's path in a text with that of the real directory.
func (e *export) scrub(text string) string {
	return e.spellings.ReplaceAllStringFunc(text, func(match string) string {
		parts := e.spellings.FindStringSubmatch(match)
		before, spelling, slash := parts[1], parts[2], parts[3]
		switch {
		case slash == "" && !strings.Contains(spelling, "/"): // A bare "view" is an ordinary word, and not a path.
			return match
		case slash != "" && e.onDisk[spelling] == ".": // "view/main.tf" becomes "main.tf", and not "./main.tf".
			return before
		}
		return before + e.onDisk[spelling] + slash
	})
}
