package export

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// A link leads to a directory within the root.
type link struct {
	in           *Dir
	name, target string
}

// addLink plans a link to a file as a real file, since Trivy skips linked ones,
// and queues a link to a directory.
func (p *Plan) addLink(d *Dir, name string) {
	resolved, err := filepath.EvalSymlinks(p.OnDisk(name))
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(resolved)
	}
	target, inside := Within(p.Root, resolved)
	switch {
	case err != nil || !info.IsDir() && !info.Mode().IsRegular():
		p.leaveOut(d, Gap{Name: name, Reason: "this link leads to no file or directory, and is left out"})
	case !info.IsDir():
		if !inside && !p.Mirror {
			p.gap(Gap{name, fmt.Sprintf("this link leads out of the root, to %s, and only that one file is copied", resolved), true})
		}
		d.Files = append(d.Files, path.Base(name))
	case !inside:
		p.leaveOut(d, Gap{name, fmt.Sprintf("this link leads out of the root, to %s, and is left out", resolved), true})
	default:
		p.links = append(p.links, link{d, name, target})
		if !p.Mirror {
			p.queue = append(p.queue, target)
		}
	}
}

// addDirectoryLink keeps a link as one, so that its files are not scanned twice.
// But Trivy would skip a module that is called through it, so then it is copied,
// unless the copy would be endless or its "../" would lead elsewhere.
func (p *Plan) addDirectoryLink(l link) error {
	if p.calledThrough[l.name] {
		// A directory that does not resolve to itself is in such a copy already.
		if place, _ := p.pass(l.in.Name); place == l.in.Name && !p.climbedOut[l.target] && !Under(l.target, l.name) {
			return p.addTree(l.name)
		}
		p.gap(Gap{Name: l.name, Reason: "a module is called through this link, which Trivy will not follow; call it by its real path"})
	}
	if l.in.Links == nil {
		l.in.Links = map[string]string{}
	}
	l.in.Links[path.Base(l.name)] = l.target
	return nil
}

// Under reports whether name is dir, or is below it.
func Under(dir, name string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") }
