// Package writeback copies to disk the files that a scanner has written in the twin, and maps the
// reports among them. Only regular files are brought back. Symlinks, deletions and configuration
// files never reach the disk.
package writeback

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner"
	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin"
	"github.com/tfoverlay/tfoverlay/hclmerge"
	"github.com/tfoverlay/tfoverlay/internal/belowmerge/names"
)

// A Snapshot records the state of the twin before the scanner runs.
type Snapshot struct {
	twin    *twin.Twin
	entries map[string]entry
	// outside has the files that an argument may name, as they were on disk. If such a file is outside
	// the twin, the scanner writes straight to disk, and the file has to be mapped in place.
	outside map[string]oldFile
}

// An entry is a file, a directory or a symlink in the twin.
type entry struct {
	// changed is the result of changeTime, which is 0 on a system that does not record it.
	changed int64
	// info tells what the disk had. For a symlink it describes the target, and a copied file has the
	// size and modification time of its source.
	info fs.FileInfo
}

// An oldFile is a file on disk as it was before the scanner ran.
type oldFile struct {
	info     fs.FileInfo // nil if the file did not exist
	contents digest
}

// Take records the state of a twin that has been built.
func Take(t *twin.Twin) *Snapshot {
	s := &Snapshot{twin: t, entries: map[string]entry{}, outside: map[string]oldFile{}}
	s.walk(func(name string, _ fs.DirEntry) {
		info, _ := os.Stat(t.Path(name)) // A broken symlink has no info.
		s.entries[name] = entry{changed: changeTime(t.Path(name)), info: info}
	})
	for _, v := range t.Tool.Values(scanner.MaybePath) {
		name, _ := t.Plan.NameOf(v.Path())
		info, _ := os.Stat(v.Path())
		if !twin.IsStream(v, info) && !hclmerge.IsConfig(path.Base(name)) {
			s.outside[name] = oldFile{info: info, contents: digestOf(v.Path())}
		}
	}
	return s
}

// walk calls visit for each entry of the twin. A directory is visited before its contents.
func (s *Snapshot) walk(visit func(name string, e fs.DirEntry)) {
	// WalkDir cannot fail, because the callback never returns an error.
	_ = filepath.WalkDir(s.twin.Root, func(file string, e fs.DirEntry, err error) error {
		if err == nil {
			name, _ := disk.Within(s.twin.Root, file)
			visit(name, e)
		}
		return nil
	})
}

// changes returns the files and symlinks that the scanner has created or modified.
func (s *Snapshot) changes() (files, links []string) {
	s.walk(func(name string, e fs.DirEntry) {
		if e.IsDir() || !s.isModified(name) {
			return
		}
		switch {
		case e.Type().IsRegular():
			files = append(files, name)
		case e.Type()&fs.ModeSymlink != 0:
			links = append(links, name)
		}
	})
	return files, links
}

// isModified reports whether an entry of the twin is new, or has changed since the snapshot.
func (s *Snapshot) isModified(name string) bool {
	old := s.entries[name]
	if old.changed != 0 {
		return old.changed != changeTime(s.twin.Path(name))
	}
	// Either the entry is new, or this system does not record change times.
	info, _ := os.Stat(s.twin.Path(name))
	return !isSame(old.info, info)
}

// isSame reports whether a file had the same size and modification time on two occasions. A nil
// argument means that the file was missing, and gives false.
func isSame(a, b fs.FileInfo) bool {
	return a != nil && b != nil && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// withheld returns what is kept off the disk because the scanner wrote configuration there. That is
// each of the changed files that is a configuration file or, if the file is in a directory that was
// new or empty, that whole directory.
//
// The whole directory is withheld because a scanner takes an existing directory for a finished
// download. If a module's README reached the disk without its .tf files, every later scan would pass.
func (s *Snapshot) withheld(changed []string) map[string]bool {
	hadEntries := map[string]bool{s.twin.Dir: true}
	for name := range s.entries {
		hadEntries[path.Dir(name)] = true
	}
	withheld := map[string]bool{}
	for _, name := range changed {
		if !hclmerge.IsConfig(path.Base(name)) {
			continue
		}
		if f := s.twin.Plan.File(name); f != nil && digestOf(s.twin.Path(name)) == readDigest(bytes.NewReader(f.Text)) {
			continue // The file was only touched, so it needs no warning.
		}
		for !hadEntries[path.Dir(name)] {
			name = path.Dir(name)
		}
		if root, _, isInstalled := strings.Cut(name, "/"+names.ModulesDir+"/"); isInstalled {
			// modules.json must not reach the disk without the modules that it lists.
			name = path.Join(root, names.ModulesDir)
		}
		withheld[name] = true
	}
	return withheld
}
