package sarif

import (
	"iter"
	"net/url"
	"path"
	"path/filepath"
	"strings"
)

// baseOf returns the URI that an artifact's is relative to, or "".
func baseOf(artifact, run *value) (base string) {
	const deepest = 16 // The bases could form a cycle.
	for range deepest {
		if artifact = run.get("originalUriBaseIds").get(artifact.get("uriBaseId").text()); artifact == nil {
			break
		}
		base = strings.TrimSuffix(artifact.get("uri").text(), "/") + "/" + base
	}
	return base
}

// find returns the file of the view that a URI names, under a base that may be "".
func (m Mapper) find(uri, base string) (string, bool) {
	// Tools differ in whether they escape a path.
	for _, p := range []string{unescape(uri), uri} {
		for name := range m.readings(filepath.ToSlash(p), unescape(base)) {
			if _, err := m.View.Stat(name); err == nil {
				return name, true
			}
		}
	}
	return "", false
}

// readings yields what a tool may mean by the path p, the likeliest first.
func (m Mapper) readings(p, base string) iter.Seq[string] {
	// Before the export's own name, tflint writes a path from where it ran, and
	// Checkov the same without its "../".
	marker := filepath.Base(filepath.Dir(m.Copy)) + "/" + filepath.Base(m.Copy) + "/"
	return func(yield func(string) bool) {
		if _, name, inCopy := strings.Cut(p, marker); inCopy {
			yield(path.Clean(name))
			return
		}
		dir, inCopy := m.Dir, true
		if base != "" {
			_, dir, inCopy = strings.Cut(base, marker)
		}
		if !inCopy {
			return
		}
		// Told to scan one file, Trivy makes that file the base.
		relative := !path.IsAbs(p) && !strings.HasPrefix(p, "file:")
		if relative && (!yield(path.Join(dir, p)) || path.Base(dir) == p && !yield(path.Clean(dir))) {
			return
		}
		// Trivy puts an installed module's source before its path.
		for strings.Contains(p, "/.terraform/modules/") {
			if _, p, _ = strings.Cut(p, "/"); !yield(path.Join(dir, p)) {
				return
			}
		}
	}
}

func unescape(uri string) string {
	if p, err := url.PathUnescape(uri); err == nil {
		return p
	}
	return uri
}

func escape(p string) string { return (&url.URL{Path: p}).EscapedPath() }

// rename returns uri with another last element, escaped unless the tool is one
// that does not escape.
func rename(uri, name string, run *value) string {
	if !strings.Contains(uri, " ") && run.get("tool").get("driver").get("name").text() != "tflint" {
		name = strings.ReplaceAll(escape(name), ":", "%3A")
	}
	return uri[:strings.LastIndexAny(uri, `/\`)+1] + name
}

// scrub rewrites every path into the export, wherever in the document it is, as
// the tool would have given it for the real directory.
func (m Mapper) scrub(doc *value) {
	marker := filepath.Base(filepath.Dir(m.Copy))
	plain, inURI := m.replacer(func(p string) string { return p }), m.replacer(escape)
	doc.walk(func(v *value) {
		for i := range v.members {
			member := &v.members[i]
			member.key = plain.Replace(member.key)
			text := member.text()
			if !strings.Contains(text, marker) {
				continue
			}
			if strings.HasPrefix(text, "file:") && !strings.Contains(text, " ") {
				text = inURI.Replace(text)
			}
			member.raw = quote(inURI.Replace(plain.Replace(text)))
		}
	})
}

// replacer maps the ways to write the export's directories to the real ones.
func (m Mapper) replacer(spell func(string) string) *strings.Replacer {
	cwd := filepath.Join(m.Root, filepath.FromSlash(m.Dir))
	var pairs []string
	add := func(from, to string) {
		pairs = append(pairs, spell(filepath.ToSlash(from)), spell(filepath.ToSlash(to)))
		if filepath.Separator != '/' {
			pairs = append(pairs, filepath.FromSlash(from), filepath.FromSlash(to))
		}
	}
	// The deepest directory first, so that a relative path is the shortest.
	for dir, up := m.Dir, ""; ; dir, up = path.Dir(dir), up+"../" {
		if twin, err := filepath.Rel(cwd, filepath.Join(m.Copy, filepath.FromSlash(dir))); err == nil {
			twin = filepath.ToSlash(twin)
			add(twin+"/", up)
			add(withoutParents(twin)+"/", up)
		}
		if dir == "." {
			break
		}
	}
	add(m.Copy, m.Root)
	if twin, err := filepath.Rel(cwd, m.Copy); err == nil {
		root, _ := filepath.Rel(cwd, m.Root) // Root holds cwd.
		add(twin, root)
		add(withoutParents(filepath.ToSlash(twin)), root)
	}
	add(filepath.Dir(m.Copy), filepath.Dir(m.Root))
	return strings.NewReplacer(pairs...)
}

func withoutParents(p string) string {
	for strings.HasPrefix(p, "../") {
		p = p[len("../"):]
	}
	return p
}
