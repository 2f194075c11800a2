package export

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// A link leads to a directory within the root.
type link struct{ name, target string }

// link writes a link to a file as a real file, since Trivy skips linked ones,
// and queues a link to a directory.
func (j *Job) link(ctx context.Context, name string) error {
	resolved, err := filepath.EvalSymlinks(j.onDisk(name))
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(resolved)
	}
	target, inside := Within(j.Root, resolved)
	switch {
	case err != nil || !info.IsDir() && !info.Mode().IsRegular():
		j.gap(Gap{Name: name, Reason: "this link leads to no file or directory, and is left out"})
	case !inside && info.IsDir():
		j.gap(Gap{name, fmt.Sprintf("this link leads out of the root, to %s, and is left out", resolved), true})
	case !inside:
		j.gap(Gap{name, fmt.Sprintf("this link leads out of the root, to %s, and only that one file is copied", resolved), true})
		return j.file(ctx, name)
	case !info.IsDir():
		return j.file(ctx, name)
	default:
		j.queue, j.links = append(j.queue, target), append(j.links, link{name, target})
	}
	return nil
}

// directoryLink keeps a link as one, so that its files are not scanned twice.
// But Trivy would skip a module that is called through it, so then it is copied,
// unless the copy would be endless or its "../" would lead elsewhere.
func (j *Job) directoryLink(ctx context.Context, l link) error {
	if j.written[l.name] {
		return nil
	}
	var called, climbs bool
	for caller, modules := range j.uses {
		for _, module := range modules {
			called = called || under(l.name, module)
			climbs = climbs || under(l.target, caller) && !under(l.target, module)
		}
	}
	// A link that does not resolve to itself is in a copy already.
	place, _ := j.resolve(l.name)
	if called && !climbs && place == l.name && !under(l.target, l.name) {
		return j.directory(ctx, l.name, everything)
	}
	if called {
		j.gap(Gap{Name: l.name, Reason: "a module is called through this link, which Trivy will not follow; call it by its real path"})
	}
	if err := j.makeDirectory(path.Dir(l.name)); err != nil {
		return err
	}
	relative, err := filepath.Rel(j.onDisk(path.Dir(l.name)), j.onDisk(l.target))
	if err != nil {
		return err
	}
	j.written[l.name] = true
	return os.Symlink(relative, j.inCopy(l.name))
}

// under reports whether name is dir, or is below it.
func under(dir, name string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") }
