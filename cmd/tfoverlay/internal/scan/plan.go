package scan

import (
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/revision"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// InHook reports whether this process runs in a commit hook.
func InHook() bool { return os.Getenv("PRE_COMMIT") != "" || os.Getenv("GIT_INDEX_FILE") != "" }

// LeftOutOfHook is the text that follows a file name in the note about an override file that a commit hook leaves
// out.
const LeftOutOfHook = " is left out, since git ignores it and this is a commit hook"

// Plan plans the twin for a scanner. It also returns a note for each override file that git ignores,
// since such a file may be on no other machine. In a commit hook the twin leaves those files out,
// because they could hide a hole in the commit.
func Plan(source plan.Source, inv *scanner.Invocation) (t *twin.Twin, notes []string, err error) {
	t, err = twin.New(source, inv)
	if err != nil {
		return nil, nil, err
	}
	ignored := IgnoredOverrides(t.Plan.Plan)
	for _, name := range ignored {
		if InHook() {
			notes = append(notes, t.Shown(name)+LeftOutOfHook)
		} else if _, err := fs.Lstat(source.Disk, name); err == nil {
			notes = append(notes, t.Shown(name)+" is merged, though git ignores it. To leave it out, pass --without")
		}
	}
	if !InHook() || len(ignored) == 0 {
		return t, notes, nil
	}
	source.Disk = plan.Omit(source.Disk, func(name string, _ fs.DirEntry) bool { return slices.Contains(ignored, name) })
	t, err = twin.New(source, inv)
	return t, notes, err
}

// IgnoredOverrides returns the override files of a plan that git ignores. It leaves out the files of installed
// modules, and the files in a directory that git ignores as a whole.
func IgnoredOverrides(p *plan.Plan) []string {
	var overrides, paths []string
	for _, d := range p.Dirs() {
		for _, name := range d.HiddenNames() {
			isFromGit := p.Patch.Replaces(p.OnDisk(name))
			if hclmerge.IsOverride(path.Base(name)) && !names.InDataDir(name) && !isFromGit {
				overrides = append(overrides, name)
				paths = append(paths, p.OnDisk(name), p.OnDisk(d.Name))
			}
		}
	}
	ignored := revision.Ignored(paths)
	return slices.DeleteFunc(overrides, func(name string) bool {
		return !ignored[p.OnDisk(name)] || ignored[p.OnDisk(path.Dir(name))]
	})
}
