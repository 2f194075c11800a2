// Package twin has the life of the tree that "tfoverlay run" starts a command in: [New] plans
// it, [Twin.Build] makes it, [Twin.Command] fits the command to it, and [Twin.Collect] brings
// back what the command wrote. Each path stands in the twin where it does on disk: the scope
// as real files from the view, and all else as links to disk.
//
// Its names are those of package plan, whose root here is that of the disk.
package twin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/tool"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A Twin is a temporary copy of what a command reads.
type Twin struct {
	Plan *plan.Mirror
	Dir  string // the current directory

	tool    *tool.Invocation
	warn    func(Warning)
	symlink func(target, link string) error
	trees   []string // the directories that the command may read
	scanned []string // those that the paths in its reports may start at
	focus   plan.Focus

	temp    string
	started time.Time
	env     []string
	private map[string]bool // the files that never go back to disk
	mu      sync.Mutex
	made    map[string]entry // all that the twin had when the command started
	reports reports

	repositories []string // the git directories
}

// An entry is a file, a directory or a link, as it was made in the twin.
type entry struct {
	stamp  stamp
	source fs.FileInfo // of a file, the one that it was copied from
	target string      // of a link
	pin    string      // of a file that has other names on disk, a second name outside the twin
}

// root returns the twin of the root of the disk.
func (t *Twin) root() string { return filepath.Join(t.temp, "root") }

// path returns the twin of a name.
func (t *Twin) path(name string) string { return filepath.Join(t.root(), filepath.FromSlash(name)) }

// redirect returns the twin of an absolute path, if that is in the scope.
func (t *Twin) redirect(absolute string) string {
	if name, ok := t.Plan.NameOf(absolute); ok && (t.inScope(name) || t.Plan.Dir(name) != nil) {
		return t.path(name)
	}
	return absolute
}

// Build makes the twin in a private, empty directory.
func (t *Twin) Build(ctx context.Context, temp string) error {
	t.temp, t.started, t.made, t.private = temp, time.Now(), map[string]entry{}, map[string]bool{}
	canLink := t.symlink(".", filepath.Join(temp, "link")) == nil
	if err := t.completePlan(canLink); err != nil {
		return err
	}
	if err := export.Copy(ctx, t.Plan.Plan, t.root(), t.noteCopy); err != nil {
		return err
	}
	for _, d := range t.Plan.Dirs() {
		s, _ := stampOf(t.path(d.Name)) // It has just been made.
		t.made[d.Name] = entry{stamp: s}
		for name, target := range d.Links {
			t.made[path.Join(d.Name, name)] = entry{target: t.Plan.Rel(d.Name, target)}
		}
		for _, name := range d.ToDisk {
			t.made[path.Join(d.Name, name)] = entry{target: t.Plan.OnDisk(path.Join(d.Name, name))}
		}
	}
	return t.shareRepositories()
}

// completePlan adds all that the twin needs beside the scope.
func (t *Twin) completePlan(canLink bool) error {
	wanted := t.names(tool.Input)
	if !canLink { // Then what is not copied cannot be reached at all.
		top, _ := t.Plan.NameOf(cmp.Or(disk.WorkTree(t.Plan.OnDisk(t.Dir)), t.Plan.OnDisk(t.Dir)))
		wanted = append(wanted, top)
	}
	for _, name := range wanted {
		if err := t.Plan.Add(name, true); err != nil {
			return err
		}
	}
	t.Plan.Reserve(t.Dir)
	t.reserveReports()
	if t.tool.Generic && canLink {
		t.reserveGit()
	}
	t.Plan.LinkTheRest(t.temp)
	for _, d := range t.Plan.Dirs() {
		if !canLink {
			d.Links, d.ToDisk = nil, nil
		}
		if path.Base(d.Name) == "modules" {
			t.edit(path.Join(d.Name, plan.Manifest), t.redirectManifest)
		}
	}
	return nil
}

