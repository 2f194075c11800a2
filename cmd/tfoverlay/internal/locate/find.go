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
	start string // the directory that the path starts at, or "" if it leads into the copy by itself
}

// find returns the files that a tool may mean by the path of a place.
func (l *Locator) find(at Reported) []match {
	p := filepath.ToSlash(at.Path)
	if _, file := path.Split(p); !hclmerge.IsConfig(file) && !l.AnyFile {
		return nil
	}
	if name, ok := l.inCopy(p); ok {
		if name, ok = l.file(name); ok {
			return []match{{name: name}}
		}
		return nil
	}
	tiers := l.starts(at)
	for {
		for _, starts := range tiers {
			if matches := l.filesIn(p, starts); matches != nil {
				return l.quoted(matches, at)
			}
		}
		// A scanner may put an installed module's source before its path.
		source, rest, _ := strings.Cut(p, "/")
		if !strings.Contains(p, "/"+names.ModulesDir+"/") || strings.ContainsAny(source, " \t") {
			break
		}
		p = rest
	}
	if l.export != nil {
		return l.quoted(l.bySuffix(p), at)
	}
	return nil
}

// NameOfMissing returns the name that a reported path would have as a file of the plan. A linter may
// report files that a module lacks. It reports false if even the directory is unknown, and then names a file
// in the directory where the tool started.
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

// starts returns the directories that the path of a place may start at, in tiers. A later
// tier counts only if the path leads to no file from an earlier one.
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
	switch from := cmp.Or(at.From, l.From); {
	case from == scanner.FromStartOrAbove:
		return append(tiers, slices.Concat(here, above), l.Scanned)
	case from == scanner.FromScan && l.From != scanner.Unknown:
		return append(tiers, l.Scanned, here)
	}
	return append(tiers, here, l.Scanned)
}

// filesIn returns the files that a path leads to from some directories. The path is
// relative even if it starts with a slash, as some scanners' paths do.
func (l *Locator) filesIn(p string, starts []string) (matches []match) {
	for _, start := range starts {
		name, ok := l.file(path.Join(start, "./"+p))
		if ok && l.canClimb(start, p) && !slices.ContainsFunc(matches, func(m match) bool { return m.name == name }) {
			matches = append(matches, match{name, start})
		}
	}
	return matches
}

// canClimb reports whether each ".." in a path leaves a directory that exists. Otherwise it
// would cancel any text before it, and "File: /../main.tf" would pass for "main.tf".
func (l *Locator) canClimb(start, p string) bool {
	for end := strings.LastIndex(p, "/../"); end > 0; end = strings.LastIndex(p[:end], "/../") {
		if info, err := fs.Stat(l.Plan.Disk, path.Join(start, "./"+p[:end])); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}

// file returns the file of the plan that a name leads to, through any linked directory.
func (l *Locator) file(name string) (string, bool) {
	if dir := path.Dir(name); !l.Plan.Lists(dir) && l.endingIn(path.Base(name)) != nil {
		resolved, known := l.realDirs.Load(dir)
		if !known {
			resolved, _ = l.Plan.NameOf(l.Plan.OnDisk(dir))
			l.realDirs.Store(dir, resolved)
		}
		name = path.Join(resolved.(string), path.Base(name))
	}
	if l.Plan.File(name) == nil && l.index() != nil {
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

// quoted returns those of several matches that have the snippet of a place at its first
// line. If none has, it returns them all.
func (l *Locator) quoted(matches []match, at Reported) []match {
	if len(matches) < 2 || at.Snippet == "" {
		return matches
	}
	first, _, _ := strings.Cut(at.Snippet, "\n")
	fitting := slices.DeleteFunc(slices.Clone(matches), func(m match) bool {
		lines := bytes.SplitN(l.Plan.File(m.name).Text, []byte("\n"), max(at.Start.Line, 0)+1)
		return at.Start.Line < 1 || at.Start.Line > len(lines) || string(bytes.TrimSpace(lines[at.Start.Line-1])) != strings.TrimSpace(first)
	})
	if len(fitting) == 0 {
		return matches
	}
	return fitting
}

// bySuffix returns the file whose name is the longest end of a path, or else the files
// whose names end in the path.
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
func (l *Locator) endingIn(p string) []string { return l.index()[path.Clean("./"+filepath.ToSlash(p))] }

// index returns the names of the configuration files by each of their ends, and fills in unescaped.
func (l *Locator) index() map[string][]string {
	l.tailsOnce.Do(func() {
		l.tails, l.unescaped = map[string][]string{}, map[string]string{}
		for name, f := range l.Plan.Files {
			l.unescaped[Unescape(name)] = name
			for tail, more := name, hclmerge.IsConfig(f.Name); more; _, tail, more = strings.Cut(tail, "/") {
				l.tails[tail] = append(l.tails[tail], name)
			}
		}
	})
	return l.tails
}

// inCopy returns the name of a path that leads into the copy. The path may lack its first slash.
func (l *Locator) inCopy(p string) (string, bool) {
	if l.export != nil {
		return l.export.cut(filepath.ToSlash(p))
	}
	_, name, found := strings.Cut(filepath.ToSlash(p)+"/", l.parent()+"/"+filepath.Base(l.Copy)+"/")
	return path.Clean(name), found
}

func (l *Locator) parent() string { return filepath.Base(filepath.Dir(l.Copy)) }
