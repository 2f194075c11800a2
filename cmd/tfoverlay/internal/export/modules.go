package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// Manifest is the file in which the engines list the modules that they install.
const Manifest = "modules.json"

// followModules queues the local and installed modules of some directories.
func (p *Plan) followModules(dirs []*Dir) {
	sources := make([][]source, len(dirs))
	_ = inParallel(dirs, func(i int, d *Dir) error {
		sources[i] = p.sourcesIn(d)
		return nil // What cannot be read is reported when it is copied.
	})
	for i, d := range dirs {
		for _, s := range sources[i] {
			p.follow(d, s)
		}
		if p.Mirror && slices.ContainsFunc(d.Files, hclmerge.IsConfig) {
			p.followInstalled(d)
		}
	}
}

// A source is that of a module call in a file.
type source struct {
	file string
	hclmerge.Call
}

func (p *Plan) sourcesIn(d *Dir) (sources []source) {
	var buffer bytes.Buffer
	for _, file := range d.Files {
		if !hclmerge.IsConfig(file) {
			continue
		}
		text := p.textOf(d, file, &buffer)
		for _, call := range hclmerge.Calls(file, text) {
			sources = append(sources, source{path.Join(d.Name, p.nameOnDisk(d, file, call)), call})
		}
	}
	return sources
}

// textOf returns a configuration file, or as much of it as can be read.
func (p *Plan) textOf(d *Dir, file string, buffer *bytes.Buffer) []byte {
	const most = 64 << 20 // Calls reads no larger file.
	if d.Merged() {
		text, _ := p.View.ReadFile(path.Join(d.Name, file)) // The merge has to read it anyway.
		return text
	}
	buffer.Reset()
	if f, err := p.open(d, file); err == nil {
		_, _ = buffer.ReadFrom(io.LimitReader(f, most+1))
		_ = f.Close()
	}
	return buffer.Bytes()
}

// nameOnDisk returns the file that a call's source is written in.
func (p *Plan) nameOnDisk(d *Dir, file string, call hclmerge.Call) string {
	if !d.Merged() {
		return file
	}
	call.SourceRange.Filename = path.Join(d.Name, file)
	if origin, err := p.View.Origin(call.SourceRange); err == nil {
		return path.Base(origin.Filename)
	}
	return file
}

var localSource = regexp.MustCompile(`^\.\.?([/\\]|$)`)

func (p *Plan) follow(d *Dir, s source) {
	name := path.Join(d.Name, strings.ReplaceAll(s.Source, `\`, "/"))
	switch {
	case p.Mirror && s.Source == "":
		p.gap(Gap{Name: s.file, Reason: fmt.Sprintf("the source of the module %q is not a plain string, so if it is outside the current directory it is read unmerged", s.Name)})
	case filepath.IsAbs(s.Source):
		p.gap(Gap{Name: s.file, Reason: fmt.Sprintf("the source %q is absolute, so a scanner reads it on disk, unmerged; make it relative", s.Source)})
	case !localSource.MatchString(s.Source):
	case name == ".." || strings.HasPrefix(name, "../"):
		p.gap(Gap{s.file, fmt.Sprintf("the source %q is outside the root, so a scanner will not see it", s.Source), !p.Mirror})
	default:
		p.queue, d.calls = append(p.queue, name), append(d.calls, name)
		for dir := name; dir != "."; dir = path.Dir(dir) {
			p.calledThrough[dir] = true
		}
		for dir := d.Name; !Under(dir, name); dir = path.Dir(dir) {
			p.climbedOut[dir] = true
		}
	}
}

// followInstalled queues the modules that the engine has installed for d.
func (p *Plan) followInstalled(d *Dir) {
	nameOf := func(dir string) (string, bool) {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(p.OnDisk(d.Name), dir)
		}
		return Within(p.Root, dir)
	}
	modules, inside := nameOf(filepath.Join(cmp.Or(p.DataDir, ".terraform"), "modules"))
	file := p.OnDisk(path.Join(modules, Manifest))
	if info, err := os.Stat(file); !inside || err != nil || !info.Mode().IsRegular() {
		return
	}
	text, _ := os.ReadFile(file) // If it cannot be read, copying it says so.
	p.queue, d.installed = append(p.queue, modules), append(d.installed, modules)
	var manifest struct{ Modules []struct{ Dir string } }
	_ = json.Unmarshal(text, &manifest) // If it is broken, the view has a diagnostic.
	for _, m := range manifest.Modules {
		if name, inside := nameOf(m.Dir); inside && m.Dir != "" && name != d.Name {
			p.queue, d.installed = append(p.queue, name), append(d.installed, name)
		}
	}
}

// Reach returns the trees that a scan of some directories reads: own has those
// and the local modules that they call, and foreign the hidden directories and
// installed modules within. No tree is within another but through a hidden one.
// It only reads the plan, so it may run while that is copied.
func (p *Plan) Reach(names ...string) (own, foreign []string) {
	seen := map[string]bool{}
	var calls, others []string
	var visit func(d *Dir)
	visit = func(d *Dir) {
		if d == nil || seen[d.Name] {
			return
		}
		seen[d.Name], calls, others = true, append(calls, d.calls...), append(others, d.installed...)
		for _, name := range d.subdirs {
			if strings.HasPrefix(path.Base(name), ".") {
				others = append(others, name)
			} else {
				visit(p.dirs[name])
			}
		}
	}
	take := func(queue *[]string) (trees []string) {
		for len(*queue) > 0 {
			name, inside := p.NameOf(p.OnDisk((*queue)[0]))
			*queue = (*queue)[1:]
			if d := p.dirs[name]; inside && d != nil && d.whole && !seen[name] {
				trees = append(trees, name)
				visit(d)
			}
		}
		return trees
	}
	calls = slices.Clone(names)
	own = take(&calls)
	return own, take(&others)
}
