package twin

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A MapFunc rewrites a file that the command wrote. Named says that an argument
// names it, or its directory.
type MapFunc func(text []byte, named bool) []byte

// Results brings what a command writes to disk.
type Results struct {
	*Twin
	remap MapFunc
	// named has the files that arguments name, and the directories other than
	// those to scan.
	named map[string]bool
	// onDisk has those that the command will reach on disk, and before the stamps
	// and texts of the files there.
	onDisk []string
	before map[string]export.Stamp
	texts  map[string][]byte

	configs []string // that it wrote in the twin
}

// Watch notes the state of the files that a command may write outside the twin.
func (t *Twin) Watch(c *Command, remap MapFunc) *Results {
	r := &Results{Twin: t, remap: remap, named: map[string]bool{}}
	for _, a := range c.args[1:] {
		paths := []string{a.path()}
		if a.info == nil {
			paths = append(paths, strings.Split(a.path(), ",")...) // Checkov takes one for each format.
		}
		for _, p := range paths {
			name, ok := t.Plan.NameOf(p)
			isScanned := a.isDir() && t.Plan.Dir(name) != nil && slices.Contains(c.Scanned, name) && !namesNoScan.MatchString(a.flag)
			if ok && p != "" && !isScanned {
				r.named[name] = true
				if !c.inScope(name) || p != a.path() && filepath.IsAbs(p) {
					r.onDisk = append(r.onDisk, name)
				}
			}
		}
	}
	for _, p := range reportsInEnvironment() {
		if name, ok := t.Plan.NameOf(p); ok && p != "" {
			r.named[name], r.onDisk = true, append(r.onDisk, name)
		}
	}
	r.before, r.texts = r.stampsOnDisk(), map[string][]byte{}
	for _, name := range r.onDisk {
		if _, isFile := r.before[name]; isFile {
			r.texts[name] = readLog(r.Plan.OnDisk(name))
		}
	}
	return r
}

// stampsOnDisk returns those of the named files that the command reaches on disk.
func (r *Results) stampsOnDisk() map[string]export.Stamp {
	stamps := map[string]export.Stamp{}
	stdout, _ := os.Stdout.Stat()
	stderr, _ := os.Stderr.Stat()
	for _, named := range r.onDisk {
		names := []string{named}
		entries, _ := os.ReadDir(r.Plan.OnDisk(named))
		for _, e := range entries {
			names = append(names, path.Join(named, e.Name()))
		}
		for _, name := range names {
			// Our own output is mapped already.
			if info, err := os.Stat(r.Plan.OnDisk(name)); err == nil && info.Mode().IsRegular() && !os.SameFile(info, stdout) && !os.SameFile(info, stderr) {
				stamps[name] = export.StampOf(info)
			}
		}
	}
	return stamps
}

// Collect is for when the command has ended. If it returns an error, some file
// could not be written anywhere.
func (r *Results) Collect() (err error) {
	for name, stamp := range r.stampsOnDisk() {
		if old, ok := r.before[name]; (!ok || old != stamp) && !hclmerge.IsConfig(path.Base(name)) {
			err = errors.Join(err, r.mapInPlace(name))
		}
	}
	for _, e := range r.withoutDownloads(r.changes()) {
		err = errors.Join(err, r.bringBack(e))
	}
	r.warnOfConfigs()
	return err
}

// largestReport is the size past which a file is not read to see if it is one.
const largestReport = 1 << 30

func (r *Results) mapInPlace(name string) error {
	file := r.Plan.OnDisk(name)
	if info, err := os.Stat(file); err != nil || info.Size() > largestReport {
		return err
	}
	text, err := os.ReadFile(file)
	if mapped := r.remapAfter(r.texts[name], text, true); err == nil && !bytes.Equal(mapped, text) {
		return os.WriteFile(file, mapped, 0o600)
	}
	return err
}

// A change is an entry of the twin that the command has made or altered.
type change struct {
	name string
	info fs.FileInfo
}

// changes returns them in order of name, so each directory before what it holds.
func (r *Results) changes() (found []change) {
	var mu sync.Mutex
	var walkers errgroup.Group
	walkers.SetLimit(runtime.GOMAXPROCS(0))
	parents := r.parents()
	var walk func(dir string)
	walk = func(dir string) {
		entries, err := os.ReadDir(r.Path(dir))
		if err != nil && os.Chmod(r.Path(dir), 0o700) == nil {
			entries, _ = os.ReadDir(r.Path(dir))
		}
		for _, e := range entries {
			name := path.Join(dir, e.Name())
			isOurs := e.IsDir() && (parents[name] || r.Plan.Dir(name) != nil) || e.Type()&fs.ModeSymlink != 0 && r.isAsLinked(name)
			if !isOurs {
				if info, err := e.Info(); err == nil && !r.isAsCopied(name, info) {
					mu.Lock()
					found = append(found, change{name, info})
					mu.Unlock()
				}
			}
			if e.IsDir() && !walkers.TryGo(func() error { walk(name); return nil }) {
				walk(name)
			}
		}
	}
	walk(".")
	_ = walkers.Wait() // None returns an error.
	slices.SortFunc(found, func(a, b change) int { return strings.Compare(a.name, b.name) })
	return found
}

func (r *Results) isAsLinked(name string) bool {
	target, err := os.Readlink(r.Path(name))
	return err == nil && target == r.links[name]
}

func (r *Results) isAsCopied(name string, info fs.FileInfo) bool {
	stamp, ok := r.edited[name]
	if !ok {
		stamp, ok = r.stamps[name]
	}
	return ok && stamp == export.StampOf(info)
}

func (r *Results) warnOfConfigs() {
	overrides := slices.DeleteFunc(slices.Clone(r.configs), func(name string) bool { return !hclmerge.IsOverride(path.Base(name)) || r.Has(name) })
	if len(overrides) > 0 {
		r.Warn("the command made " + r.list(overrides) + " in the twin, where nothing merged it. Make override files before tfoverlay runs.")
	}
	if len(r.configs) > len(overrides) {
		others := slices.DeleteFunc(r.configs, func(name string) bool { return slices.Contains(overrides, name) })
		r.Warn("the command wrote " + r.list(others) + ", but no configuration file goes back to disk. Run tflint --fix and terraform fmt without tfoverlay.")
	}
}

func (r *Results) list(names []string) string {
	if len(names) > 1 {
		return fmt.Sprintf("%s and %d more", r.shown(names[0]), len(names)-1)
	}
	return r.shown(names[0])
}

// shown returns a name as a path from the current directory.
func (r *Results) shown(name string) string { return r.Plan.Rel(r.Dir, name) }