// noteCopy records a file that has just been copied.
func (t *Twin) noteCopy(name string, source fs.FileInfo) {
	file := t.path(name)
	// If the command replaced this file, the new one could get its inode, and would pass for
	// a write in place. A second name prevents that, and keeps what was written before.
	var pin string
	if t.Plan.File(name).IsLink || hasOtherNames(source) {
		pin = stageFor(t.root())
		_ = os.Link(file, pin) // If this fails, there are no hard links to tell apart.
	}
	s, _ := stampOf(file)
	if perm := source.Mode().Perm() | 0o400; s.perm != perm && os.Chmod(file, perm) == nil { // The umask has cut it.
		s, _ = stampOf(file)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.made[name] = entry{stamp: s, source: source, pin: pin}
}

// edit changes the text that a file of the plan will have in the twin.
func (t *Twin) edit(name string, change func(text []byte) []byte) {
	f := t.Plan.File(name)
	info, err := os.Stat(t.Plan.OnDisk(name))
	if f == nil || err != nil {
		return
	}
	if text, err := os.ReadFile(t.Plan.OnDisk(name)); err == nil { // Otherwise copying it says so.
		f.Text, f.Info = change(text), info
	}
}

var manifestDir = regexp.MustCompile(`("Dir"\s*:\s*)("(?:[^"\\]|\\.)*")`)

// redirectManifest makes each absolute Dir in a modules.json lead into the twin.
func (t *Twin) redirectManifest(text []byte) []byte {
	return manifestDir.ReplaceAllFunc(text, func(property []byte) []byte {
		parts, dir := manifestDir.FindSubmatch(property), ""
		if json.Unmarshal(parts[2], &dir) != nil || !filepath.IsAbs(dir) {
			return property
		}
		quoted, _ := json.Marshal(t.redirect(dir)) // A string always encodes.
		return slices.Concat(parts[1], quoted)
	})
}

// Command returns the command as it must be started in the twin.
func (t *Twin) Command() (*exec.Cmd, error) {
	argv, env, err := t.rewrite()
	if err != nil {
		return nil, err
	}
	if name, info := t.stat(argv[0]); filepath.Base(argv[0]) != argv[0] && info != nil && t.Plan.File(name) != nil {
		// A script finds the repository from its own path, so that must be in the twin. But
		// the temporary directory may not let programs run.
		argv[0] = t.path(name)
		if _, err := exec.LookPath(argv[0]); err != nil {
			t.made[name] = entry{target: t.Plan.OnDisk(name)}
			if err := errors.Join(os.Remove(argv[0]), t.symlink(t.Plan.OnDisk(name), argv[0])); err != nil {
				return nil, fmt.Errorf("cannot run a program from the twin: %w", err)
			}
		}
	}
	if filepath.IsAbs(t.tool.DataDir) {
		env = append(env, "TF_DATA_DIR="+t.redirect(t.tool.DataDir))
	}
	t.watchReports()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = t.path(t.Dir), slices.Concat(os.Environ(), t.env, env, []string{"PWD=" + t.path(t.Dir)})
	return cmd, nil
}

// Locator returns one for the command's reports.
func (t *Twin) Locator() *locate.Locator {
	l := &locate.Locator{
		Plan: t.Plan.Plan, Copy: t.root(), Dir: t.Dir, Scanned: t.scanned, From: t.tool.From,
		Unmapped: func(reason string) {
			t.warn(Warning{Code: hclmerge.CodeUnmappedReport, Text: reason})
		},
	}
	// The search for callers covers the trees within a tree too.
	for _, tree := range t.trees {
		if !slices.ContainsFunc(t.trees, func(other string) bool { return other != tree && t.tool.Wide && plan.Under(other, tree) }) {
			l.Trees = append(l.Trees, tree)
		}
	}
	return l
}

// isMergedText reports whether a configuration file that the command made is a copy of one
// that only the view has.
func (t *Twin) isMergedText(text []byte) bool {
	return slices.ContainsFunc(t.Plan.Dirs(), func(d *plan.Dir) bool {
		return d.Merged() && slices.ContainsFunc(d.Files, func(f *plan.File) bool {
			name := path.Join(d.Name, f.Name)
			return len(text) > 0 && bytes.Equal(f.Text, text) && !slices.Equal(t.Plan.Sources(name), []string{name})
		})
	})
}
