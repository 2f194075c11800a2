package export

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// addTree adds a directory and all below it. Their files wait for settle.
func (p *Plan) addTree(name string) error {
	if d := p.dirs[name]; d != nil && d.whole {
		return nil
	}
	entries, err := os.ReadDir(p.OnDisk(name))
	if err != nil {
		return p.unreadable(name, err)
	}
	d := p.dir(name)
	d.whole, d.Files = true, nil
	p.unsettled = append(p.unsettled, d)
	for _, e := range entries {
		switch inner := path.Join(name, e.Name()); {
		case !e.IsDir():
			d.entries = append(d.entries, e)
		case p.skips(inner):
			d.Skipped = append(d.Skipped, e.Name())
		default:
			d.subdirs = append(d.subdirs, inner)
			if err := p.addTree(inner); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Plan) skips(name string) bool {
	return p.Skips(name) || isNeverCopied(name) && !isNeverCopied(path.Dir(name))
}

// settle adds the files of the directories that have come since the last call,
// and queues the modules that they call.
func (p *Plan) settle() error {
	dirs := p.unsettled
	p.unsettled = nil
	if err := inParallel(dirs, func(_ int, d *Dir) error { return p.applyView(d) }); err != nil {
		return err
	}
	for _, d := range dirs {
		for _, e := range d.entries {
			p.addEntry(d, e)
		}
		d.entries = nil
	}
	p.followModules(dirs)
	return nil
}

// inParallel calls do for each of dirs, on all processors.
func inParallel[D *Dir | string](dirs []D, do func(i int, d D) error) error {
	var next atomic.Int64
	var workers errgroup.Group
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() (err error) {
			for i := int(next.Add(1)) - 1; i < len(dirs) && err == nil; i = int(next.Add(1)) - 1 {
				err = do(i, dirs[i])
			}
			return err
		})
	}
	return workers.Wait()
}

// addEntry adds one that is no directory.
func (p *Plan) addEntry(d *Dir, e fs.DirEntry) {
	// A merged file is never skipped, since a link to disk would be unmerged.
	switch name := path.Join(d.Name, e.Name()); {
	case p.skips(name) && (!d.Merged() || !hclmerge.IsConfig(e.Name())):
		d.Skipped = append(d.Skipped, e.Name())
	case e.Type().IsRegular():
		d.Files = append(d.Files, e.Name())
	case e.Type()&fs.ModeSymlink != 0:
		p.addLink(d, name)
	default:
		p.leaveOut(d, Gap{Name: name, Reason: "this is not a regular file, and is left out"})
	}
}

// applyView changes the configuration files among the entries of d to those that
// the view has. Most directories need no view.
func (p *Plan) applyView(d *Dir) error {
	isConfig := func(e fs.DirEntry) bool { return hclmerge.IsConfig(e.Name()) && !e.IsDir() }
	mayDiffer := func(e fs.DirEntry) bool {
		return isConfig(e) && (hclmerge.IsOverride(e.Name()) || !strings.HasSuffix(e.Name(), ".tf"))
	}
	onDisk := d.entries
	if !slices.ContainsFunc(onDisk, mayDiffer) || !utf8.ValidString(d.Name) { // The latter gets a diagnostic.
		return nil
	}
	d.entries = nil
	inView, err := p.View.ReadDir(d.Name)
	if err != nil {
		return p.unreadable(d.Name, err)
	}
	has := func(entries []fs.DirEntry, name string) bool {
		_, found := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
		return found
	}
	for _, e := range onDisk {
		if !isConfig(e) || has(inView, e.Name()) {
			d.entries = append(d.entries, e)
		} else {
			d.Hidden = append(d.Hidden, e.Name())
		}
	}
	for _, e := range inView {
		if isConfig(e) && !has(onDisk, e.Name()) {
			d.entries = append(d.entries, e)
		}
	}
	return nil
}

// leaveOut notes an entry that cannot be copied. A mirror links it instead.
func (p *Plan) leaveOut(d *Dir, g Gap) {
	d.Skipped = append(d.Skipped, path.Base(g.Name))
	if !p.Mirror {
		p.gap(g)
	}
}

// unreadable returns err, unless the plan is lenient or the entry has vanished.
func (p *Plan) unreadable(name string, err error) error {
	pathErr := new(fs.PathError)
	switch {
	case name == "." || !errors.As(err, &pathErr):
		return err
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case !p.Lenient:
		return &fs.PathError{Op: "read", Path: p.OnDisk(name), Err: pathErr.Err}
	}
	p.gap(Gap{Name: name, Reason: fmt.Sprintf("this cannot be read (%v), and is left out", pathErr.Err)})
	return nil
}
