package report

import (
	"net/url"
	"path"
	"path/filepath"
	"strings"
)

// scrub rewrites every path into the copy, as the tool would have given it for
// the real directory.
func (m *Mapper) scrub(text string) string {
	if !strings.Contains(text, filepath.Base(filepath.Dir(m.Copy))) {
		return text
	}
	m.once.Do(func() { m.scrubber = strings.NewReplacer(m.spellings()...) })
	return m.scrubber.Replace(text)
}

// spellings returns the ways to write the copy's directories, each followed by
// the same for the real one.
func (m *Mapper) spellings() (pairs []string) {
	add := func(from, to string) {
		from, to = filepath.ToSlash(from), filepath.ToSlash(to)
		if strings.HasPrefix(from, "/") {
			pairs = append(pairs, "file://"+escape(from), "file://"+escape(to))
		}
		pairs = append(pairs, from, to, escape(from), escape(to), filepath.FromSlash(from), filepath.FromSlash(to))
	}
	root := strings.TrimSuffix(m.Root, string(filepath.Separator))
	add(m.Copy+"/", root+"/")
	add(m.Copy, m.Root)
	// The deepest directory first, so that a relative path is the shortest.
	cwd := m.onDisk(m.Dir)
	for dir, up := m.Dir, ""; ; dir, up = path.Dir(dir), up+"../" {
		if twin, err := filepath.Rel(cwd, filepath.Join(m.Copy, filepath.FromSlash(dir))); err == nil {
			twin = filepath.ToSlash(twin)
			for _, from := range []string{twin, withoutParents(twin)} {
				add(from+"/", up)
				if dir == "." {
					add(from, path.Clean(up))
				}
			}
		}
		if dir == "." {
			break
		}
	}
	add(withoutParents(strings.TrimPrefix(filepath.ToSlash(m.Copy), "/"))+"/", strings.TrimPrefix(filepath.ToSlash(root)+"/", "/"))
	add(filepath.Dir(m.Copy), filepath.Dir(m.Root))
	return pairs
}

func withoutParents(p string) string {
	for strings.HasPrefix(p, "../") {
		p = p[len("../"):]
	}
	return p
}

func escape(p string) string { return (&url.URL{Path: p}).EscapedPath() }

func unescape(uri string) string {
	if p, err := url.PathUnescape(uri); err == nil {
		return p
	}
	return uri
}
