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

// A link is a symlink to a directory within the root.
type link struct {
	in           *Dir // the directory that holds the symlink
	name, target string
}

// recordIrregular records in d what becomes of an entry that is not a regular file. A symlink to a file
// is copied as a file, because some scanners skip symlinks. The result is then true, and the caller adds
// the file. A symlink to a directory within the root waits for addDirectoryLink. Anything else is omitted.
func (p *Plan) recordIrregular(d *Dir, e fs.DirEntry) (isFile bool) {
	name := path.Join(d.Name, e.Name())
	info, err := p.Stat(name)
	target, inside := p.NameOf(p.OnDisk(name))
	resolved := p.OnDisk(target)
	if !inside {
		resolved, _ = p.Patch.RealPath(p.OnDisk(name))
	}
	leadsToFileOrDir := err == nil && (info.IsDir() || info.Mode().IsRegular())
	var loss string
	switch {
	case e.Type()&fs.ModeSymlink == 0:
		loss = "This is not a regular file, and is left out."
	case !leadsToFileOrDir:
		loss = "This link leads to no file or directory, and is left out."
	case inside && info.IsDir():
		d.dirLinks = append(d.dirLinks, link{in: d, name: name, target: target})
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

// addDirectoryLink adds a symlink to a directory. It normally stays a symlink, so that its files are not
// scanned twice. But a scanner may skip a module that is called through a symlink, so such a symlink is
// copied as a real directory where that is possible.
func (p *Plan) addDirectoryLink(l link) error {
	if p.calledThrough[l.name] {
		realParent, _ := p.passThrough(l.in.Name)
		// A parent that does not resolve to itself is already part of the copy of a symlink.
		isInCopiedLink := realParent != l.in.Name
		// The copy of a symlink to one of its own parents would be endless.
		isCycle := Under(l.target, l.name)
		// A module source that leaves the target by "../" would lead elsewhere from a copy.
		isClimbedOutOf := p.climbedOut[l.target]
		if !isInCopiedLink && !isCycle && !isClimbedOutOf {
			return p.addDirectory(l.name, true)
		}
		p.reportCallThroughLink(l)
	}
	l.in.Links[path.Base(l.name)] = l.target
	return nil
}

// reportCallThroughLink records a gap for a module that is called through a symlink which cannot be
// copied. The gap is an error if an override is behind the symlink, and otherwise a warning.
func (p *Plan) reportCallThroughLink(l link) {
	gap := diagnostic.In(hclmerge.CodeOutsideView, l.name,
		"A module is called through this link, which some scanners do not follow. Call it by its real path.")
	if p.isProbe || ModuleOnDisk(p.Patch, p.OnDisk(l.target)).Override() == "" {
		gap.Severity = hcl.DiagWarning
	}
	p.addGap(gap)
}

// CopiesALink reports whether the plan has a real copy of a configuration file or a module
// that is behind a symlink on disk.
func (p *Plan) CopiesALink() bool {
	isLinkedConfig := func(f *File) bool { return f.IsLink && hclmerge.IsConfig(f.Name) }
	isCopied := func(l link) bool { return p.Lists(l.name) }
	for _, d := range p.order {
		if slices.ContainsFunc(d.Files, isLinkedConfig) || slices.ContainsFunc(d.dirLinks, isCopied) {
			return true
		}
	}
	return false
}

// Under reports whether name is dir, or is below it.
func Under(dir, name string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") }
