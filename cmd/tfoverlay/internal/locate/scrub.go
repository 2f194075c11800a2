package locate

import (
	"net/url"
	"path/filepath"
	"strings"
)

// Scrub replaces each path into the copy with the path that the tool would have given for the real directory.
func (l *Locator) Scrub(text string) string {
	if l.export != nil {
		return l.export.scrub(text)
	}
	if !strings.Contains(text, l.parent()) {
		return text
	}
	l.scrubberOnce.Do(func() { l.scrubber = strings.NewReplacer(l.spellings()...) })
	return l.scrubber.Replace(text)
}

// spellings returns the arguments for [strings.NewReplacer]: each way to write the copy's path, followed by the
// real directory's path written in the same way.
func (l *Locator) spellings() (pairs []string) {
	add := func(from, to string) {
		from, to = filepath.ToSlash(from), filepath.ToSlash(to)
		if strings.HasPrefix(from, "/") {
			pairs = append(pairs, "file://"+escape(from), "file://"+escape(to))
		}
		pairs = append(pairs, from, to, escape(from), escape(to), filepath.FromSlash(from), filepath.FromSlash(to))
	}
	root := strings.TrimSuffix(l.Plan.Root, string(filepath.Separator))
	add(l.Copy+"/", root+"/")
	add(l.Copy, l.Plan.Root)
	// A scanner may leave out the first slash.
	add(l.Copy[1:]+"/", strings.TrimPrefix(root+"/", "/"))
	return pairs
}

// withoutParents removes each leading "../" from a path.
func withoutParents(p string) string {
	for strings.HasPrefix(p, "../") {
		p = p[len("../"):]
	}
	return p
}

// escape returns a path as it is written in a URI.
func escape(p string) string { return (&url.URL{Path: p}).EscapedPath() }
