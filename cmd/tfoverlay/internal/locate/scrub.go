package locate

import (
	"net/url"
	"path/filepath"
	"strings"
)

// Scrub rewrites every path into the copy, as the tool would have given it for the
// real directory.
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

// spellings returns the ways to write the copy's directories, each followed by
// the same for the real one.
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

func withoutParents(p string) string {
	for strings.HasPrefix(p, "../") {
		p = p[len("../"):]
	}
	return p
}

func escape(p string) string { return (&url.URL{Path: p}).EscapedPath() }
