package twin

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A change is an entry of the twin that the command has made or altered.
type change struct {
	name    string
	file    string // where it is now
	info    fs.FileInfo
	inPlace bool // it is the file that was copied, and not a new one under that name
}

// Collect brings to disk what the command wrote, once it has ended. It returns an error for
// each file that could not go where it belongs.
func (t *Twin) Collect(remap MapFunc) (err error) {
	w := &writer{Twin: t, remap: remap}
	for name, info := range t.watchedFiles() {
		if !isSame(t.reports.before[name], info) {
			err = errors.Join(err, w.mapOnDisk(name))
		}
	}
	changes, modules := t.sortOut(t.changes())
	// A link that was moved and a write in place each need the disk as the command found it.
	for _, isDue := range []func(change) bool{
		func(c change) bool { return c.info.IsDir() && t.made[c.name] == entry{} },
		func(c change) bool { return c.inPlace || t.movedFrom(c) != "" },
		func(change) bool { return true },
	} {
		var rest []change
		for _, c := range changes {
			if isDue(c) {
				err = errors.Join(err, w.bringBack(c))
			} else {
				rest = append(rest, c)
			}
		}
		changes = rest
	}
	for _, top := range slices.Sorted(maps.Keys(modules)) {
		err = errors.Join(err, w.bringBackWhole(top, modules[top]))
	}
	for _, c := range slices.Backward(w.directories) { // Only now, since one may be read-only.
		_ = os.Chmod(t.Plan.OnDisk(c.name), c.info.Mode().Perm()) // If it is missing, that was reported.
	}
	return err
}

