package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/overlayfs"
)

// A Focus is the part of a plan that a scan reads.
type Focus struct {
	// Own has the user's own directories: those scanned, and the local modules that they call.
	Own []*Dir
	// Foreign has the installed modules and hidden directories, which scanners read too.
	Foreign []*Dir

	own map[string]bool
}

// Focus returns what a scan of some directories reads. Skipped reports whether the scan
// passes over a directory below those, and may be nil. From now on, the views list the
// user's own directories.
func (p *Plan) Focus(scanned []string, skipped func(name string) bool) Focus {
	seen := map[string]bool{}
	var foreign []string
	// visit adds to dirs each of a queue, and what it leads to.
	visit := func(queue []string) (dirs []*Dir) {
		for ; len(queue) > 0; queue = queue[1:] {
			d := p.dirAt(queue[0])
			if d == nil || seen[d.Name] {
				continue
			}
			name := d.Name
			seen[name], dirs = true, append(dirs, d)
			queue, foreign = append(queue, d.called...), append(foreign, d.installed...)
			for i := 0; d.deep && i < len(d.subdirs); i++ {
				switch subdir := path.Join(name, d.subdirs[i]); {
				case skipped != nil && skipped(subdir):
				case strings.HasPrefix(d.subdirs[i], "."):
					foreign = append(foreign, subdir)
				default:
					queue = append(queue, subdir)
				}
			}
		}
		return dirs
	}
	f := Focus{Own: visit(slices.Clone(scanned)), own: map[string]bool{}}
	for len(foreign) > 0 {
		queue := foreign
		foreign = nil
		f.Foreign = append(f.Foreign, visit(queue)...)
	}
	for _, d := range f.Own {
		f.own[d.Name] = true
	}
	p.own = f.own
	return f
}

// Diagnostics returns those that a view of the plan has for the focus. Of the foreign
// directories it returns only the errors that are not orphans, since the user cannot
// mend the rest.
func (f Focus) Diagnostics(view *overlayfs.FS) (diags hcl.Diagnostics) {
	seen := map[string]bool{}
	for i, d := range slices.Concat(f.Own, f.Foreign) {
		isOwn := i < len(f.Own)
		if isOwn && d.Name != "." && f.own[path.Dir(d.Name)] && !strings.HasPrefix(path.Base(d.Name), ".") {
			continue // The walk from its parent comes here.
		}
		if !isOwn && len(d.Files) == 0 {
			continue
		}
		for _, diag := range view.Diagnostics(d.Name) {
			matters := isOwn || diag.Severity == hcl.DiagError && hclmerge.CodeOf(diag) != hclmerge.CodeMissingBase
			if key := diag.Error(); matters && !seen[key] {
				seen[key], diags = true, append(diags, diag)
			}
		}
	}
	return diags
}

// Owns reports whether a directory is one of the user's own.
func (f Focus) Owns(name string) bool { return f.own[name] }
