package locate

import (
	"bytes"
	"cmp"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// A match is a file of the plan that a reported path may mean.
type match struct {
	name  string
	start string // the directory that the path is relative to, or "" if the path needed no directory to start at
}

// find returns the files that a tool may mean by the path of a place.
func (l *Locator) find(at Reported) []match {
	p := filepath.ToSlash(at.Path)
	if _, file := path.Split(p); !hclmerge.IsConfig(file) && !l.AnyFile {
		return nil
	}
	if name, ok := l.inCopy(p); ok {
		if file, ok := l.file(name); ok {
			return []match{{name: file}}
		}
		return nil
	}
	tiers := l.starts(at)
	for {
		for _, starts := range tiers {
			if matches := l.filesIn(p, starts); matches != nil {
				return l.narrowBySnippet(matches, at)
			}
		}
		// A scanner may put an installed module's source address before its path. Drop one leading element at a
		// time, and try again.
		source, rest, _ := strings.Cut(p, "/")
		if !strings.Contains(p, "/"+names.ModulesDir+"/") || strings.ContainsAny(source, " \t") {
			break
		}
		p = rest
	}
	if l.export != nil {
		return l.narrowBySnippet(l.bySuffix(p), at)
	}
	return nil
}

// NameOfMissing returns the name that a reported path would have as a file of the plan. A linter may report a file
// that a module lacks. If even the directory is unknown, NameOfMissing reports false, and returns a name in the
// directory where the tool started.
func (l *Locator) NameOfMissing(reported string) (string, bool) {
	p := filepath.ToSlash(reported)
	if name, ok := l.inCopy(p); ok {
		return name, true
	}
	for _, start := range slices.Concat(l.starts(Reported{})...) {
		if name := path.Join(start, "./"+p); l.Plan.Dir(path.Dir(name)) != nil {
			return name, true
		}
	}
	return path.Join(l.Dir, path.Base(p)), false
}

// starts returns the directories that the path of a place may be relative to, in tiers. A later tier counts only
// if the path leads to no file from any earlier tier.
func (l *Locator) starts(at Reported) (tiers [][]string) {
	if at.start != "" {
		return [][]string{{at.start}}
	}
	if at.Base != "" {
		base, ok := l.inCopy(at.Base)
		if !ok {
			base = path.Join(l.Dir, filepath.ToSlash(at.Base))
		}
		if l.Plan.File(base) != nil {
			base = path.Dir(base) // Told to scan one file, a scanner may make that file the base.
		}
		tiers = append(tiers, []string{base})
	}
	here := []string{l.Dir}
	if l.From == scanner.Unknown {
		here = append(here, l.Scanned...)
	}
	var above []string
	for dir := l.Dir; dir != "."; dir = path.Dir(dir) {
		above = append(above, path.Dir(dir))
	}
	from := cmp.Or(at.From, l.From)
	switch {
	case from == scanner.FromStartOrAbove:
		return append(tiers, slices.Concat(here, above), l.Scanned)
	case from == scanner.FromScan && l.From != scanner.Unknown:
		return append(tiers, l.Scanned, here)
	}
	return append(tiers, here, l.Scanned)
}

// filesIn returns the files that a path leads to from the given directories. The path is taken as relative even if
// it starts with a slash, because some scanners write "/main.tf" for "main.tf".
func (l *Locator) filesIn(p string, starts []string) (matches []match) {
	for _, start := range starts {
		name, ok := l.file(path.Join(start, "./"+p))
		if ok && l.canClimb(start, p) && !slices.ContainsFunc(matches, func(m match) bool { return m.name == name }) {
			matches = append(matches, match{name, start})
		}
	}
	return matches
}

// canClimb reports whether each ".." in a path follows a directory that exists. Without this check, ".." would
// cancel any text before it, and "File: /../main.tf" would pass for "main.tf".
func (l *Locator) canClimb(start, p string) bool {
	for end := strings.LastIndex(p, "/../"); end > 0; end = strings.LastIndex(p[:end], "/../") {
		if info, err := fs.Stat(l.Plan.Disk, path.Join(start, "./"+p[:end])); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}

// file returns the file of the plan that a name leads to. It follows symlinks to directories, and ignores
// differences in URI escaping.
func (l *Locator) file(name string) (string, bool) {
	if dir := path.Dir(name); !l.Plan.Lists(dir) && l.endingIn(path.Base(name)) != nil {
		resolved, known := l.realDirs.Load(dir)
		if !known {
			resolved, _ = l.Plan.NameOf(l.Plan.OnDisk(dir))
			l.realDirs.Store(dir, resolved)
		}
		name = path.Join(resolved.(string), path.Base(name))
	}
	if l.Plan.File(name) == nil {
		l.indexOnce.Do(l.buildIndex)
		name = cmp.Or(l.unescaped[Unescape(name)], name)
	}
	return name, l.Plan.File(name) != nil
}

// Unescape returns the path that a URI spells, or the URI if it is malformed.
func Unescape(uri string) string {
	if p, err := url.PathUnescape(uri); err == nil {
		return p
	}
	return uri
}

// narrowBySnippet returns the matches whose file has the reported snippet at the reported line. If no file
// does, it returns all the matches.
func (l *Locator) narrowBySnippet(matches []match, at Reported) []match {
	if len(matches) < 2 || at.Snippet == "" {
		return matches
	}
	first, _, _ := strings.Cut(at.Snippet, "\n")
	var fitting []match
	for _, m := range matches {
		if hasLine(l.Plan.File(m.name).Text, at.Start.Line, first) {
			fitting = append(fitting, m)
		}
	}
	if len(fitting) == 0 {
		return matches
	}
	return fitting
}

// hasLine reports whether the line of text with the given number is want, apart from surrounding white space.
func hasLine(text []byte, number int, want string) bool {
	if number < 1 {
		return false
	}
	lines := bytes.SplitN(text, []byte("\n"), number+1)
	return number <= len(lines) && string(bytes.TrimSpace(lines[number-1])) == strings.TrimSpace(want)
}

// bySuffix matches a path whose starting directory is unknown, as in a report from a container. It returns the
// file whose name is the longest suffix of the path: "/src/app/main.tf" finds "app/main.tf". If there is no such
// file, it returns the files whose names end in the path: "main.tf" also finds "app/main.tf".
func (l *Locator) bySuffix(p string) (matches []match) {
	for rest, more := path.Clean("/"+p), true; more; _, rest, more = strings.Cut(rest, "/") {
		if l.Plan.File(rest) != nil {
			return []match{{name: rest}}
		}
	}
	for _, name := range l.endingIn(p) {
		matches = append(matches, match{name: name})
	}
	return matches
}

// endingIn returns the configuration files of the plan whose names end in a path.
func (l *Locator) endingIn(p string) []string {
	l.indexOnce.Do(l.buildIndex)
	return l.tails[path.Clean("./"+filepath.ToSlash(p))]
}

// buildIndex fills in l.tails and l.unescaped.
func (l *Locator) buildIndex() {
	l.tails = map[string][]string{}
	l.unescaped = map[string]string{}
	for name, f := range l.Plan.Files {
		l.unescaped[Unescape(name)] = name
		if !hclmerge.IsConfig(f.Name) {
			continue
		}
		for tail, more := name, true; more; _, tail, more = strings.Cut(tail, "/") {
			l.tails[tail] = append(l.tails[tail], name)
		}
	}
}

// inCopy returns the name in the plan of a path that leads into the copy, and reports false for any other path.
// The path may lack its first slash.
func (l *Locator) inCopy(p string) (string, bool) {
	if l.export != nil {
		return l.export.cut(filepath.ToSlash(p))
	}
	_, name, found := strings.Cut(filepath.ToSlash(p)+"/", l.parent()+"/"+filepath.Base(l.Copy)+"/")
	return path.Clean(name), found
}

// parent returns the base name of the copy's parent directory. Only a path into the copy contains this name.
func (l *Locator) parent() string { return filepath.Base(filepath.Dir(l.Copy)) }
