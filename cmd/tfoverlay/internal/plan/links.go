package plan

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/diagnostic"
)

// A link leads to a directory within the root.
type link struct {
	in           *Dir
	name, target string
}

// examine decides what becomes of an entry that is no regular file. A link to a file is
// copied as a file, since some scanners skip links. A link to a directory within the root waits
// for addDirectoryLink. Anything else is omitted.
func (p *Plan) examine(d *Dir, e fs.DirEntry) (isFile bool) {
	name := path.Join(d.Name, e.Name())
	info, err := p.Stat(name)
	target, inside := p.NameOf(p.OnDisk(name))
	resolved := p.OnDisk(target)
	if !inside {
		resolved, _ = p.Patch.RealPath(p.OnDisk(name))
	}
	var loss string
	switch {
	case e.Type()&fs.ModeSymlink == 0:
		loss = "This is not a regular file, and is left out."
	case err != nil || !info.IsDir() && !info.Mode().IsRegular():
		loss = "This link leads to no file or directory, and is left out."
	case inside && info.IsDir():
		d.dirLinks = append(d.dirLinks, link{d, name, target})
		return false
	case inside:
		return true
	case info.IsDir():
		loss = fmt.Sprintf("This link leads out of the root, to %s, and is left out.", resolved)
	default:
		loss = fmt.Sprintf("This link leads out of the root, to %s, and only that one file is copied.", resolved)
		isFile = true
	}
	d.uncopied = append(d.uncopied, leftOut(name, loss))
	if !isFile {
		d.omitted = append(d.omitted, e.Name())
	}
	return isFile
}

// addDirectoryLink keeps a link as a link, so that its files are not scanned twice. But
// a scanner may skip a module that is called through a link, so such a link is copied as a
// directory. That is not done if the copy would be endless, or if a "../" in it would then
// lead elsewhere.
func (p *Plan) addDirectoryLink(l link) error {
	if p.calledThrough[l.name] {
		// A directory that does not resolve to itself is in such a copy already.
		if place, _ := p.pass(l.in.Name); place == l.in.Name && !p.climbedOut[l.target] && !Under(l.target, l.name) {
			return p.addDirectory(l.name, true)
		}
		gap := diagnostic.In(hclmerge.CodeOutsideView, l.name, "A module is called through this link, which some scanners do not follow. Call it by its real path.")
		if p.isProbe || ModuleOnDisk(p.Patch, p.OnDisk(l.target)).Override() == "" {
			gap.Severity = hcl.DiagWarning
		}
		p.gap(gap)
	}
	l.in.Links[path.Base(l.name)] = l.target
	return nil
}

// CopiesALink reports whether the plan has a real copy of a configuration file or a module
// that is behind a link on disk.
func (p *Plan) CopiesALink() bool {
	return slices.ContainsFunc(p.order, func(d *Dir) bool {
		return slices.ContainsFunc(d.Files, func(f *File) bool { return f.IsLink && hclmerge.IsConfig(f.Name) }) ||
			slices.ContainsFunc(d.dirLinks, func(l link) bool { return p.Lists(l.name) })
	})
}

// Under reports whether name is dir, or is below it.
func Under(dir, name string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") }
