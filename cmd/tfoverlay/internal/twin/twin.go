// Package twin makes the tree that a scanner runs in, and fits the scanner's command line to that tree.
// [New] plans the twin, and [Twin.Build] makes it. Each path has the same place in the twin as on disk.
// The scope consists of real files from the view, and everything else is a symlink to disk.
//
// Names are as in package plan. The root of a twin's plan is the root of the disk.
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
	// Trees has the directories that the scanner reads.
	Trees []string
	// Scanned has the directories that the paths in the scanner's reports may be relative to.
	// For most scanners they are the same as Trees.
	Scanned []string
	// Root is the path that stands for the root of the disk, once the twin is built. It stays "" if a
	// twin would show the scanner the same files as the disk does. The scanner then runs on the disk.
	Root string
	// Reports has the files and directories that the scanner is told to write reports to.
	Reports []string
	// Inputs has the files and directories that the scanner is told to read but not to scan, such as
	// its checks.
	Inputs []string
	// Source is what the twin was planned from. Another twin can be planned from it too.
	Source plan.Source

	caches  []string        // the scanner's cache directories
	skips   []scanner.Value // the patterns for directories that the scanner does not enter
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
	if t.needsCopy() {
		t.Root = filepath.Join(temp, "root")
		if err := t.completePlan(temp); err != nil {
			return nil, err
		}
		if err := export.Copy(ctx, t.Plan.Plan, t.Root); err != nil {
			return nil, err
		}
		fitted = t.describeCopy(temp)
	}
	return t.command(fitted)
}

// needsCopy reports whether the scanner must run in a copy, and not on the disk.
func (t *Twin) needsCopy() bool {
	if t.Plan.Merged() || t.Tool.IsForReview {
		return true
	}
	return t.Tool.SkipsLinks && t.Plan.CopiesALink()
}

// describeCopy returns the facts about the finished copy that are needed to rewrite the command line.
func (t *Twin) describeCopy(temp string) scanner.Twin {
	fitted := scanner.Twin{Temp: temp, Root: t.Root, Values: t.fitValues()}
	for name, f := range t.Plan.Files {
		if t.Plan.IsChanged(name) {
			fitted.HasJSON = fitted.HasJSON || strings.HasSuffix(name, ".json")
			fitted.HasNative = fitted.HasNative || strings.HasSuffix(name, ".tf")
			fitted.Largest = max(fitted.Largest, len(f.Text))
		}
	}
	return fitted
}

// command returns the scanner's command, with its arguments and environment fitted to the twin.
func (t *Twin) command(fitted scanner.Twin) (*exec.Cmd, error) {
	argv, env, err := t.Tool.Rewrite(fitted)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = t.Path(t.Dir)
	cmd.Env = append(cmd.Environ(), env...)
	if filepath.IsAbs(t.Tool.DataDir) {
		cmd.Env = append(cmd.Env, "TF_DATA_DIR="+t.redirect(t.Tool.DataDir))
	}
	// An unknown program may run git, which would take the view for the work tree and could commit it.
	if t.Tool.Scanner == nil && t.Root != "" {
		cmd.Env = append(disk.WithoutRepository(cmd.Env), "GIT_CEILING_DIRECTORIES="+fitted.Temp)
	}
	// In a git hook, a scanner that fetches a module with git would overwrite the user's index.
	if t.Tool.IsForReview {
		cmd.Env = disk.WithoutRepository(cmd.Env)
	}
	return cmd, err
}

