// Package twin makes the tree that "tfoverlay run" starts a command in. Each path
// stands in it where it does on disk: the scope as real files from the view, and
// all else as links to disk.
//
// Its names are those of package export, whose root here is that of the disk.
package twin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
)

// A Twin is a temporary copy of a scope.
type Twin struct {
	Plan *export.Plan // of the scope
	Dir  string       // the current directory
	Temp string       // a private, empty directory
	Warn func(message string)

	built  time.Time
	mu     sync.Mutex
	stamps map[string]export.Stamp // of each file, as it was copied
	links  map[string]string       // that were made here, with their targets
	// edited has the stamps in the twin of the files that differ from their copies.
	edited map[string]export.Stamp
	hasGit bool
}

// Root returns the twin of the root of the disk.
func (t *Twin) Root() string { return filepath.Join(t.Temp, "root") }

// Path returns the twin of a name.
func (t *Twin) Path(name string) string { return filepath.Join(t.Root(), filepath.FromSlash(name)) }

// Has reports whether a file was copied into the twin.
func (t *Twin) Has(name string) bool {
	_, ok := t.stamps[name]
	return ok
}

// Merged yields the files of the directories whose view is not as on disk.
func (t *Twin) Merged(yield func(name string) bool) {
	for _, d := range t.Plan.Dirs() {
		for i := 0; d.Merged() && i < len(d.Files); i++ {
			if !yield(path.Join(d.Name, d.Files[i])) {
				return
			}
		}
	}
}

// Build makes the twin.
func (t *Twin) Build(ctx context.Context) error {
	t.stamps, t.links, t.edited = map[string]export.Stamp{}, map[string]string{}, map[string]export.Stamp{}
	var work errgroup.Group
	work.Go(t.copyGitIndex)
	work.Go(func() error {
		return t.Plan.Copy(ctx, t.Root(), func(name string, s export.Stamp) {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.stamps[name] = s
		})
	})
	work.Go(func() error { return t.linkTheRest(ctx) })
	if err := work.Wait(); err != nil {
		return err
	}
	t.built = time.Now()
	for name := range t.stamps {
		if path.Base(name) == export.Manifest {
			if err := t.redirectManifest(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// parents returns the directories that are real in the twin but not in scope.
func (t *Twin) parents() map[string]bool {
	parents := map[string]bool{}
	add := func(dir string) {
		for ; !parents[dir] && t.Plan.Dir(dir) == nil; dir = path.Dir(dir) {
			parents[dir] = true
		}
	}
	for _, d := range t.Plan.Dirs() {
		add(path.Dir(d.Name))
	}
	for _, dir := range t.Plan.Passed() {
		add(dir)
	}
	return parents
}

// linkTheRest links to disk each entry of a real directory that is not copied.
func (t *Twin) linkTheRest(ctx context.Context) error {
	parents := t.parents()
	link := func(name, target string) error {
		t.hasGit = t.hasGit || path.Base(name) == ".git"
		if parents[name] || t.Plan.Dir(name) != nil || t.Plan.OnDisk(name) == t.Temp {
			return nil
		}
		t.links[name] = target
		return cmp.Or(ctx.Err(), os.Symlink(target, t.Path(name)))
	}
	for dir := range parents {
		if err := os.MkdirAll(t.Path(dir), 0o700); err != nil {
			return err
		}
		// Of a directory that may be entered but not listed, only the way in is there.
		entries, _ := os.ReadDir(t.Plan.OnDisk(dir))
		for _, e := range entries {
			name := path.Join(dir, e.Name())
			if err := link(name, t.targetOf(name, e, parents)); err != nil {
				return err
			}
		}
	}
	for _, d := range t.Plan.Dirs() {
		for name, target := range d.Links {
			t.links[path.Join(d.Name, name)] = t.Plan.Rel(d.Name, target) // As Copy makes it.
		}
		for _, name := range d.Skipped {
			name = path.Join(d.Name, name)
			if err := cmp.Or(os.MkdirAll(t.Path(d.Name), 0o700), link(name, t.Plan.OnDisk(name))); err != nil {
				return err
			}
		}
	}
	return nil
}

// targetOf returns where an entry of a parent leads: to disk, unless it is a link
// to a directory that is real in the twin.
func (t *Twin) targetOf(name string, e fs.DirEntry, parents map[string]bool) string {
	if e.Type()&fs.ModeSymlink != 0 {
		if resolved, err := filepath.EvalSymlinks(t.Plan.OnDisk(name)); err == nil {
			if target, _ := export.Within(t.Plan.Root, resolved); parents[target] || t.Plan.Dir(target) != nil {
				return t.Path(target)
			}
		}
	}
	return t.Plan.OnDisk(name)
}

var manifestDir = regexp.MustCompile(`("Dir"\s*:\s*)("(?:[^"\\]|\\.)*")`)

// redirectManifest makes each absolute Dir in a modules.json lead into the twin.
func (t *Twin) redirectManifest(name string) error {
	text, err := os.ReadFile(t.Path(name))
	if err != nil || path.Base(path.Dir(name)) != "modules" {
		return err
	}
	redirected := manifestDir.ReplaceAllFunc(text, func(property []byte) []byte {
		parts, dir := manifestDir.FindSubmatch(property), ""
		if json.Unmarshal(parts[2], &dir) != nil || !filepath.IsAbs(dir) {
			return property
		}
		quoted, _ := json.Marshal(t.redirect(dir)) // A string always encodes.
		return slices.Concat(parts[1], quoted)
	})
	if bytes.Equal(redirected, text) {
		return nil
	}
	if err := cmp.Or(os.Remove(t.Path(name)), os.WriteFile(t.Path(name), redirected, 0o600)); err != nil {
		return err
	}
	info, err := os.Stat(t.Path(name))
	if err == nil {
		t.edited[name] = export.StampOf(info)
	}
	return err
}

// redirect returns the twin of an absolute path.
func (t *Twin) redirect(absolute string) string {
	if name, ok := t.Plan.NameOf(absolute); ok {
		return t.Path(name)
	}
	return absolute
}

// Env returns the environment of the command.
func (t *Twin) Env() []string {
	env := append(os.Environ(), "PWD="+t.Path(t.Dir))
	if filepath.IsAbs(t.Plan.DataDir) {
		env = append(env, "TF_DATA_DIR="+t.redirect(t.Plan.DataDir))
	}
	if t.hasGit || os.Getenv("GIT_INDEX_FILE") != "" || os.Getenv("GIT_DIR") != "" {
		env = append(env, "GIT_INDEX_FILE="+t.gitIndex())
	}
	return env
}