// isSame reports whether two looks at a file on disk show no change.
func isSame(a, b fs.FileInfo) bool {
	return a != nil && b != nil && os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// changes returns them in order of name, so each directory comes before what it holds.
func (t *Twin) changes() (found []change) {
	var walkers errgroup.Group
	walkers.SetLimit(runtime.GOMAXPROCS(0))
	var walk func(dir string)
	walk = func(dir string) {
		entries, _ := os.ReadDir(t.path(dir))
		for _, e := range entries {
			name := path.Join(dir, e.Name())
			if c, changed := t.changeOf(name, e); changed {
				if perm := c.info.Mode().Perm(); e.IsDir() && perm&0o700 != 0o700 {
					_ = os.Chmod(t.path(name), perm|0o700) // If this fails, so does the removal of the twin.
				}
				t.mu.Lock()
				found = append(found, c)
				t.mu.Unlock()
			}
			if e.IsDir() && !walkers.TryGo(func() error { walk(name); return nil }) {
				walk(name)
			}
		}
	}
	walk(".")
	_ = walkers.Wait() // None returns an error.
	found = append(found, t.writesToLostNames()...)
	slices.SortFunc(found, func(a, b change) int { return strings.Compare(a.name, b.name) })
	return found
}

func (t *Twin) changeOf(name string, e fs.DirEntry) (c change, changed bool) {
	made, ok := t.made[name]
	if e.Type()&fs.ModeSymlink != 0 && t.isAsLinked(name) || t.private[name] {
		return c, false
	}
	now, err := stampOf(t.path(name))
	if err != nil || ok && made.stamp == now || e.IsDir() && t.Plan.Dir(name) != nil && made.stamp.perm == now.perm {
		return c, false
	}
	info, err := e.Info()
	return change{name, t.path(name), info, made.source != nil && e.Type().IsRegular() && made.stamp.inode == now.inode}, err == nil
}

// writesToLostNames returns each file that the command wrote through a link, if it then
// removed or replaced the link. The file's other names on disk must still get the write.
func (t *Twin) writesToLostNames() (found []change) {
	for name, made := range t.made {
		if made.pin == "" {
			continue
		}
		info, err := os.Lstat(made.pin)
		named, _ := os.Lstat(t.path(name))
		was := made.stamp
		if err == nil && !os.SameFile(info, named) && (info.Size() != was.size || info.ModTime().UnixNano() != was.modTime || info.Mode().Perm() != was.perm) {
			found = append(found, change{name, made.pin, info, true})
		}
	}
	return found
}

func (t *Twin) isAsLinked(name string) bool {
	target, err := os.Readlink(t.path(name))
	return err == nil && target == t.made[name].target
}

// movedFrom returns the name that a change had before, if it is one of our links to disk that
// the command has moved. Otherwise it returns "".
func (t *Twin) movedFrom(c change) string {
	target, _ := os.Readlink(c.file)
	if old, inside := disk.Within(t.Plan.Root, target); inside && t.made[old].target == target && !t.isAsLinked(old) {
		return old
	}
	return ""
}

// sortOut deals with the configuration files among some changes. One goes to disk only as part
// of a new directory, all of which modules has under its name. It returns the other changes
// that may go to disk.
func (t *Twin) sortOut(changes []change) (others []change, modules map[string][]change) {
	withheld, refused := map[string]string{}, []string(nil)
	modules = map[string][]change{}
	hasOverride := false
	for _, c := range changes {
		if c.info.IsDir() || !hclmerge.IsConfig(path.Base(c.name)) {
			continue
		}
		var text []byte
		if info, err := os.Stat(c.file); err == nil && info.Mode().IsRegular() {
			text, _ = os.ReadFile(c.file)
		}
		f, top := t.Plan.File(c.name), t.newDirectory(c.name)
		if hclmerge.IsOverride(path.Base(c.name)) && f == nil && !hasOverride {
			t.warnOfNewOverride(c.name)
			hasOverride = true
		}
		switch {
		case f != nil && bytes.Equal(f.Text, text):
		case top != "" && c.info.Mode().IsRegular() && t.isMergedText(text):
			withheld[top] = "it holds merged text; copy the module without tfoverlay, or use tfoverlay export"
		case top != "":
			modules[top] = []change{}
		case t.downloadsOf(c.name) != "":
			withheld[t.downloadsOf(c.name)] = "the command changed modules in it; install them before tfoverlay runs"
		default:
			refused = append(refused, c.name)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(withheld)) {
		t.warn(Warning{hclmerge.CodeNotWritten, dir, 0, "nothing of this directory goes to disk, since " + withheld[dir]})
	}
	if len(refused) > 0 {
		which := "this file"
		if len(refused) > 1 {
			which += fmt.Sprintf(" and %d more", len(refused)-1)
		}
		t.warn(Warning{hclmerge.CodeNotWritten, refused[0], 0, "the command wrote " + which +
			", but no configuration file goes back to disk; run tflint --fix and terraform fmt without tfoverlay"})
	}
	for _, c := range changes {
		top, isWithheld := "", false
		for dir := c.name; dir != "." && len(withheld)+len(modules) > 0; dir = path.Dir(dir) {
			isWithheld = isWithheld || withheld[dir] != ""
			if modules[dir] != nil {
				top = dir
			}
		}
		switch {
		case isWithheld:
		case top != "":
			modules[top] = append(modules[top], c)
		case c.info.IsDir() || !hclmerge.IsConfig(path.Base(c.name)):
			others = append(others, c)
		}
	}
	maps.DeleteFunc(modules, func(_ string, changes []change) bool { return len(changes) == 0 })
	return others, modules
}

// newDirectory returns the highest directory above a name that the command made, or "". One
// that was empty counts as made.
func (t *Twin) newDirectory(name string) (top string) {
	for dir := path.Dir(name); dir != "." && dir != t.Dir; dir = path.Dir(dir) {
		if _, existed := t.made[dir]; existed {
			if entries, err := os.ReadDir(t.Plan.OnDisk(dir)); top == "" && err == nil && len(entries) == 0 {
				return dir
			}
			break
		}
		top = dir
	}
	return top
}

var downloads = regexp.MustCompile(`^(.*?/)?(\.external_modules|\.terraform/modules)/`)

// downloadsOf returns the directory of downloaded modules that a name is in, or "". With some
// of their files left out, the modules there would still pass for installed.
func (t *Twin) downloadsOf(name string) string {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if t.reports.reserved[dir] && !t.reports.named[dir] || path.Base(dir) == "modules" && t.Plan.File(path.Join(dir, plan.Manifest)) != nil {
			return dir
		}
	}
	return strings.TrimSuffix(downloads.FindString(name), "/")
}
