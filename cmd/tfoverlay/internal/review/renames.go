package review

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
	"github.com/tfoverlay/tfoverlay/hclmerge"
)

// A rename has the old and the new real path of a directory.
type rename struct{ from, to string }

// keptLetters returns the length of the common suffix of the two paths. It breaks ties between stacks that git
// cannot tell apart, so that envs/a is paired with stacks/a and not with stacks/b.
func (r rename) keptLetters() int {
	n := 0
	for n < min(len(r.from), len(r.to)) && r.from[len(r.from)-1-n] == r.to[len(r.to)-1-n] {
		n++
	}
	return n
}

// findRenames returns the module directories that the change renames. As in git, a directory is renamed only if it
// is gone, and its new path is the new directory that has most of its renamed files. Git pairs each old file with
// only one new file, so a copy does not count as a rename.
func (r *reviewer) findRenames() []rename {
	votes := r.votesForRenames()
	candidates := slices.SortedFunc(maps.Keys(votes), func(a, b rename) int {
		return cmp.Or(
			cmp.Compare(votes[b], votes[a]),
			cmp.Compare(b.keptLetters(), a.keptLetters()),
			cmp.Compare(a.from, b.from),
			cmp.Compare(a.to, b.to),
		)
	})
	var renames []rename
	isTaken := map[string]bool{}
	for _, c := range candidates {
		if isTaken[c.from] || isTaken[c.to] || r.tracksModule(r.change.Work, c.from) || r.tracksModule(r.change.Base, c.to) {
			continue
		}
		isTaken[c.from] = true
		isTaken[c.to] = true
		renames = append(renames, c)
	}
	return renames
}

// votesForRenames counts, for each pair of an old and a new directory, the files that may have moved from the old
// directory to the new.
//
// Stacks often have identical files, such as versions.tf, and git pairs identical files in no useful order. So a
// renamed file votes for every old directory that had its text. Such files alone do not make a rename: if an old
// directory has resources or module calls, at least one file with a resource or a call must have moved.
func (r *reviewer) votesForRenames() map[rename]int {
	if len(r.change.Renames) == 0 {
		return nil
	}
	dirsByText := map[string][]string{}
	deploysAnything := map[string]bool{}
	for _, f := range r.change.Files {
		if _, err := r.change.Work.Lstat(f.Path); err == nil || !hclmerge.IsConfig(filepath.Base(f.Path)) {
			continue
		}
		dir := filepath.Dir(f.Path)
		text := r.change.Base.ReadRegular(f.Path)
		dirsByText[string(text)] = append(dirsByText[string(text)], dir)
		if deploys(f.Path, text) {
			deploysAnything[dir] = true
		}
	}
	votes := map[rename]int{}
	isBacked := map[rename]bool{}
	for from, to := range r.change.Renames {
		text := r.change.Base.ReadRegular(from)
		isDeploying := deploys(from, text)
		for _, dir := range dirsByText[string(text)] {
			candidate := rename{dir, filepath.Dir(to)}
			votes[candidate]++
			if isDeploying || !deploysAnything[dir] {
				isBacked[candidate] = true
			}
		}
	}
	maps.DeleteFunc(votes, func(candidate rename, _ int) bool { return !isBacked[candidate] })
	return votes
}

// deploys reports whether a configuration file has a resource or a module call.
func deploys(file string, text []byte) bool {
	blocks, _ := outline.Read(file, text) // The blocks before a syntax error are enough.
	return slices.ContainsFunc(blocks, func(b outline.Block) bool { return b.Type == "resource" || b.Type == "module" })
}

// tracksModule reports whether a directory has, on one side, a configuration file that git does not ignore.
func (r *reviewer) tracksModule(side *disk.Patch, dir string) bool {
	entries, _ := side.ReadDir(dir) // A directory that is gone has no files.
	for _, e := range entries {
		file := filepath.Join(dir, e.Name())
		if hclmerge.IsConfig(e.Name()) && (side.Replaces(file) || !r.change.Ignores(file)) {
			return true
		}
	}
	return false
}

// renamed returns the name that a module of the base has in the work tree.
func (r *reviewer) renamed(dir string) string { return cmp.Or(r.newNames[dir], dir) }

// formerName is the reverse of renamed.
func (r *reviewer) formerName(dir string) string { return cmp.Or(r.oldNames[dir], dir) }

// renamedFile returns the name that a file of the base has in the work tree, assuming that the file moved with the
// nearest renamed module above it.
func (r *reviewer) renamedFile(name string) string {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if to, ok := r.newNames[dir]; ok {
			return to + strings.TrimPrefix(name, dir)
		}
	}
	return name
}

// followRenames records the renamed modules, and adjusts the base for them. Each old directory gets the files that
// the CI job has put in the new directory. The argument named lists the scanner's working directory and the paths
// that it is given. If such a path is in a new directory, the base gets a symlink from the new directory to the
// old.
func (r *reviewer) followRenames(named []string) error {
	renames := r.findRenames()
	for _, module := range renames {
		r.newNames[nameOf(module.from)] = nameOf(module.to)
		r.oldNames[nameOf(module.to)] = nameOf(module.from)
		r.carryBack(module)
	}
	for _, p := range named {
		found, ok := r.renameAround(p, renames)
		if !ok {
			continue
		}
		r.carryBack(found)
		if err := r.change.Base.Symlink(found.from, found.to); err != nil {
			return err
		}
	}
	return nil
}

// renameAround returns the rename of a directory that is, or holds, the file or directory at a path.
func (r *reviewer) renameAround(p string, renames []rename) (rename, bool) {
	p, _ = r.change.Base.RealPath(p) // A path that cannot be resolved matches no rename.
	for _, found := range renames {
		// If stacks/a has become envs/a, then stacks has become envs.
		for found.to != p && disk.IsWithin(p, found.to) && filepath.Base(found.from) == filepath.Base(found.to) {
			found = rename{filepath.Dir(found.from), filepath.Dir(found.to)}
		}
		if disk.IsWithin(found.to, p) && !disk.IsWithin(found.to, found.from) && !r.change.HadAnyIn(found.to) {
			return found, true
		}
	}
	return rename{}, false
}

// carryBack makes each file that the base has in the new directory appear in the old directory too. These files
// belong to the CI job and have moved with the module. Examples are installed modules, ignored tfvars files and
// rules.
func (r *reviewer) carryBack(dir rename) {
	base := r.change.Base
	if r.change.HadAnyIn(dir.to) {
		return // The directory is not new, so what is in it has not moved.
	}
	entries, _ := base.ReadDir(dir.to) // If this fails, the base only excuses fewer findings.
	for _, e := range entries {
		inner := rename{filepath.Join(dir.from, e.Name()), filepath.Join(dir.to, e.Name())}
		if hclmerge.IsConfig(e.Name()) || disk.IsWithin(inner.to, dir.from) {
			continue
		}
		_, err := base.Lstat(inner.from)
		if err != nil && !base.Differs(inner.to) {
			base.Alias(inner.from, inner.to)
		} else if e.IsDir() {
			r.carryBack(inner)
		}
	}
}
