// Package writeback brings to disk the files that a scanner has written in the twin, with their
// reports mapped. Only regular files come back: no link, no deletion and no configuration file.
package writeback

import (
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

// A Snapshot is the twin as the scanner found it.
type Snapshot struct {
	twin    *twin.Twin
	entries map[string]entry
	// outside has the files beyond the twin that an argument names, which the scanner writes
	// straight to disk.
	outside map[string]oldFile
}

// An entry is a file, a directory or a link in the twin.
type entry struct {
	changed int64
	// info follows a link. A copy has the size and time of its source, so either way it tells what
	// the disk had.
	info fs.FileInfo
}

type oldFile struct {
	info fs.FileInfo // nil if there was none
	text string
}

// Take notes the state of a twin that has been built.
func Take(t *twin.Twin) *Snapshot {
	s := &Snapshot{twin: t, entries: map[string]entry{}, outside: map[string]oldFile{}}
	s.walk(func(name string, _ fs.DirEntry) {
		info, _ := os.Stat(t.Path(name)) // A link may lead to nothing.
		s.entries[name] = entry{changeTime(t.Path(name)), info}
	})
	for _, v := range t.Tool.Values(scanner.MaybePath) {
		name, _ := t.Plan.NameOf(v.Path())
		if info, _ := os.Stat(v.Path()); !twin.IsStream(v, info) && !hclmerge.IsConfig(path.Base(name)) {
			s.outside[name] = oldFile{info, oldText(v.Path())}
		}
	}
	return s
}

// walk calls visit for each entry of the twin, and for a directory before what it holds.
func (s *Snapshot) walk(visit func(name string, e fs.DirEntry)) {
	_ = filepath.WalkDir(s.twin.Root, func(file string, e fs.DirEntry, err error) error { // It returns no error.
		if name, _ := disk.Within(s.twin.Root, file); err == nil {
			visit(name, e)
		}
		return nil
	})
}

// changes returns the files and links that the scanner has made or altered.
func (s *Snapshot) changes() (files, links []string) {
	s.walk(func(name string, e fs.DirEntry) {
		old := s.entries[name]
		isTouched := old.changed == 0 || old.changed != changeTime(s.twin.Path(name))
		if !isTouched || e.IsDir() {
			return
		}
		info, _ := os.Stat(s.twin.Path(name))
		switch {
		case old.changed == 0 && isSame(old.info, info): // This system has no time of change.
		case e.Type().IsRegular():
			files = append(files, name)
		case e.Type()&fs.ModeSymlink != 0:
			links = append(links, name)
		}
	})
	return files, links
}

// isSame reports whether two looks at a file show no change to its contents.
func isSame(a, b fs.FileInfo) bool {
	return a != nil && b != nil && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// withheld returns the configuration files among some changed ones, and the new directories that
// hold any. A scanner takes a directory that exists for a finished download, so with only its other
// files on disk, every later scan would pass.
func (s *Snapshot) withheld(files []string) map[string]bool {
	hadEntries := map[string]bool{s.twin.Dir: true}
	for name := range s.entries {
		hadEntries[path.Dir(name)] = true
	}
	withheld := map[string]bool{}
	for _, name := range files {
		if !hclmerge.IsConfig(path.Base(name)) {
			continue
		}
		if f := s.twin.Plan.File(name); f != nil && oldText(s.twin.Path(name)) == string(f.Text) {
			withheld[name] = false // It was only touched, so there is nothing to tell of.
			continue
		}
		for !hadEntries[path.Dir(name)] {
			name = path.Dir(name)
		}
		if root, _, isInstalled := strings.Cut(name, "/"+names.ModulesDir+"/"); isInstalled {
			name = path.Join(root, names.ModulesDir) // Its list of modules must not come back without them.
		}
		withheld[name] = true
	}
	return withheld
}

// oldText returns what a file holds, or "" if that is too much to keep beside what replaces it.
func oldText(file string) string {
	const largest = 8 << 20
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return ""
	}
	text, _ := os.ReadFile(file)
	return string(text)
}
