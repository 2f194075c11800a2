// Package twin makes the tree that a scanner runs in, and fits its command line to that. [New]
// plans it, and [Twin.Build] makes it. Each path stands in the twin where it does on disk: the
// scope as real files from the view, and all else as links to disk.
//
// Its names are those of package plan, whose root here is that of the disk.
package twin

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/abovemerge/modules"
)

// A Twin is a temporary copy of what a scanner reads.
type Twin struct {
	Plan *plan.Mirror
	Tool *scanner.Invocation
	Dir  string // where the scanner starts
	// Trees has the directories that it reads, and Scanned those that the paths in its reports
	// may start at.
	Trees, Scanned []string
	// Root is the path of the twin of the root of the disk, once it is built. It stays "" if the
	// scanner would find all the same on disk, and so runs there.
	Root string
	// Reports has the files and directories that the scanner is told to write reports to.
	Reports []string
	// Inputs has those that it is told to read beside what it scans, such as its checks.
	Inputs []string
	// Source is what it was planned from, by which another twin can be planned.
	Source plan.Source

	caches  []string
	skips   []scanner.Value
	symlink func(target, link string) error
}

// Path returns where the scanner finds a name.
func (t *Twin) Path(name string) string {
	return filepath.Join(cmp.Or(t.Root, t.Plan.Root), filepath.FromSlash(name))
}

// Shown returns the path to a name from where the scanner starts, which is how the user knows it.
func (t *Twin) Shown(name string) string { return t.Plan.Rel(t.Dir, name) }

// Build makes the twin in a private directory, and returns the scanner's command.
func (t *Twin) Build(ctx context.Context, temp string) (*exec.Cmd, error) {
	fitted := scanner.Twin{Temp: temp}
	if t.Plan.Merged() || t.Tool.IsForReview || t.Tool.SkipsLinks && t.Plan.CopiesALink() {
		t.Root = filepath.Join(temp, "root")
		if err := t.completePlan(temp); err != nil {
			return nil, err
		}
		if err := export.Copy(ctx, t.Plan.Plan, t.Root); err != nil {
			return nil, err
		}
		fitted.Root, fitted.Values = t.Root, t.fitValues()
		for name, f := range t.Plan.Files {
			if t.Plan.IsChanged(name) {
				fitted.HasJSON = fitted.HasJSON || strings.HasSuffix(name, ".json")
				fitted.HasNative = fitted.HasNative || strings.HasSuffix(name, ".tf")
				fitted.Largest = max(fitted.Largest, len(f.Text))
			}
		}
	}
	argv, env, err := t.Tool.Rewrite(fitted)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = t.Path(t.Dir)
	cmd.Env = append(cmd.Environ(), env...)
	if filepath.IsAbs(t.Tool.DataDir) {
		cmd.Env = append(cmd.Env, "TF_DATA_DIR="+t.redirect(t.Tool.DataDir))
	}
	if t.Tool.Scanner == nil && t.Root != "" { // Git would take the view for the work tree, and could commit it.
		cmd.Env = append(disk.WithoutRepository(cmd.Env), "GIT_CEILING_DIRECTORIES="+temp)
	}
	if t.Tool.IsForReview { // In a hook, the git that fetches a module would write over the user's index.
		cmd.Env = disk.WithoutRepository(cmd.Env)
	}
	return cmd, err
}

// completePlan adds all that the twin needs beside the scope.
func (t *Twin) completePlan(temp string) error {
	canLink := t.symlink(".", filepath.Join(temp, "link")) == nil
	wanted := t.Inputs
	if !canLink { // Then what is not copied cannot be reached at all.
		top, _ := t.Plan.NameOf(cmp.Or(disk.WorkTree(t.Tool.Dir), t.Tool.Dir))
		wanted = append(wanted, top)
	}
	for _, name := range wanted {
		if err := t.Plan.Add(name, !t.Tool.Shallow || !canLink); err != nil {
			return err
		}
	}
	for _, name := range t.Inputs { // If it is a link, it must lead to the twin's own file.
		t.Plan.Reserve(path.Dir(name))
	}
	t.Plan.Reserve(t.Dir)
	for _, v := range t.Tool.Values(scanner.Report, scanner.Download) {
		if name, info := t.Stat(v); name != "" && !IsStream(v, info) {
			t.Plan.Reserve(name)
			t.Reports = append(t.Reports, name)
		}
	}
	t.Plan.LinkTheRest(temp)
	for _, d := range t.Plan.Dirs() {
		if !canLink {
			d.Links, d.ToDisk = nil, nil
		}
		// A scanner may load no check from a directory that has a link to a directory, as a clone's .git would be.
		if t.Tool.Scanner == nil || t.isInput(d.Name) && !plan.Under(d.Name, t.Dir) {
			d.ToDisk = slices.DeleteFunc(d.ToDisk, isGit)
			d.Files = slices.DeleteFunc(d.Files, func(f *plan.File) bool { return isGit(f.Name) })
		}
		if manifest := path.Join(path.Dir(d.Name), modules.Manifest); path.Dir(manifest) == d.Name {
			t.redirectManifest(manifest)
		}
	}
	t.addEmptyOverrides()
	return nil
}

func isGit(entry string) bool { return entry == ".git" }

// IsStream reports whether a path to write to, with its details if it exists, is a pipe, a device
// or our own output. What goes to the last is mapped on the way.
func IsStream(v scanner.Value, info fs.FileInfo) bool {
	stdout, _ := os.Stdout.Stat()
	stderr, _ := os.Stderr.Stat()
	isSpecial := info != nil && !info.IsDir() && !info.Mode().IsRegular()
	return isSpecial || os.SameFile(info, stdout) || os.SameFile(info, stderr) || strings.HasPrefix(v.Text, "/dev/std")
}

// addEmptyOverrides adds an empty file for each override file that a word of unknown meaning names.
func (t *Twin) addEmptyOverrides() {
	for _, v := range t.Tool.Values(scanner.MaybePath) {
		name, info := t.Stat(v)
		if info == nil || !t.Plan.Hides(name) || !hclmerge.IsOverride(path.Base(name)) {
			continue
		}
		f := &plan.File{Name: path.Base(name), Info: info, ReplacedIn: path.Base(name)}
		if path.Ext(name) == ".json" {
			f.Text = []byte("{}\n")
		}
		t.Plan.Dir(path.Dir(name)).Add(f)
	}
}

var manifestDir = regexp.MustCompile(`("Dir"\s*:\s*)("(?:[^"\\]|\\.)*")`)

// redirectManifest makes each absolute Dir in a modules.json lead into the twin.
func (t *Twin) redirectManifest(name string) {
	f := t.Plan.File(name)
	if f == nil {
		return
	}
	text := t.Plan.TextOnDisk(name)
	if text == nil {
		return // Copying the file reports why it cannot be read.
	}
	f.Info, _ = t.Plan.Stat(name)
	f.Text = manifestDir.ReplaceAllFunc(text, func(property []byte) []byte {
		parts, dir := manifestDir.FindSubmatch(property), ""
		if json.Unmarshal(parts[2], &dir) != nil || !filepath.IsAbs(dir) {
			return property
		}
		quoted, _ := json.Marshal(t.redirect(dir)) // A string always encodes.
		return slices.Concat(parts[1], quoted)
	})
}

// redirect returns the twin of an absolute path, if that is in the scope.
func (t *Twin) redirect(absolute string) string {
	if name, ok := t.Plan.NameOf(absolute); ok && (t.inScope(name) || t.Plan.Dir(name) != nil) {
		return t.Path(name)
	}
	return absolute
}