// completePlan adds everything that the twin needs besides the scope.
func (t *Twin) completePlan(temp string) error {
	linkErr := t.symlink(".", filepath.Join(temp, "link")) // Find out whether this system allows symlinks.
	canLink := linkErr == nil
	if err := t.addInputs(canLink); err != nil {
		return err
	}
	t.reservePaths()
	t.Plan.LinkTheRest(temp)
	for _, d := range t.Plan.Dirs() {
		if !canLink {
			d.Links, d.ToDisk = nil, nil
		}
		if t.hidesGit(d) {
			d.ToDisk = slices.DeleteFunc(d.ToDisk, isGit)
			d.Files = slices.DeleteFunc(d.Files, func(f *plan.File) bool { return isGit(f.Name) })
		}
		// The manifest is modules/modules.json, so only a directory named "modules" can hold one.
		if manifest := path.Join(path.Dir(d.Name), modules.Manifest); path.Dir(manifest) == d.Name {
			t.redirectManifest(manifest)
		}
	}
	t.addEmptyOverrides()
	return nil
}

// addInputs adds the inputs to the plan. Without symlinks the scanner can reach only what is copied, so
// the whole git work tree is then added too.
func (t *Twin) addInputs(canLink bool) error {
	wanted := t.Inputs
	if !canLink {
		top, _ := t.Plan.NameOf(cmp.Or(disk.WorkTree(t.Tool.Dir), t.Tool.Dir))
		wanted = append(wanted, top)
	}
	deep := !t.Tool.Shallow || !canLink
	for _, name := range wanted {
		if err := t.Plan.Add(name, deep); err != nil {
			return err
		}
	}
	return nil
}

// reservePaths reserves the paths that must not lead to the disk through a symlink: the directories of
// the inputs, the working directory, and the places for reports and downloads. It fills in t.Reports.
func (t *Twin) reservePaths() {
	for _, name := range t.Inputs {
		t.Plan.Reserve(path.Dir(name)) // An input that is a symlink must lead to the twin's own file.
	}
	t.Plan.Reserve(t.Dir)
	for _, v := range t.Tool.Values(scanner.Report, scanner.Download) {
		if name, info := t.Stat(v); name != "" && !IsStream(v, info) {
			t.Plan.Reserve(name)
			t.Reports = append(t.Reports, name)
		}
	}
}

// hidesGit reports whether the twin leaves out the .git entry of a directory.
func (t *Twin) hidesGit(d *plan.Dir) bool {
	if t.Tool.Scanner == nil {
		return true // An unknown program must find no repository.
	}
	// A scanner may load no checks from a directory that holds a symlink to a directory. If the checks
	// are a git clone, their .git would be such a symlink.
	holdsWorkingDir := plan.Under(d.Name, t.Dir)
	return t.isInput(d.Name) && !holdsWorkingDir
}

func isGit(entry string) bool { return entry == ".git" }

// IsStream reports whether a path that the scanner writes to is a pipe, a device, or our own stdout or
// stderr. Output to those two is mapped as it passes through. Info is nil if the path does not exist.
func IsStream(v scanner.Value, info fs.FileInfo) bool {
	stdout, _ := os.Stdout.Stat()
	stderr, _ := os.Stderr.Stat()
	isSpecial := info != nil && !info.IsDir() && !info.Mode().IsRegular()
	return isSpecial || os.SameFile(info, stdout) || os.SameFile(info, stderr) || strings.HasPrefix(v.Text, "/dev/std")
}

// addEmptyOverrides adds an empty file for each override file that is named by an argument of unknown
// meaning. The view has no override files, so the argument would otherwise name a missing file.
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
		parts := manifestDir.FindSubmatch(property)
		key, value := parts[1], parts[2]
		var dir string
		if err := json.Unmarshal(value, &dir); err != nil || !filepath.IsAbs(dir) {
			return property
		}
		quoted, _ := json.Marshal(t.redirect(dir)) // A string always encodes.
		return slices.Concat(key, quoted)
	})
}

// redirect returns the place of an absolute path in the twin, if the path is in the scope or is a
// directory of the plan. It returns any other path unchanged.
func (t *Twin) redirect(absolute string) string {
	name, ok := t.Plan.NameOf(absolute)
	if !ok {
		return absolute
	}
	if t.inScope(name) || t.Plan.Dir(name) != nil {
		return t.Path(name)
	}
	return absolute
}
